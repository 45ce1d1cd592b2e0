#include "hook/daemon/runtime_objects.hpp"

#include <algorithm>

#include "hook/model/units.hpp"

namespace koord::hook {
namespace {

void fit_quota(Desired& desired, const Resources& values) {
  const std::int64_t usual = desired.quota->value;
  const std::int64_t now = values.quota.value_or(unlimited);
  desired.quota->value = values.in_own_period(usual);
  // Raised to the kernel's least in a short period, it could exceed its pod's, and the container would not start.
  const bool was_raised = quota_for_usual_period(desired.quota->value, values.period.value_or(0)) > usual;
  if (desired.quota->value == now || was_raised || (desired.quota_is_scaled && now < 0)) desired.quota.reset();
}

void fit_memory(Desired& desired, const Resources& values, const NodeState& node, Trigger trigger) {
  const std::int64_t limit = desired.memory->value;
  // CRI-O creates no container with a limit of -1. NRI copies a limit to that of swap, which runc must then write.
  const bool is_refused = (limit == unlimited && trigger == Trigger::create_container) || node.kernel.lacks_swap_limit;
  if (is_refused || limit == values.memory.value_or(unlimited)) desired.memory.reset();
}

void fit_cpus(Desired& desired, const Resources& values, const NodeState& node) {
  CpuSet& cpus = desired.cpus->value;
  if (desired.cpus_are_shared && values.cpus) cpus -= node.pools.value().doubtful - *values.cpus;
  if (cpus == values.cpus.value_or(CpuSet()) || (desired.cpus_are_shared && cpus.empty())) desired.cpus.reset();
}

}  // namespace

Resources Resources::from_message(std::int64_t shares, std::int64_t quota, std::int64_t period, std::int64_t memory,
                                  std::string_view cpus) {
  const auto if_set = [](std::int64_t value) { return value != 0 ? std::optional(value) : std::nullopt; };
  return {if_set(shares), if_set(quota), if_set(memory), cpus.empty() ? std::nullopt : CpuSet::parse(cpus),
          if_set(period)};
}

std::int64_t Resources::usual_quota() const {
  return quota_for_usual_period(std::max<std::int64_t>(quota.value_or(0), 0), period.value_or(host::usual_period));
}

std::int64_t Resources::in_own_period(std::int64_t usual_quota) const {
  return quota_for_period(usual_quota, period.value_or(host::usual_period));
}

Resources Resources::updated_by(const Resources& update) const {
  return {.shares = update.shares ? update.shares : shares,
          .quota = update.quota ? update.quota : quota,
          .memory = update.memory ? update.memory : memory,
          .cpus = update.cpus ? update.cpus : cpus,
          .period = update.period ? update.period : period};
}

Container RuntimeContainer::with_quota(std::int64_t quota) const {
  return {.name = name, .id = id, .cgroup_name = cgroup_name, .quota = std::max<std::int64_t>(quota, 0)};
}

void Sandbox::take_cgroup_parent(std::string_view parent) {
  if (parent.find("besteffort") != std::string_view::npos) {
    pod.kube_qos = KubeQos::best_effort;
  } else if (parent.find("burstable") != std::string_view::npos) {
    pod.kube_qos = KubeQos::burstable;
  } else {
    pod.kube_qos = KubeQos::guaranteed;
  }
  pod.cgroup = host::cgroup_of_parent(parent).value_or("");
  if (pod.cgroup.empty() && !parent.empty()) pod.fault = "its cgroup parent is not a cgroup's path";
}

void fit_to_runtime(Desired& desired, const Resources& values, const NodeState& node, Trigger trigger) {
  if (desired.shares && desired.shares->value == values.shares) desired.shares.reset();
  if (desired.quota) fit_quota(desired, values);
  if (desired.memory) fit_memory(desired, values, node, trigger);
  if (desired.cpus) fit_cpus(desired, values, node);
}

}  // namespace koord::hook
