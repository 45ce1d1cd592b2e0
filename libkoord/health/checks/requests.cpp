// Source: the Node's status.allocatable and its Pods' requests, summed as in kube-scheduler's
// pkg/scheduler/framework/plugins/noderesources/fit.go.

#include <algorithm>

#include "base/quantity.hpp"
#include "health/checks/check.hpp"

namespace koord::health {
namespace {

struct RequestedResource {
  std::int64_t Allocation::Amounts::* amount;
  std::string_view noun;
  std::string (*show)(std::int64_t);
  bool names_largest_pod;
};

std::string millicores_text(std::int64_t millicores) { return Quantity::of_millis(millicores).text(); }
std::string pod_count_text(std::int64_t pods) { return std::to_string(pods); }

constexpr RequestedResource requested_cpu = {&Allocation::Amounts::millicores, "CPUs", millicores_text, true};
constexpr RequestedResource requested_memory = {&Allocation::Amounts::bytes, "memory", approximate_bytes, true};
constexpr RequestedResource requested_pods = {&Allocation::Amounts::pods, "pod places", pod_count_text, false};

template <const RequestedResource& resource>
class Requests final : public Check {
 public:
  explicit Requests(CheckOptions& options) : thresholds_(options.take_thresholds()), is_named_(options.is_named()) {}

  Readings run(NodeView& node) const override {
    if (!node.has_allocation()) {
      return nothing_to_judge(is_named_, "needs the Node and its Pods: see -f, --kubelet-url and --kube-api");
    }
    const Allocation& allocation = node.allocation();
    if (!allocation.allocatable) return unknown("the Node is not among the objects given with -f");
    const std::int64_t allocatable = (*allocation.allocatable).*resource.amount;
    if (allocatable <= 0) return unknown(fmt::format("the Node has no allocatable {}", resource.noun));

    const auto request = [](const Allocation::Pod& pod) { return pod.requests.*resource.amount; };
    Quantity sum;  // saturates
    for (const Allocation::Pod& pod : allocation.pods) sum += Quantity::of_units(request(pod));
    std::string text =
        fmt::format("{} of {} {} taken", resource.show(sum.units()), resource.show(allocatable), resource.noun);
    if (resource.names_largest_pod && !sum.is_zero()) {
      const Allocation::Pod& largest = *std::ranges::max_element(allocation.pods, {}, request);
      text += fmt::format(", {} by {}", resource.show(request(largest)), largest.name);
    }
    return {judged(thresholds_, "", percent(sum.real(), allocatable), text)};
  }

 private:
  Thresholds thresholds_;
  bool is_named_;
};

}  // namespace

extern const CheckKind cpu_request_check = {
    .name = "cpuRequest",
    .summary = "Allocatable CPU that pods request",
    .role = CheckRole::measures_load,
    .default_thresholds = {.warning = 90},
    .make = make_check<Requests<requested_cpu>>,
};

extern const CheckKind mem_request_check = {
    .name = "memRequest",
    .summary = "Allocatable memory that pods request",
    .role = CheckRole::measures_load,
    .default_thresholds = {.warning = 90},
    .make = make_check<Requests<requested_memory>>,
};

extern const CheckKind pod_num_check = {
    .name = "podNum",
    .summary = "Pods, as a share of those that the node takes",
    .role = CheckRole::measures_load,
    .default_thresholds = {.warning = 90},
    .make = make_check<Requests<requested_pods>>,
};

}  // namespace koord::health
