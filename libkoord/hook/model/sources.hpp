#pragma once

#include <map>

#include "base/file_stamp.hpp"
#include "hook/model/inputs.hpp"
#include "net/api_client.hpp"

namespace koord::hook {

/// Where a node's objects come from: files, the API server and the kubelet. What the files have counts first. Each
/// read throws an Error, and then keeps what it had.
class Sources {
 public:
  /// Contacts nothing yet. The API server is asked about `choice.fallback`.
  Sources(std::vector<std::string> paths, NodeChoice choice, std::optional<net::ApiClient> api,
          std::optional<net::ApiClient> kubelet);

  bool has_api_server() const { return api_.has_value(); }
  bool has_server() const { return api_ || kubelet_; }

  void read_files();
  void read_node();
  void read_slo();
  void read_pods();
  Inputs inputs() const;
  /// All of those, for a command that runs once.
  Inputs read_all();

  /// Changes when a file does.
  std::map<std::string, FileStamp> file_stamps() const;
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

}  // namespace koord::hook
