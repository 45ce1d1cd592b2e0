// Source: the kubelet's /healthz, which cmd/kubelet/app/server.go serves on its healthzPort.

#include "health/checks/kubelet.hpp"

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "net/cri/runtime_api.hpp"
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
    const std::optional<net::Url> url = url_ ? url_ : find_healthz_url(node.root());
    if (!url)
      return unknown("the kubelet's configuration gives it no health endpoint: set url, or turn this check off");
    return node.has_time_to_ask() ? ask(*url, node.deadline()) : unknown("no time was left to ask");
  }

 private:
  static Readings ask(const net::Url& url, Deadline deadline) {
    try {
      const net::Response response = net::HttpClient().send(
          {.url = url, .timeout = deadline - Clock::now(), .longest_body = 4096, .takes_start_of_body = true});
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

  std::optional<net::Url> url_;
  bool is_named_;
};

}  // namespace

std::optional<net::Url> find_healthz_url(const host::Root& root) {
  constexpr std::int64_t default_port = 10248;
  std::string address;
  std::int64_t port = default_port;
  try {
    const doc::Document config = net::read_kubelet_config(root);
    address = config.root()["healthzBindAddress"].string("");
    port = config.root()["healthzPort"].integer_in(0, UINT16_MAX, default_port);
  } catch (const Error&) {
    address.clear();  // no kubelet starts on such a file, which the default port will show
  }
  if (port == 0) return std::nullopt;
  if (is_one_of(address, {"", "0.0.0.0", "::"})) address = "127.0.0.1";
  if (address.find(':') != std::string::npos) address = "[" + address + "]";
  return net::Url::parse_http(fmt::format("http://{}:{}/healthz", address, port));
}

std::string name_failed_kubelet_checks(std::string_view body) {
  constexpr std::string_view failure_mark = "[-]";
  std::string names;
  for (const std::string_view line : split(body, "\n")) {
    if (line.starts_with(failure_mark)) names += fmt::format(", {}", line.substr(failure_mark.size(), 100));
  }
  return names;
}

extern const CheckKind kubelet_check = {
    .name = "kubelet",
    .summary = "Whether the kubelet answers its health endpoint",
    .role = CheckRole::only_alerts,
    .unit = Unit::number,
    .make = make_check<Kubelet>,
};

}  // namespace koord::health
