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
/// silent client delays no other. It needs no library, so it works in a build without curl too.
class StatusServer {
 public:
  /// By path. They run on the server's thread, so they must be quick, and lock what they share.
  using Pages = std::map<std::string, std::function<Page()>, std::less<>>;

  /// `address` is "PORT" for the loopback, ":PORT" for every interface, "IP:PORT" or "[IPv6]:PORT". Port 0 takes a
  /// free one. Throws an Error if it cannot listen there.
  StatusServer(const std::string& address, Pages pages);
  ~StatusServer();

  /// "127.0.0.1:9316", with the port that was taken.
  const std::string& address() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace koord::net
