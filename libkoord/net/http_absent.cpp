// Stands in for http_curl.cpp in a build without curl.

#include "net/http.hpp"

namespace koord::net {
namespace {

Error built_without_curl() {
  return Error::could_not_run("this build of koordctl was made without curl, so it cannot use the network",
                              "build it with -Dcurl=enabled, or give files with -f");
}

}  // namespace

struct HttpClient::Session {};

HttpClient::HttpClient() = default;
HttpClient::~HttpClient() = default;
Response HttpClient::exchange(const Request&) { throw built_without_curl(); }
void HttpClient::close_connections() {}
void HttpClient::cancel() {}

void require_http() { throw built_without_curl(); }

}  // namespace koord::net
