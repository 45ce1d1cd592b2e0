// Keeps groups of pods off each other's SMT siblings, and lets a kube-QoS class run only when the CPU is idle.

#include <fmt/core.h>

#include "hook/gate.hpp"

namespace koord::hook {
namespace {

using host::Switch;

void switch_on(const NodeState& node, Wishes& wishes) {
  const Switch own = node.kernel.state(Switch::core_sched) ? Switch::core_sched : Switch::core_sched_feature;
  if (node.kernel.state(Switch::group_identity)) {
    wishes.add(wishes.switches, {Switch::group_identity, false}, "it excludes core scheduling");
  }
  if (node.kernel.state(own)) wishes.add(wishes.switches, {own, true}, "the NodeSLO enables core scheduling");
}

void wish_idle(const NodeState& node, KubeQos tier, Wishes& wishes) {
  const ClassQos& qos = node.slo.class_of(tier);
  const bool idle = node.slo.cpu_policy == CpuPolicy::core_sched && qos.cpu.sched_idle;
  if (node.kernel.cpu_idle) {
    wishes.set(wishes.idle, idle ? 1 : 0,
               fmt::format("{} has {}schedIdle under coreSched", qos.name, idle ? "" : "no "));
  } else if (idle) {
    wishes.note(Note::Kind::unsupported, "the kernel has no cpu.idle");
  }
}

void wish_cookie(const NodeState& node, const Pod& pod, Wishes& wishes) {
  const std::string& policy = pod.core_sched_policy;
  if (!policy.empty() && policy != "exclusive" && policy != "none") {
    wishes.note(Note::Kind::warning, fmt::format("the core-sched-policy \"{}\" is neither exclusive nor none", policy));
  }
  const ClassQos& qos = node.slo.class_of(pod);
  if (!uses_core_sched(node) || !qos.cpu.enable || policy == "none") {
    if (node.kernel.cookies != host::CookieSupport::works) return;
    return wishes.set(wishes.cookie, std::nullopt,
                      policy == "none" ? "the core-sched-policy label is none"
                                       : fmt::format("{} is not enabled under coreSched", qos.name));
  }
  const bool is_exclusive = policy == "exclusive";
  const std::string group = cookie_group(is_exclusive ? pod.uid : pod.core_sched_group, qos.cpu);
  if (!node.kernel.can_set_cookies()) {
    return wishes.note(Note::Kind::unsupported, fmt::format("no cookie for the group \"{}\": {}", group,
                                                            host::cookie_obstacle(node.kernel.cookies)));
  }
  wishes.set(wishes.cookie, group,
             fmt::format("{} and the core-sched-{} label", qos.name, is_exclusive ? "policy" : "group-id"));
}

}  // namespace

void core_sched(const Context& context, Wishes& wishes) {
  const NodeState& node = context.node;
  if (context.level == Level::node) return uses_core_sched(node) ? switch_on(node, wishes) : void();
  // Values that an earlier policy left must go even if the GroupIdentity gate is off.
  if (uses_core_sched(node) && node.kernel.bvt && node.kernel.state(Switch::group_identity) != false && !wishes.bvt) {
    wishes.set(wishes.bvt, 0, "group identity excludes core scheduling");
  }
  if (context.level == Level::kube_qos) wish_idle(node, context.tier, wishes);
  const bool holds_tasks = context.level == Level::sandbox || context.level == Level::container;
  if (holds_tasks && context.pod->qos != Qos::system) wish_cookie(node, *context.pod, wishes);
}

}  // namespace koord::hook
