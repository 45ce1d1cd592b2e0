#include "hook/daemon/runtime_objects.hpp"

#include <algorithm>

#include "hook/model/units.hpp"

namespace koord::hook {
namespace {

KubeQos kube_qos_of_parent(std::string_view cgroup_parent) {
  if (cgroup_parent.find("besteffort") != std::string_view::npos) return KubeQos::best_effort;
  return cgroup_parent.find("burstable") != std::string_view::npos ? KubeQos::burstable : KubeQos::guaranteed;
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
  Container container{.name = name, .id = id, .cgroup_name = cgroup_name, .quota = std::max<std::int64_t>(quota, 0)};
  const std::int64_t shares = resources.shares.value_or(0);
  container.granted = {.cpu_request = shares > host::least_shares ? millicores_of_shares(shares) : 0,
                       .cpu_limit = millicores_of_quota(quota > 0 ? quota : resources.usual_quota()),
                       .memory_limit = std::max<std::int64_t>(resources.memory.value_or(0), 0)};
  return container;
}

bool SandboxDescription::is_koordinators_key(std::string_view key) {
  return key.substr(0, key.find('/')).ends_with("koordinator.sh");
}

Sandbox Sandbox::decode(SandboxDescription description) {
  Pod pod{.ns = description.ns,
          .name = description.name,
          .kube_qos = kube_qos_of_parent(description.cgroup_parent),
          .is_kata = description.runtime_handler.starts_with("kata"),
          .cgroup = host::cgroup_of_parent(description.cgroup_parent).value_or(""),
          .sandbox_name = host::name_in_cgroups_path(description.cgroups_path).value_or("")};
  pod.set_uid(description.uid);
  for (const auto& [key, value] : description.labels) pod.take_label(key, value);
  for (const auto& [key, value] : description.annotations) pod.take_annotation(key, value);
  if (pod.cgroup.empty() && !description.cgroup_parent.empty()) pod.fault = "its cgroup parent is not a cgroup's path";
  return {description.id, std::move(pod), std::move(description)};
}

}  // namespace koord::hook
