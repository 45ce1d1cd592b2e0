// What HttpClient does above libcurl. Redirects follow Go's net/http/client.go.

#include "net/http.hpp"

namespace koord::net {

HttpError::HttpError(const Request& request, Cause cause, std::string reason, int error_number)
    : Error(Kind::could_not_run, fmt::format("{} {}: {}", request.method, request.url.without_query(), reason), {}, {}),
      cause_(cause),
      reason_(std::move(reason)),
      error_number_(error_number) {}

std::optional<Request> request_after_redirect(const Request& request, const Response& response) {
  const bool keeps_method = response.status == 307 || response.status == 308;
  const bool becomes_get = response.status == 301 || response.status == 302 || response.status == 303;
  if ((!keeps_method && !becomes_get) || response.location.empty()) return std::nullopt;
  if (request.redirects == Redirects::none) return std::nullopt;
  if (request.redirects == Redirects::same_method && becomes_get && request.method != "GET") return std::nullopt;

  const std::optional<Url> target = request.url.redirected_to(response.location);
  if (!target) throw HttpError(request, HttpError::Cause::bad_reply, "redirected to what is no HTTP or HTTPS URL");
  if (request.url.is_https() && !target->is_https()) {
    throw HttpError(request, HttpError::Cause::insecure_redirect, "redirected from HTTPS to plain HTTP");
  }
  Request next = request;
  next.url = *target;
  if (becomes_get) {
    next.method = "GET";
    next.body.clear();
  }
  if (!target->has_origin_of(request.url)) {
    next.credentials.clear();
    next.tls.certificate = {};
    next.tls.key = {};
  }
  return next;
}

Response HttpClient::send(const Request& request) {
  constexpr int most_requests = 10;
  const auto deadline = std::chrono::steady_clock::now() + request.timeout;
  Response response = exchange(request);
  std::optional<Request> next;
  try {
    next = request_after_redirect(request, response);
    for (int sent = 1; next && sent < most_requests; ++sent) {
      next->timeout = deadline - std::chrono::steady_clock::now();
      response = exchange(*next);
      next = request_after_redirect(*next, response);
    }
  } catch (const HttpError& error) {
    // The server chose the later URLs, and a login page's may hold a secret, so the first one is named.
    const std::string reason = next ? "after a redirect: " + error.reason() : error.reason();
    throw HttpError(request, error.cause(), reason, error.error_number());
  }
  if (next) throw HttpError(request, HttpError::Cause::bad_reply, "too many redirects");
  return response;
}

}  // namespace koord::net
