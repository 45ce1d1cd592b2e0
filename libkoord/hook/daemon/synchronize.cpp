// Catching up with a runtime that has just connected, and whose containers may have been created without us.

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/daemon/runtime_calls.hpp"
#include "hook/model/units.hpp"
#include "hook/plan/rdma_devices.hpp"

namespace koord::hook {
namespace {

/// Quotas that add up to the spec's have not been scaled, by us or by koordlet.
bool has_unscaled_quotas(const RunningPod& running) {
  std::int64_t sum = 0;
  for (const RuntimeContainer& container : running.containers) {
    sum = saturating_sum(sum, std::max<std::int64_t>(container.resources.quota.value_or(0), 0));
  }
  return sum == running.quota;
}

void learn_running_pod(KnownPods& pods, const RunningPod& running) {
  const std::string& uid = running.sandbox.pod.uid;
  const Sandbox* known = pods.sandbox(uid);
  Pod earlier = known != nullptr ? known->pod : Pod();
  pods.remove(uid, running.sandbox.id);
  pods.add(running.sandbox);
  const bool is_unscaled = has_unscaled_quotas(running);
  for (const RuntimeContainer& container : running.containers) {
    const Container* same = earlier.container_named(container.name);
    const std::int64_t remembered = same != nullptr && same->id == container.id ? same->quota : 0;
    pods.add_container(uid, container.with_quota(is_unscaled ? container.resources.usual_quota() : remembered));
  }
}

/// Only the variables and devices that the hooks would give are named, and never what the container has.
bool warn_of_what_it_missed(const KnownNode& node, const Pod& pod, const Container& container,
                            const RuntimeContainer& live) {
  Diagnostics unused;
  const Context context{.node = node.state,
                        .level = Level::container,
                        .trigger = Trigger::create_container,
                        .pod = &pod,
                        .container = &container};
  Desired desired = run_hooks(context, unused);
  find_rdma_devices(*node.target, pod, desired, unused);
  std::vector<std::string> missing;
  for (const DesiredValue<Device>& device : desired.devices) {
    if (std::ranges::count(live.device_paths, device.value.path) == 0) missing.push_back(device.value.path);
  }
  for (const DesiredValue<Variable>& variable : desired.environment) {
    const std::string setting = variable.value.name + "=" + variable.value.value;
    if (std::ranges::count(live.environment, setting) == 0) missing.push_back(setting);
  }
  if (missing.empty()) return false;
  log::warning("{} was created without {}; only restarting it can set that",
               Subject::container_of(pod, container.name).text, join(missing, ", "));
  return true;
}

bool is_normalized(const NodeState& state, const Pod& pod) {
  return state.ratio > 1.0 && state.settings.feature_gates.is_on("CPUNormalization") &&
         (pod.qos == QosClass::ls || pod.qos == QosClass::none);
}

/// A runtime makes the updates of a first answer one at a time, for seconds on end, and meanwhile creates no container.
/// It goes on even once we have stopped, and would overwrite an `undo`. So it gets only those that we cannot make.
bool is_left_to_reconciler(const TargetNode& target, const Pod& pod, const RuntimeContainer& live) {
  if (!target.is_live || pod.is_kata || live.is_starting || live.cgroup_name.empty()) return false;
  const std::string cgroup = host::child_path(cgroup_of(pod, target.layout), live.cgroup_name);
  return target.has_cgroup(cgroup) && !target.is_own_cgroup(cgroup);
}

}  // namespace

Desired RuntimeCalls::catch_up(KnownNode& node, const Pod& pod, const Container& container,
                               const RuntimeContainer& live) const {
  if (!node.has_settled_inputs()) return {};
  Diagnostics diagnostics;
  Desired desired = decide(node, Trigger::update_container, pod, container, diagnostics);
  log_problem(diagnostics);
  if (container.quota == 0 && live.resources.quota > 0 && !desired.quota && is_normalized(node.state, pod)) {
    log::warning("{}: its quota is left alone, as it may be scaled already; a list of pods would tell",
                 Subject::container_of(pod, live.name).text);
  }
  if (is_left_to_reconciler(*node.target, pod, live)) return {};
  return hand_over(node, std::move(desired), {pod, live, Trigger::update_container, live.resources, {}});
}

std::vector<ContainerUpdate> RuntimeCalls::synchronize(const std::vector<RunningPod>& running) {
  std::set<std::string> sandbox_ids;
  for (const RunningPod& entry : running) sandbox_ids.insert(entry.sandbox.id);

  const NodeCache::Locked node = cache_.lock();
  node->pods.keep_sandboxes([&](const Sandbox& sandbox) { return sandbox_ids.contains(sandbox.id); });
  node->pods.trust_runtime_ids(true);
  for (const RunningPod& entry : running) learn_running_pod(node->pods, entry);
  node->runtime = KnownNode::Runtime::synchronized;
  node->update_state(settings_.hooks);

  std::vector<ContainerUpdate> updates;
  std::size_t without_variables = 0;
  for (const RunningPod& entry : running) {
    const Sandbox* told = node->pods.sandbox(entry.sandbox.pod.uid);
    if (told == nullptr) continue;
    Pod pod = node->pods.merged(told->pod);
    for (const RuntimeContainer& live : entry.containers) {
      const Container* container = pod.container_named(live.name);
      if (container == nullptr) continue;
      node->pods.note_start(live.cgroup_name);
      if (live.is_starting && node->target->is_live) node->pods.expect_start(live.cgroup_name);
      if (warn_of_what_it_missed(*node, pod, *container, live)) ++without_variables;
      Desired desired = catch_up(*node, pod, *container, live);
      if (desired.has_resources()) updates.push_back({live.id, std::move(desired)});
    }
  }
  counters_.containers_without_variables = without_variables;
  return updates;
}

}  // namespace koord::hook
