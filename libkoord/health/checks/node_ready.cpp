// Source: the Node's status.conditions, which pkg/kubelet/nodestatus/setters.go and the node lifecycle controller set.

#include <algorithm>

#include "base/text.hpp"
#include "health/checks/check.hpp"

namespace koord::health {
namespace {

std::string condition_text(const Allocation::Condition& condition) {
  constexpr std::size_t longest = 200;
  std::string text = fmt::format("the Node has {}={}", condition.type, condition.status);
  if (!condition.message.empty()) text += ": " + shortened(condition.message, longest);
  return text;
}

class NodeReady final : public Check {
 public:
  explicit NodeReady(CheckOptions& options) : is_named_(options.is_named()) {}

  Readings run(NodeView& node) const override {
    if (!node.has_allocation()) return nothing_to_judge(is_named_, "needs the Node: see --kube-api and -f");
    const Allocation& allocation = node.allocation();
    Readings readings;
    for (const Allocation::Condition& condition : allocation.conditions) {
      if (condition.type == "Ready" && condition.status == "True") {
        readings.push_back({.subject = condition.type, .text = "the Node is Ready"});
      } else if (condition.type == "Ready") {
        readings.push_back({.subject = condition.type, .status = Status::critical, .text = condition_text(condition)});
      } else if (condition.status == "True" &&
                 is_one_of(condition.type, {"MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"})) {
        readings.push_back({.subject = condition.type, .status = Status::warning, .text = condition_text(condition)});
      }
    }
    if (readings.empty()) return nothing_to_judge(is_named_, "needs a Node with a Ready condition: see --kube-api");
    return readings;
  }

 private:
  bool is_named_;
};

}  // namespace

extern const CheckKind node_ready_check = {
    .name = "nodeReady",
    .summary = "Whether the Node is Ready, and free of pressure",
    .role = CheckRole::only_alerts,
    .unit = Unit::number,
    .make = make_check<NodeReady>,
};

}  // namespace koord::health
