#pragma once

#include <memory>
#include <mutex>

#include "base/file_stamp.hpp"
#include "net/kube_access.hpp"

namespace koord::hook {

/// The client of one server, for a process that may start before its credentials exist, and may outlive them.
class ServerLink {
 public:
  enum class Server { api, kubelet };

  /// Reads nothing yet.
  ServerLink(net::KubeAccess access, Server server) : access_(std::move(access)), server_(server) {}

  /// Whether an option names a file that does not exist, as the kubelet's do not before it first starts.
  bool lacks_file() const;
  /// Reads the credentials at first, and again once the kubeconfig has changed. Throws an Error if it cannot.
  std::shared_ptr<net::ApiClient> client();
  /// From any thread: ends the request under way, and all later ones.
  void cancel();

 private:
  const net::KubeAccess access_;
  const Server server_;
  FileStamp kubeconfig_;
  std::mutex mutex_;  // guards the next two
  std::shared_ptr<net::ApiClient> client_;
  bool is_cancelled_ = false;
};

}  // namespace koord::hook
