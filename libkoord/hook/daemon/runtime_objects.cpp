#include "hook/daemon/runtime_objects.hpp"

#include <algorithm>

namespace koord::hook {

Resources Resources::from_message(std::int64_t shares, std::int64_t quota, std::int64_t memory, std::string_view cpus) {
  const auto if_set = [](std::int64_t value) { return value != 0 ? std::optional(value) : std::nullopt; };
  return {if_set(shares), if_set(quota), if_set(memory), cpus.empty() ? std::nullopt : CpuSet::parse(cpus)};
}

Resources Resources::updated_by(const Resources& update) const {
  return {.shares = update.shares ? update.shares : shares,
          .quota = update.quota ? update.quota : quota,
          .memory = update.memory ? update.memory : memory,
          .cpus = update.cpus ? update.cpus : cpus};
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

void drop_what_holds(Desired& desired, const Resources& values, bool is_new) {
  const auto drop_limit = [&](std::optional<DesiredValue<std::int64_t>>& limit, std::optional<std::int64_t> value) {
    if (limit && (value || !is_new) && limit->value == value.value_or(host::unlimited)) limit.reset();
  };
  if (desired.shares && desired.shares->value == values.shares) desired.shares.reset();
  drop_limit(desired.quota, values.quota);
  drop_limit(desired.memory, values.memory);
  if (desired.cpus && desired.cpus->value == values.cpus.value_or(CpuSet())) desired.cpus.reset();
}

}  // namespace koord::hook
