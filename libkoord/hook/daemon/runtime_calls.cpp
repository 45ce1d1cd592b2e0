#include "hook/daemon/runtime_calls.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/apply/apply.hpp"
#include "hook/daemon/reconciler.hpp"
#include "hook/model/units.hpp"
#include "hook/plan/rdma_devices.hpp"

namespace koord::hook {
namespace {

/// The listed container has the spec's batch resources, which the annotation lacks for init containers.
Container with_spec(Container container, Pod& pod) {
  if (const Container* listed = pod.container_named(container.name)) {
    container.batch = listed->batch;
    if (pod.has_spec) container.granted = listed->granted;
  }
  return container;
}

/// The limits of a BE pod's cgroup may have come from the annotation alone, which has only the app containers' batch
/// resources.
bool may_lack_room(const Pod& pod, const std::string& container) {
  return pod.qos == QosClass::be && pod.batch_spec.value && !pod.batch_spec.value->containers.contains(container);
}

bool has_scaled_quota(const Resources& values, std::int64_t original, const NodeState& node) {
  return values.quota == values.in_own_period(normalized_quota(original, node.ratio.value_or(1)));
}

/// The kubelet writes a grant down before it asks the runtime, so the file is read anew.
bool has_granted_quota(const Resources& values, const Pod& pod, const std::string& container,
                       const TargetNode& target) {
  const std::shared_ptr<const Grants> grants = target.read_grants();
  if (grants == nullptr || !grants->contains(pod.uid)) return false;
  const auto grant = grants->at(pod.uid).find(container);
  if (grant == grants->at(pod.uid).end()) return false;
  return values.quota == values.in_own_period(limited_quota(grant->second.amounts.cpu_limit));
}

/// Returns what went wrong, or nothing.
std::string apply_for_call(const TargetNode& target, const std::function<Plan()>& make_plan, Counters& counters) {
  try {
    const Plan plan = apply(target, make_plan);
    report_changes(plan.changes, target, counters);
    return plan.count(Change::Status::refused) > 0 ? "a write was refused" : "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string answer_text(const Desired& desired) {
  std::vector<std::string> parts;
  if (desired.shares) parts.push_back(fmt::format("shares {}", desired.shares->value));
  if (desired.quota) parts.push_back(fmt::format("quota {}", desired.quota->value));
  if (desired.memory) parts.push_back(fmt::format("memory {}", desired.memory->value));
  if (desired.cpus) parts.push_back(fmt::format("cpuset \"{}\"", desired.cpus->value.text()));
  for (const auto& variable : desired.environment) parts.push_back(variable.value.name + "=" + variable.value.value);
  for (const auto& mount : desired.mounts) parts.push_back("a mount of " + mount.value.source);
  for (const auto& device : desired.devices) parts.push_back("the device " + device.value.path);
  return join(parts, ", ");
}

}  // namespace

Pod RuntimeCalls::learn(KnownNode& node, const SandboxDescription& sandbox) const {
  if (sandbox.uid.empty()) return Sandbox::decode(sandbox).pod;
  const Sandbox* known = node.pods.sandbox(sandbox.uid);
  if (known != nullptr && known->description == sandbox) return node.pods.merged(known->pod);
  if (node.pods.add(Sandbox::decode(sandbox))) node.update_state(settings_.hooks);
  return node.pods.merged(node.pods.sandbox(sandbox.uid)->pod);
}

Desired RuntimeCalls::decide(const KnownNode& node, Trigger trigger, const Pod& pod, const Container& container,
                             Diagnostics& diagnostics) const {
  if (settings_.disabled_triggers.contains(trigger)) return {};
  ++counters_.calls;
  if (!pod.fault.empty()) {
    diagnostics.insert({Diagnostic::Kind::problem, Subject::of(pod).text, "", pod.fault});
    return {};
  }
  Desired desired = run_hooks(
      {.node = node.state, .level = Level::container, .trigger = trigger, .pod = &pod, .container = &container},
      diagnostics);
  find_rdma_devices(*node.target, pod, desired, diagnostics);
  if (node.paused.empty() || !node.paused.contains(pod.full_name())) return desired;
  return {.environment = std::move(desired.environment),
          .mounts = std::move(desired.mounts),
          .devices = std::move(desired.devices)};
}

const Diagnostic* RuntimeCalls::log_problem(const Diagnostics& diagnostics) const {
  const Diagnostic* problem = first_problem(diagnostics);
  if (problem == nullptr) return nullptr;
  ++counters_.call_problems;
  problem->log();
  return problem;
}

void RuntimeCalls::judge_call(const Diagnostics& diagnostics) const {
  const Diagnostic* problem = log_problem(diagnostics);
  if (problem != nullptr && settings_.fails_calls && !settings_.is_dry_run) throw Error::bad_input(problem->text());
}

void RuntimeCalls::make_empty_dirs(std::shared_ptr<const TargetNode> target, const Pod& pod,
                                   const std::string& container, const Desired& desired,
                                   std::chrono::steady_clock::time_point deadline) {
  const auto fault = std::make_shared<std::string>();
  const bool is_in_time = writer_.run(deadline, [=, &counters = counters_] {
    *fault = apply_for_call(*target, [&] { return plan_empty_dirs(*target, pod, container, desired); }, counters);
  });
  // A directory that is emptied late would be taken from under the container. The kubelet tries again.
  if (!is_in_time) throw Error::could_not_run("the journal is busy, so the container's cache is not ready");
  if (!fault->empty()) judge_call({{Diagnostic::Kind::problem, Subject::of(pod).text, "", *fault}});
}

Desired RuntimeCalls::hand_over(KnownNode& node, Desired desired, const ContainerCall& call) const {
  fit_to_runtime(desired, call, node.state, *node.target);
  if (settings_.is_dry_run) {
    if (const std::string text = answer_text(desired); !text.empty()) {
      log::info("would ask the runtime for: {}: {}", Subject::container_of(call.pod, call.container.name).text, text);
    }
    return {};
  }
  if (desired.has_resources() && !call.pod.uid.empty()) node.handovers->add(handover_of(desired, call, *node.target));
  return desired;
}

void RuntimeCalls::run_pod_sandbox(const SandboxDescription& sandbox) {
  const auto deadline = disk_deadline();
  // The kubelet may have only just started.
  if (const bool has_kubepods = cache_.lock()->target->has_kubepods; !has_kubepods) {
    writer_.run(deadline, [&cache = cache_] {
      try {
        cache.refresh();
      } catch (const Error& error) {
        log::error("{}", error.what());
      }
    });
  }
  Pod pod;
  NodeState state;
  std::shared_ptr<const TargetNode> target;
  {
    const NodeCache::Locked node = cache_.lock();
    pod = learn(*node, sandbox);
    if (settings_.disabled_triggers.contains(Trigger::run_pod_sandbox) || node->paused.contains(pod.full_name()))
      return;
    state = node->state;
    target = node->target;
  }
  const Plan plan = plan_new_pod(*target, state, pod);
  ++counters_.calls;
  judge_call(plan.diagnostics);
  if (!plan.changes.empty()) write_pod_cgroup(target, state, pod, deadline);
}

void RuntimeCalls::write_pod_cgroup(const std::shared_ptr<const TargetNode>& target, const NodeState& state,
                                    const Pod& pod, std::chrono::steady_clock::time_point deadline) {
  if (settings_.is_dry_run) return;
  const bool is_in_time = writer_.run(deadline, [=, &counters = counters_] {
    const std::string fault = apply_for_call(*target, [&] { return plan_new_pod(*target, state, pod); }, counters);
    if (!fault.empty()) log::error("pod {}: {}", pod.full_name(), fault);
  });
  if (!is_in_time) log::warning("pod {}: the journal is busy, so its cgroup is written later", pod.full_name());
}

void RuntimeCalls::stop_pod_sandbox(const std::string& uid, const std::string& sandbox_id) {
  const NodeCache::Locked node = cache_.lock();
  if (node->pods.remove(uid, sandbox_id)) node->update_state(settings_.hooks);
}

Desired RuntimeCalls::create_container(const SandboxDescription& sandbox, const RuntimeContainer& container) {
  Pod pod;
  Desired answer;
  std::optional<NodeState> state_for_pod;
  std::shared_ptr<const TargetNode> target;
  {
    const NodeCache::Locked node = cache_.lock();
    pod = learn(*node, sandbox);
    // With the proxy in front of a runtime that has NRI, a container comes by twice.
    const Container* known = pod.container_named(container.name);
    const bool is_scaled = known != nullptr && has_scaled_quota(container.resources, known->quota, node->state);
    const Container told = container.with_quota(is_scaled ? known->quota : container.resources.usual_quota());

    Diagnostics diagnostics;
    Desired desired = decide(*node, Trigger::create_container, pod, with_spec(told, pod), diagnostics);
    judge_call(diagnostics);
    node->pods.add_container(pod.uid, told);
    answer = hand_over(*node, std::move(desired),
                       {pod, container, Trigger::create_container, container.resources, container.resources});
    target = node->target;
    if (target->is_live) node->pods.expect_start(container.cgroup_name);
    const Sandbox* with_container = may_lack_room(pod, container.name) ? node->pods.sandbox(pod.uid) : nullptr;
    if (with_container != nullptr && !node->paused.contains(pod.full_name()) &&
        !settings_.disabled_triggers.contains(Trigger::create_container)) {
      pod = node->pods.merged(with_container->pod);
      state_for_pod = node->state;
    }
  }
  const auto deadline = disk_deadline();
  if (state_for_pod) write_pod_cgroup(target, *state_for_pod, pod, deadline);
  const auto is_empty_dir = [](const DesiredValue<Mount>& mount) { return mount.value.is_empty_dir; };
  if (std::ranges::any_of(answer.mounts, is_empty_dir)) make_empty_dirs(target, pod, container.name, answer, deadline);
  return answer;
}

Desired RuntimeCalls::update_container(const SandboxDescription& sandbox, const RuntimeContainer& container,
                                       const Resources& requested) {
  const NodeCache::Locked node = cache_.lock();
  Pod pod = learn(*node, sandbox);
  const Container* known = pod.container_named(container.name);
  const std::int64_t original = known != nullptr ? known->quota : 0;
  const Resources coming = container.resources.updated_by(requested);
  // A kubelet may send back the quota that it read from the runtime, which we have scaled already.
  const bool may_be_echo = known != nullptr && (requested.quota == container.resources.quota ||
                                                has_scaled_quota(coming, original, node->state));
  const bool is_resize =
      requested.quota && (!may_be_echo || has_granted_quota(coming, pod, container.name, *node->target));
  Container told = container.with_quota(is_resize ? coming.usual_quota() : original);

  Diagnostics diagnostics;
  Desired desired = decide(*node, Trigger::update_container, pod, with_spec(told, pod), diagnostics);
  judge_call(diagnostics);
  // It may be a resize to just that value, which the next list will show.
  if (!is_resize && requested.quota && coming.usual_quota() != original && node->pods.is_listed(pod.uid))
    told.quota = 0;
  node->pods.add_container(pod.uid, std::move(told));

  Resources from_kubelet = requested;
  if (!is_resize) from_kubelet.quota.reset();
  return hand_over(*node, std::move(desired), {pod, container, Trigger::update_container, coming, from_kubelet});
}

void RuntimeCalls::container_has_started(const std::string& cgroup_name) {
  cache_.lock()->pods.note_start(cgroup_name);
}

void RuntimeCalls::remove_container(const std::string& uid, const std::string& id) {
  cache_.lock()->pods.remove_container(uid, id);
}

}  // namespace koord::hook
