#include <algorithm>

#include "base/quantity.hpp"
#include "health/sweep.hpp"

namespace koord::health {
namespace {

using Amounts = Workload::Amounts;

struct Resource {
  std::int64_t Amounts::* amount;
  std::string_view noun;
  std::string (*show)(std::int64_t);
};

Readings judge(Sweep& sweep, const Settings& settings, const Resource& resource) {
  if (!sweep.environment().read_workload)
    return skipped("needs the Node and its Pods: see -f, --kubelet-url and --kube-api");
  const Workload& workload = sweep.workload();
  if (!workload.allocatable) return unknown("the Node is not among the objects given with -f");
  const std::int64_t allocatable = *workload.allocatable.*resource.amount;
  if (allocatable <= 0) return unknown(fmt::format("the Node has no allocatable {}", resource.noun));

  Quantity sum;  // saturates
  const auto request = [&](const Workload::Pod& pod) { return pod.requests.*resource.amount; };
  for (const Workload::Pod& pod : workload.pods) sum += Quantity::of_units(request(pod));
  std::string text =
      fmt::format("{} of {} {} taken", resource.show(sum.units()), resource.show(allocatable), resource.noun);
  if (resource.amount != &Amounts::pods && !sum.is_zero()) {
    const Workload::Pod& largest = *std::ranges::max_element(workload.pods, {}, request);
    text += fmt::format(", {} by {}", resource.show(request(largest)), largest.name);
  }
  return {settings.judge("", percent(sum.real(), static_cast<double>(allocatable)), text)};
}

Readings run_cpu(Sweep& sweep, const Settings& settings) {
  const auto show = [](std::int64_t millicores) { return Quantity::of_millis(millicores).text(); };
  return judge(sweep, settings, {&Amounts::millicores, "CPUs", show});
}

Readings run_memory(Sweep& sweep, const Settings& settings) {
  return judge(sweep, settings, {&Amounts::bytes, "memory", approximate_bytes});
}

Readings run_pods(Sweep& sweep, const Settings& settings) {
  return judge(sweep, settings, {&Amounts::pods, "pod places", [](std::int64_t pods) { return std::to_string(pods); }});
}

constexpr Check request_check(std::string_view name, std::string_view summary, decltype(Check::run) run) {
  return {
      .name = name, .summary = summary, .role = Check::Role::advice, .limits = {90}, .keys = limit_keys, .run = run};
}

}  // namespace

extern const Check cpu_request_check = request_check("cpuRequest", "Allocatable CPU that pods request", run_cpu);
extern const Check mem_request_check = request_check("memRequest", "Allocatable memory that pods request", run_memory);
extern const Check pod_num_check = request_check("podNum", "Pods, as a share of those that the node takes", run_pods);

}  // namespace koord::health
