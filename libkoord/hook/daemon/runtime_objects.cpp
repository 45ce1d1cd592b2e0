#include "hook/daemon/runtime_objects.hpp"

#include <algorithm>

#include "hook/model/units.hpp"

namespace koord::hook {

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
  Container container{.name = name, .id = id, .cgroup_name = cgroup_name, .quota = std::max<std::int64_t>(quota, 0)};
  const std::int64_t shares = resources.shares.value_or(0);
  container.granted = {.cpu_request = shares > host::least_shares ? millicores_of_shares(shares) : 0,
                       .cpu_limit = millicores_of_quota(quota > 0 ? quota : resources.usual_quota()),
                       .memory_limit = std::max<std::int64_t>(resources.memory.value_or(0), 0)};
  return container;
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

}  // namespace koord::hook
