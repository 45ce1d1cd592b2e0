#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace koord::net {

struct Page {
  int status = 200;
  std::string body;
  /// The default suits both people and Prometheus.
  std::string content_type = "text/plain; version=0.0.4; charset=utf-8";
};

/// Serves a daemon's /metrics and /healthz over plain HTTP, on one thread of its own, until it is destroyed. A slow or
/// silent client delays no other. It is not in libkoord, so that only the daemons load libmicrohttpd: link it with
/// meson's `status_server_dep`.
class StatusServer {
 public:
  /// By path. They run on the server's thread, so they must be quick, and lock what they share.
  using Pages = std::map<std::string, std::function<Page()>, std::less<>>;

  /// `address` is as for listen_on_tcp(). Throws an Error if it cannot listen there.
  StatusServer(const std::string& address, Pages pages);
  ~StatusServer();

  /// "127.0.0.1:9316", with the port that was taken.
  const std::string& address() const;

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace koord::net
