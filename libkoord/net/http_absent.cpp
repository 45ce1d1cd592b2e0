// Stands in for http_curl.cpp in a build without curl.

#include "base/error.hpp"
#include "net/http.hpp"

namespace koord::net {

struct HttpClient::Session {};

HttpClient::HttpClient() = default;
HttpClient::~HttpClient() = default;
Response HttpClient::send(const Request&) { return require_http(), Response(); }
void HttpClient::cancel() {}

void require_http() {
  throw Error::could_not_run("this build of koordctl was made without curl, so it cannot use the network",
                             "build it with -Dcurl=enabled, or give files with -f");
}

}  // namespace koord::net
