#pragma once

#include "base/duration.hpp"
#include "base/system.hpp"
#include "hook/daemon/ttrpc.hpp"
#include "hook/serve/nri_plugin.hpp"

namespace koord::hook {

/// One connection to a runtime. Whatever ends it throws a could-not-run Error.
class NriLink {
 public:
  /// Registers. `patience` is for each step of the handshake, and for each write.
  NriLink(Descriptor socket, const std::string& name, const std::string& index, Duration patience);

  /// Waits for the runtime's Configure, and leaves answering it to serve().
  PluginConfig peek_config();
  [[noreturn]] void serve(const Hooks& hooks, Counters& counters);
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

}  // namespace koord::hook
