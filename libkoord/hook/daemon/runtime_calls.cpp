#include "hook/daemon/runtime_calls.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/apply/apply.hpp"
#include "hook/daemon/reconciler.hpp"
#include "hook/model/units.hpp"

namespace koord::hook {
namespace {

/// The listed container has the spec's batch resources, which the annotation lacks for init containers.
Container with_spec(Container container, Pod& pod) {
  if (const Container* listed = pod.container_named(container.name)) container.batch = listed->batch;
  return container;
}

std::string answer_text(const Desired& desired) {
  std::vector<std::string> parts;
  if (desired.shares) parts.push_back(fmt::format("shares {}", desired.shares->value));
  if (desired.quota) parts.push_back(fmt::format("quota {}", desired.quota->value));
  if (desired.memory) parts.push_back(fmt::format("memory {}", desired.memory->value));
  if (desired.cpus) parts.push_back(fmt::format("cpuset \"{}\"", desired.cpus->value.text()));
  for (const auto& variable : desired.environment) parts.push_back(variable.value.name + "=" + variable.value.value);
  for (const auto& mount : desired.mounts) parts.push_back("a mount of " + mount.value.source);
  return join(parts, ", ");
}

}  // namespace

Pod RuntimeCalls::learn(KnownNode& node, Sandbox sandbox) const {
  if (sandbox.pod.uid.empty()) return std::move(sandbox.pod);
  const std::string uid = sandbox.pod.uid;
  if (node.pods.add(std::move(sandbox))) node.update_state(settings_.hooks);
  return node.pods.merged(node.pods.sandbox(uid)->pod);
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
  if (node.paused.empty() || !node.paused.contains(pod.full_name())) return desired;
  return {.environment = std::move(desired.environment), .mounts = std::move(desired.mounts)};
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

void RuntimeCalls::make_empty_dirs(const TargetNode& target, const Pod& pod, const std::string& container,
                                   const Desired& desired) const {
  Diagnostics diagnostics;
  const auto fail = [&](std::string message) {
    diagnostics.insert({Diagnostic::Kind::problem, Subject::of(pod).text, "", std::move(message)});
  };
  try {
    const Plan plan = apply(target, [&] { return plan_empty_dirs(target, pod, container, desired); });
    report_changes(plan.changes, target, counters_);
    if (plan.has_failed()) fail("a directory that it mounts cannot be made");
  } catch (const Error& error) {
    fail(error.what());
  }
  judge_call(diagnostics);
}

Desired RuntimeCalls::hand_over(KnownNode& node, Desired desired, const Pod& pod, const std::string& container,
                                const Resources& before) const {
  if (settings_.is_dry_run) {
    if (const std::string text = answer_text(desired); !text.empty()) {
      log::info("would ask the runtime for: {}: {}", Subject::container_of(pod, container).text, text);
    }
    return {};
  }
  if (desired.has_resources() && !pod.uid.empty()) node.handovers.add(pod, container, before, desired);
  return desired;
}

void RuntimeCalls::run_pod_sandbox(Sandbox sandbox) {
  // The kubelet may have only just started.
  if (const bool has_kubepods = cache_.lock()->target->has_kubepods; !has_kubepods) {
    try {
      cache_.refresh();
    } catch (const Error& error) {
      log::error("{}", error.what());
    }
  }
  Pod pod;
  NodeState state;
  std::shared_ptr<const TargetNode> target;
  {
    const NodeCache::Locked node = cache_.lock();
    pod = learn(*node, std::move(sandbox));
    if (settings_.disabled_triggers.contains(Trigger::run_pod_sandbox) || node->paused.contains(pod.full_name()))
      return;
    state = node->state;
    target = node->target;
  }
  const auto make_plan = [&] { return plan_new_pod(*target, state, pod); };
  ++counters_.calls;
  judge_call(make_plan().diagnostics);
  if (settings_.is_dry_run) return;
  try {
    report_changes(apply(*target, make_plan).changes, *target, counters_);
  } catch (const Error& error) {
    log::error("pod {}: {}", pod.full_name(), error.what());
  }
}

void RuntimeCalls::stop_pod_sandbox(const std::string& uid, const std::string& sandbox_id) {
  const NodeCache::Locked node = cache_.lock();
  if (node->pods.remove(uid, sandbox_id)) node->update_state(settings_.hooks);
}

Desired RuntimeCalls::create_container(Sandbox sandbox, const RuntimeContainer& container) {
  Pod pod;
  Desired answer;
  std::shared_ptr<const TargetNode> target;
  {
    const NodeCache::Locked node = cache_.lock();
    pod = learn(*node, std::move(sandbox));
    // With the proxy in front of a runtime that has NRI, a container comes by twice.
    const Container* known = pod.container_named(container.name);
    const std::optional<std::int64_t> quota = container.resources.quota;
    const bool is_scaled = known != nullptr && quota == normalized_quota(known->quota, node->state.ratio.value_or(1));
    const Container told = container.with_quota(is_scaled ? known->quota : quota.value_or(0));

    Diagnostics diagnostics;
    Desired desired = decide(*node, Trigger::create_container, pod, with_spec(told, pod), diagnostics);
    judge_call(diagnostics);
    node->pods.add_container(pod.uid, told);
    drop_what_holds(desired, container.resources, true);
    answer = hand_over(*node, std::move(desired), pod, container.name, container.resources);
    target = node->target;
  }
  if (!answer.mounts.empty()) make_empty_dirs(*target, pod, container.name, answer);
  return answer;
}

Desired RuntimeCalls::update_container(Sandbox sandbox, const RuntimeContainer& container, const Resources& requested) {
  const NodeCache::Locked node = cache_.lock();
  Pod pod = learn(*node, std::move(sandbox));
  const Container* known = pod.container_named(container.name);
  const std::int64_t original = known != nullptr ? known->quota : 0;
  // A kubelet may send back the quota that it read from the runtime, which we have scaled already.
  const std::int64_t scaled = normalized_quota(original, node->state.ratio.value_or(1));
  const bool is_echo = known != nullptr && (requested.quota == container.resources.quota || requested.quota == scaled);
  const bool is_resize = requested.quota && !is_echo;
  Container told = container.with_quota(is_resize ? *requested.quota : original);

  Diagnostics diagnostics;
  Desired desired = decide(*node, Trigger::update_container, pod, with_spec(told, pod), diagnostics);
  judge_call(diagnostics);
  // It may be a resize to just that value, which the next list will show.
  if (!is_resize && requested.quota && requested.quota != original && node->pods.is_listed(pod.uid)) told.quota = 0;
  node->pods.add_container(pod.uid, std::move(told));

  const Resources coming = container.resources.updated_by(requested);
  drop_what_holds(desired, coming, false);
  return hand_over(*node, std::move(desired), pod, container.name, coming);
}

void RuntimeCalls::remove_container(const std::string& uid, const std::string& id) {
  cache_.lock()->pods.remove_container(uid, id);
}

}  // namespace koord::hook
