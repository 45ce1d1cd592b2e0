#include "hook/apply/single_pass.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "hook/apply/apply.hpp"
#include "hook/apply/state.hpp"

namespace koord::hook {
namespace {

bool has_pod_on(const TargetNode& target, const Inputs& inputs) {
  return std::ranges::any_of(inputs.pods, [&](const Pod& pod) {
    return !pod.uid.empty() && target.has_cgroup(cgroup_of(pod, target.layout));
  });
}

/// Nothing if the inputs are about some other host.
std::optional<TargetNode> this_node_if_meant(const HostPaths& paths, const Inputs& inputs) {
  try {
    TargetNode target(paths);
    const bool is_pointed_at = !paths.root.empty() || !paths.cgroups.empty();
    if (target.has_kubepods && (is_pointed_at || has_pod_on(target, inputs))) return target;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::bad_input) throw;
  }
  return std::nullopt;
}

TargetNode choose_target(const PlanRequest& request, const Inputs& inputs) {
  if (!request.assumed) {
    if (!request.names_node || request.is_check) return TargetNode(request.paths);
    if (std::optional<TargetNode> here = this_node_if_meant(request.paths, inputs)) return std::move(*here);
  }
  const AssumedLayout layout = request.assumed.value_or(AssumedLayout());
  return {layout.version, layout.is_systemd};
}

void require_pods_to_be_here(const TargetNode& target, const Inputs& inputs) {
  // A pod with a fault makes the verdict bad in any case.
  const auto is_faulty = [](const Pod& pod) { return !pod.fault.empty(); };
  if (std::ranges::all_of(inputs.pods, &Pod::has_ended) || std::ranges::any_of(inputs.pods, is_faulty)) return;
  if (has_pod_on(target, inputs)) return;
  throw Error::bad_input("none of the input's pods has a cgroup on this node", {},
                         "give this node's running pods, or see plan --assume");
}

void require_real_check(const TargetNode& target, const Settings& settings, const Inputs& inputs, const Plan& plan) {
  if (std::ranges::none_of(hooks(), [&](const Hook& hook) { return settings.feature_gates.is_on(hook.name); })) {
    throw Error::bad_input("--check: --feature-gates turns every hook off, so nothing would be checked");
  }
  if (has_pod_on(target, inputs) || plan.has_failed()) return;
  if (const std::size_t count = target.pod_cgroups().size(); count > 0) {
    throw Error::bad_input(fmt::format("--check: this node has {}, and the input has none", counted(count, "pod")), {},
                           "add them with -f, --kubelet-url or --kube-api");
  }
  if (plan.files_read == 0) throw Error::bad_input("--check: there is no pod, and no other value to compare");
}

Plan plan_for(const TargetNode& target, const Settings& settings, const Inputs& inputs) {
  Diagnostics diagnostics;
  const PodList pods = list_of(inputs.pods);
  const NodeState node = describe_node(settings, inputs, pods, target, target.cpu_facts(), diagnostics);
  const PausedPods paused = target.is_assumed ? PausedPods() : read_paused_pods(target.paths);
  Plan plan = plan_node(target, node, pods, paused, earlier_values(target));
  plan.diagnostics.merge(diagnostics);
  return plan;
}

Diagnostic assumption_about(const TargetNode& target) {
  return {.kind = Diagnostic::Kind::assumed,
          .message = fmt::format("a host with cgroup {}, the {} driver, containerd and every kernel feature; see "
                                 "--assume. Names in <> stand for ids yet to be given",
                                 target.tree.mode(), target.layout.driver())};
}

}  // namespace

PassResult plan_once(const PlanRequest& request, const Settings& settings, const Inputs& inputs) {
  TargetNode target = choose_target(request, inputs);
  target.require_kubepods();
  if (!target.is_assumed) require_pods_to_be_here(target, inputs);
  Plan plan = plan_for(target, settings, inputs);
  if (target.is_assumed) plan.diagnostics.insert(assumption_about(target));
  if (request.is_check) require_real_check(target, settings, inputs, plan);
  return {std::move(target), std::move(plan)};
}

PassResult apply_once(const HostPaths& paths, const Settings& settings, const Inputs& inputs) {
  TargetNode target(paths);
  target.require_kubepods();
  require_pods_to_be_here(target, inputs);
  record_last_handovers(target);
  Plan plan = apply(target, [&] { return plan_for(target, settings, inputs); }, WhenFull::fail);
  return {std::move(target), std::move(plan)};
}

}  // namespace koord::hook
