#pragma once

#include "hook/inputs.hpp"
#include "hook/options.hpp"

namespace koord::hook {

/// Where a node's objects come from: files, the API server and the kubelet. What the files have counts first. Each
/// read throws an Error, and then keeps what it had.
class Sources {
 public:
  /// Contacts nothing yet.
  explicit Sources(const Options& options);

  void read_files();
  void read_node();
  void read_slo();
  void read_pods();
  Inputs inputs() const;

  /// Changes when a file does.
  std::string file_signature() const;
  /// From any thread: ends the request under way.
  void cancel();

 private:
  std::vector<std::string> paths_;
  NodeChoice choice_;
  std::optional<net::ApiClient> api_;
  std::optional<net::ApiClient> kubelet_;
  Inputs from_files_;
  Inputs from_servers_;
};

/// For a command that runs once.
Inputs read_all(const Options& options);

}  // namespace koord::hook
