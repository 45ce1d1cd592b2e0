// Source: the kubelet's /healthz, which cmd/kubelet/app/server.go serves on its healthzPort.

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "net/http.hpp"
#include "net/url.hpp"

namespace koord::health {
namespace {

std::optional<net::Url> decode_healthz_url(const doc::Field& field) {
  if (!field) return std::nullopt;
  const std::optional<net::Url> url = net::Url::parse_http(field.string());
  if (!url || url->is_https() || !url->user_info.empty()) field.fail("must be like http://HOST:PORT/PATH");
  return url;
}

/// The body has a line for each of the kubelet's own checks, and marks those that failed.
std::string name_failed_kubelet_checks(std::string_view body) {
  constexpr std::string_view failure_mark = "[-]";
  std::string names;
  for (const std::string_view line : split(body, "\n")) {
    if (line.starts_with(failure_mark)) names += fmt::format(", {}", line.substr(failure_mark.size(), 100));
  }
  return names;
}

class Kubelet final : public Check {
 public:
  explicit Kubelet(CheckOptions& options)
      : url_(decode_healthz_url(options.take("url"))), is_named_(options.is_named()) {}

  Readings run(NodeView& node) const override {
    if (!url_) {
      if (!node.is_live()) return skipped("a captured tree has no kubelet");
      if (!is_named_ && !node.has_kubelet()) return skipped("no kubelet has run here");
      if (!node.shares_network()) return unknown("the kubelet listens in the node's network namespace, not in ours");
    }
    const net::Url url = url_ ? *url_ : net::Url::parse_http("http://127.0.0.1:10248/healthz").value();
    try {
      const net::Response response = net::HttpClient().send(
          {.url = url, .timeout = node.deadline() - Clock::now(), .longest_body = 4096, .takes_start_of_body = true});
      if (response.status == 200) return {{.text = url.shown() + " answers"}};
      return {
          {.status = Status::critical,
           .text = fmt::format("{} answers {}{}", url, response.status, name_failed_kubelet_checks(response.body))}};
    } catch (const net::HttpError& error) {
      using Cause = net::HttpError::Cause;
      // That says nothing of the kubelet.
      if (error.cause() == Cause::unknown_host) throw;
      const std::string why = error.cause() == Cause::timed_out ? errno_text(ETIMEDOUT) : error.reason();
      return {{.status = Status::critical, .text = fmt::format("{} does not answer: {}", url, why)}};
    }
  }

 private:
  std::optional<net::Url> url_;
  bool is_named_;
};

}  // namespace

extern const CheckKind kubelet_check = {
    .name = "kubelet",
    .summary = "Whether the kubelet answers its health endpoint",
    .is_load = true,
    .unit = Unit::number,
    .make = make_check<Kubelet>,
};

}  // namespace koord::health
