#pragma once

#include <map>

#include "hook/model/inputs.hpp"
#include "hook/model/outline.hpp"
#include "hook/model/server_link.hpp"

namespace koord::hook {

/// Where a node's objects come from: files, the API server and the kubelet. What the files have counts first. Each
/// read throws an Error, and then keeps what it had.
class Sources {
 public:
  /// Reads and contacts nothing yet. The API server is asked about `choice.fallback`. `proc` is the host's /proc.
  Sources(std::vector<std::string> paths, NodeChoice choice, const net::KubeAccess& access, std::string proc);

  const std::vector<std::string>& paths() const { return paths_; }
  const NodeChoice& choice() const { return choice_; }
  bool has_api_server() const { return api_ != nullptr; }
  bool has_server() const { return api_ || kubelet_; }

  /// Reads the credentials now, and not at the first request. Those whose file does not exist are left until then.
  void check_credentials();
  void read_files();
  void read_node();
  void read_slo();
  void read_pods();
  /// Looks for a koordlet among the processes. That takes long on a busy node, so unless `is_thorough`, it is done only
  /// if the NodeSLO needs one. It never throws.
  void look_for_koordlet(bool is_thorough);
  Inputs inputs() const;
  /// All of those, for a command that runs once.
  Inputs read_all();

  /// Of what the servers last said.
  const Outlines& outlines() const { return outlines_; }
  /// Takes these for what the servers last said.
  void restore(Outlines outlines);

  /// Changes when a file does.
  std::map<std::string, FileStamp> file_stamps() const;
  /// From any thread: ends the request under way.
  void cancel();

 private:
  std::vector<std::string> paths_;
  NodeChoice choice_;
  std::unique_ptr<ServerLink> api_;
  std::unique_ptr<ServerLink> kubelet_;
  KoordletProcess koordlet_;
  Inputs from_files_;
  Inputs from_servers_;
  Outlines outlines_;
};

}  // namespace koord::hook
