#include "net/retry.hpp"

#include <doctest/doctest.h>

using namespace koord;
using namespace std::chrono_literals;

TEST_CASE("429 and 5xx are tried again, and only when they say when") {
  for (const int status : {429, 500, 503, 504}) {
    CHECK(net::wait_before_retry({.status = status, .retry_after = 7s}) == Duration(7s));
    CHECK(!net::wait_before_retry({.status = status}));
  }
  for (const int status : {200, 307, 401, 408, 409})
    CHECK(!net::wait_before_retry({.status = status, .retry_after = 7s}));
}

TEST_CASE("of requests that got no answer, only a GET whose connection was lost is tried again") {
  using enum net::HttpError::Cause;
  CHECK(net::wait_before_retry("GET", dropped) == Duration(1s));
  for (const char* method : {"POST", "PATCH"}) CHECK(!net::wait_before_retry(method, dropped));
  for (const auto cause : {unknown_host, cannot_connect, timed_out, unverified, bad_reply, cancelled}) {
    CHECK(!net::wait_before_retry("GET", cause));
  }
}

TEST_CASE("the pause after an overload doubles up to a limit, and ends with an answer") {
  net::Backoff backoff;
  net::Backoff::Time now;
  CHECK(backoff.time_left(now) == 0s);
  for (const Duration pause : {10s, 20s, 40s, 80s, 150s, 150s}) {
    backoff.record_overload(now, 1s);
    CHECK(backoff.time_left(now) == pause);
    now += pause;
    CHECK(backoff.time_left(now + 1s) == 0s);
  }
  backoff.record_overload(now, 600s);
  CHECK(backoff.time_left(now) == 600s);
  backoff.reset();
  CHECK(!backoff.is_active());
  backoff.record_overload(now, std::nullopt);
  CHECK(backoff.time_left(now) == 10s);
}

TEST_CASE("a write to the API server follows only a redirect that keeps it a write") {
  net::Request request{.method = "PATCH", .url = *net::Url::parse("https://host/a"), .body = "{}"};
  CHECK(!net::request_after_redirect(request, {.status = 307, .location = "/b"}));
  request.redirects = net::Redirects::same_method;
  CHECK(!net::request_after_redirect(request, {.status = 302, .location = "/b"}));
  const net::Request next = net::request_after_redirect(request, {.status = 307, .location = "/b"}).value();
  CHECK(next.method == "PATCH");
  CHECK(next.body == "{}");
}
