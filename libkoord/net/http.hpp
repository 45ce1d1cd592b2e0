#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/duration.hpp"
#include "base/error.hpp"
#include "net/proxy.hpp"
#include "net/url.hpp"

namespace koord::net {

/// PEM text, in a file or in memory.
struct Pem {
  std::string file;
  std::string bytes;

  bool empty() const { return file.empty() && bytes.empty(); }
};

struct Tls {
  Pem authority;  // if empty, the system's authorities
  /// These two files are read for each request, and a new certificate gets a new connection.
  Pem certificate;
  Pem key;
  std::string server_name;  // expected in the server's certificate instead of the URL's host
  bool skip_verification = false;
};

/// Which redirects are followed. None is followed from HTTPS to HTTP.
enum class Redirects {
  none,
  same_method,  // not a 301, 302 or 303 that would turn a write into a GET
  all,
};

struct Request {
  std::string method = "GET";
  /// A user and password in it are sent as basic authentication.
  Url url;
  std::vector<std::string> headers;  // "Name: value"
  /// Headers that prove who we are. Like the client certificate, they follow no redirect to another origin.
  std::vector<std::string> credentials;
  std::string body;
  Tls tls;
  /// For all of it: name lookup, connection, redirects and the whole reply.
  Duration timeout = std::chrono::seconds(30);
  ProxyRules proxies;
  Redirects redirects = Redirects::none;
  /// A longer body is a failure, unless `takes_start_of_body`.
  std::size_t longest_body = std::size_t{1} << 30;
  bool takes_start_of_body = false;
};

struct Response {
  int status = 0;
  std::string body;
  /// The Retry-After header, if it is a number of seconds.
  std::optional<Duration> retry_after;
  /// The Location header.
  std::string location;

  bool ok() const { return status >= 200 && status < 300; }
};

/// A request got no whole response. The message is "METHOD URL: REASON", with the URL masked and without its query.
class HttpError : public Error {
 public:
  enum class Cause {
    unknown_host,
    cannot_connect,
    dropped,  // the connection was closed or reset, or its TLS handshake broke off, before any reply
    timed_out,
    unverified,         // the server's certificate does not hold
    insecure_redirect,  // from HTTPS to HTTP
    bad_reply,          // not HTTP, cut short, too long, or redirected without end
    cancelled,
    other,
  };

  HttpError(const Request& request, Cause cause, std::string reason, int error_number = 0);

  Cause cause() const { return cause_; }
  /// "Connection refused", "no answer in 5s"
  const std::string& reason() const { return reason_; }
  /// The errno of the call that failed, or 0.
  int error_number() const { return error_number_; }

 private:
  Cause cause_;
  std::string reason_;
  int error_number_;
};

/// HTTP and HTTPS, keeping connections open between calls. libcurl is loaded by the first send(), so a command that
/// stays off the network never pays for its thirty libraries.
class HttpClient {
 public:
  HttpClient();
  ~HttpClient();

  /// Any status is a Response, and getting none throws an HttpError. Other Errors mean that the request could not be
  /// made, as in a build without curl. Calls from several threads take turns.
  Response send(const Request& request);
  /// The next request connects afresh.
  void close_connections();
  /// For shutting down, from any thread: the call under way fails within a second, and later ones at once.
  void cancel();

 private:
  /// One request and its response, with no redirect followed.
  Response exchange(const Request& request);

  struct Session;
  std::unique_ptr<Session> session_;
};

/// Throws a could-not-run Error unless this build and this machine can send requests.
void require_http();

/// What to send after `response`, or nothing if that is no redirect to follow. Throws an HttpError for one that leads
/// nowhere, or from HTTPS to HTTP.
std::optional<Request> request_after_redirect(const Request& request, const Response& response);

}  // namespace koord::net
