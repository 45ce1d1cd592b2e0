#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/duration.hpp"

namespace koord::net {

/// PEM text, in a file or in memory. A file is read again for each new connection, so it may be rotated.
struct Pem {
  std::string file;
  std::string bytes;

  bool empty() const { return file.empty() && bytes.empty(); }
};

struct Tls {
  Pem authority;  // if empty, the system's authorities
  Pem certificate;
  Pem key;
  std::string server_name;  // expected in the server's certificate instead of the URL's host
  bool skip_verification = false;
};

struct Request {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;  // "Name: value"
  std::string body;
  Tls tls;
  /// For all of it: name lookup, connection, and the whole reply.
  Duration timeout = std::chrono::seconds(30);
  /// A proxy's URL, or `no_proxy`. If empty, https_proxy and its like apply, except to the loopback.
  std::string proxy;
};

constexpr std::string_view no_proxy = "none";

struct Response {
  int status = 0;
  std::string body;
  Duration retry_after{};

  bool ok() const { return status >= 200 && status < 300; }
};

/// HTTP and HTTPS, keeping connections open between calls. Redirects are not followed. libcurl is loaded by the first
/// send(), so a command that stays off the network never pays for its thirty libraries.
class HttpClient {
 public:
  HttpClient();
  ~HttpClient();

  /// Any status is a Response. Getting none throws a could-not-run Error, as does a build without curl.
  /// Calls from several threads take turns.
  Response send(const Request& request);
  /// For shutting down, from any thread: the call under way fails within a second, and later ones at once.
  void cancel();

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

/// Throws a could-not-run Error unless this build and this machine can send requests.
void require_http();

}  // namespace koord::net
