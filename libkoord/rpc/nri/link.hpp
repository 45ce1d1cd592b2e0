#pragma once

#include "base/duration.hpp"
#include "base/system.hpp"
#include "hook/daemon/daemon.hpp"
#include "rpc/nri/plugin_config.hpp"
#include "rpc/nri/ttrpc.hpp"

namespace koord::nri {

/// One connection to a runtime. Whatever ends it throws a could-not-run Error.
class Link {
 public:
  /// Registers. `patience` is for each step of the handshake, and for each write.
  Link(Descriptor socket, const std::string& name, const std::string& index, Duration patience);

  /// Waits for the runtime's Configure, and leaves answering it to serve().
  PluginConfig peek_config();
  /// Answers calls until the link ends.
  [[noreturn]] void serve(hook::Daemon& daemon);
  /// From any thread.
  void hang_up() const;

 private:
  ttrpc::Message next_call();
  void send(const ttrpc::Message& message) const;
  void set_timeout(int option, Duration timeout) const;

  Descriptor socket_;
  ttrpc::Decoder decoder_;
  std::optional<ttrpc::Message> peeked_;
};

}  // namespace koord::nri
