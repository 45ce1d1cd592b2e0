// Keeps groups of pods off each other's SMT siblings, and lets a kube-QoS class run only when the CPU is idle.
// Follows koordlet's runtimehooks/hooks/coresched/core_sched.go.

#include <fmt/core.h>

#include "hook/gates/hooks.hpp"

namespace koord::hook {
namespace {

using host::Switch;

void switch_core_sched_on(const NodeState& node, Desired& desired) {
  const Switch own = node.kernel.state(Switch::core_sched) ? Switch::core_sched : Switch::core_sched_feature;
  if (node.kernel.state(Switch::group_identity)) {
    desired.add(desired.switches, {Switch::group_identity, false}, "it excludes core scheduling");
  }
  if (node.kernel.state(own)) desired.add(desired.switches, {own, true}, "the NodeSLO enables core scheduling");
}

void choose_idle(const NodeState& node, KubeQos kube_qos, Desired& desired) {
  const ClassQos& qos = node.slo.class_of(kube_qos);
  const bool idle = node.slo.cpu_policy == CpuPolicy::core_sched && qos.cpu.sched_idle;
  if (node.kernel.cpu_idle) {
    desired.set(desired.idle, idle ? 1 : 0,
                fmt::format("{} has {}schedIdle under coreSched", qos.name, idle ? "" : "no "));
  } else if (idle) {
    desired.report(Diagnostic::Kind::unsupported, "the kernel has no cpu.idle");
  }
}

void choose_cookie(const NodeState& node, const Pod& pod, Desired& desired) {
  const std::string& policy = pod.core_sched_policy;
  if (!policy.empty() && policy != "exclusive" && policy != "none") {
    desired.report(Diagnostic::Kind::warning,
                   fmt::format("the core-sched-policy \"{}\" is neither exclusive nor none", policy));
  }
  const ClassQos& qos = node.slo.class_of(pod);
  if (!uses_core_sched(node) || !qos.cpu.enable || policy == "none") {
    if (node.kernel.cookies != host::CookieSupport::works) return;
    desired.set(desired.cookie, std::nullopt,
                policy == "none" ? "the core-sched-policy label is none"
                                 : fmt::format("{} is not enabled under coreSched", qos.name));
    return;
  }
  const bool is_exclusive = policy == "exclusive";
  const std::string group = cookie_group(is_exclusive ? pod.uid : pod.core_sched_group, qos.cpu);
  if (!node.kernel.can_set_cookies()) {
    desired.report(Diagnostic::Kind::unsupported, fmt::format("no cookie for the group \"{}\": {}", group,
                                                              host::cookie_obstacle(node.kernel.cookies)));
    return;
  }
  desired.set(desired.cookie, group,
              fmt::format("{} and the core-sched-{} label", qos.name, is_exclusive ? "policy" : "group-id"));
}

}  // namespace

void core_sched(const Context& context, Desired& desired) {
  const NodeState& node = context.node;
  if (!node.knows_slo) return;
  if (context.level == Level::node) {
    if (uses_core_sched(node)) switch_core_sched_on(node, desired);
    return;
  }
  // Values that an earlier policy left must go even if the hook GroupIdentity is off.
  if (uses_core_sched(node) && node.kernel.bvt && node.kernel.state(Switch::group_identity) != false && !desired.bvt) {
    desired.set(desired.bvt, 0, "group identity excludes core scheduling");
  }
  if (context.level == Level::kube_qos) choose_idle(node, context.kube_qos, desired);
  if (context.holds_tasks() && context.pod->qos != QosClass::system) choose_cookie(node, *context.pod, desired);
}

}  // namespace koord::hook
