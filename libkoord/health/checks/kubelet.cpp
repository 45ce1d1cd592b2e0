#include "base/text.hpp"
#include "health/sources/http_probe.hpp"
#include "health/sweep.hpp"

namespace koord::health {
namespace {

Readings run(Sweep& sweep, const Settings& settings) {
  if (settings.url.empty()) {
    if (!sweep.is_live()) return skipped("a captured tree has no kubelet");
    if (!settings.named && !sweep.root().exists("/var/lib/kubelet/pods")) return skipped("no kubelet has run here");
    if (!sweep.shares_network()) return skipped("the kubelet listens in the node's network namespace, not in ours");
  }
  const std::string url = settings.url.empty() ? "http://127.0.0.1:10248/healthz" : settings.url;
  const Expected<HttpAnswer> answer = http_get(HttpAddress::parse(url).value(), sweep.deadline());
  if (!answer) {
    return {{.status = Status::critical,
             .text = fmt::format("{} does not answer: {}", url, errno_text(answer.error().number))}};
  }
  if (answer->status == 200) return {{.text = url + " answers"}};
  // The body has a line for each of the kubelet's own checks, and marks those that failed.
  std::string text = fmt::format("{} answers {}", url, answer->status);
  for (const std::string_view line : split(answer->body, "\n")) {
    if (line.starts_with("[-]")) text += fmt::format(", {}", line.substr(3, 100));
  }
  return {{.status = Status::critical, .text = text}};
}

}  // namespace

extern const Check kubelet_check = {.name = "kubelet",
                                    .summary = "Whether the kubelet answers its health endpoint",
                                    .role = Check::Role::advice,
                                    .unit = Unit::number,
                                    .keys = "url",
                                    .run = run};

}  // namespace koord::health
