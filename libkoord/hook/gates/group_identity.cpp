// Anolis kernels let a cgroup with a higher cpu.bvt_warp_ns preempt one with a lower.

#include <fmt/core.h>

#include "hook/gate.hpp"

namespace koord::hook {
namespace {

using host::Switch;

struct Identity {
  int value = 0;
  std::string_view source;
};

Identity of_class(const ClassQos* qos) {
  return qos == nullptr ? Identity{0, "having no class"} : Identity{qos->cpu.group_identity, qos->name};
}

Identity of_pod(const NodeSlo& slo, const Pod& pod) {
  const CpuQosOverride* own = pod.cpu_qos.get();
  if (own == nullptr || pod.qos != Qos::ls) return of_class(&slo.class_of(pod));
  return {own->enable ? own->group_identity.value_or(slo.ls.cpu.group_identity) : 0, "the cpuQOS annotation"};
}

Identity identity_of(const Context& context) {
  const NodeSlo& slo = context.node.slo;
  if (context.pod != nullptr) return of_pod(slo, *context.pod);
  if (context.application != nullptr) return of_class(slo.class_of(context.application->qos));
  return of_class(context.tier == KubeQos::guaranteed ? nullptr : &slo.class_of(context.tier));
}

void switch_on(const NodeState& node, Wishes& wishes) {
  if (!uses_group_identity(node) || !node.kernel.state(Switch::group_identity)) return;
  if (node.kernel.state(Switch::core_sched)) {
    wishes.add(wishes.switches, {Switch::core_sched, false}, "it excludes group identity");
  }
  wishes.add(wishes.switches, {Switch::group_identity, true}, "the NodeSLO enables group identity");
}

}  // namespace

void group_identity(const Context& context, Wishes& wishes) {
  const NodeState& node = context.node;
  if (context.level == Level::node) return switch_on(node, wishes);
  Identity identity = identity_of(context);
  if (node.slo.cpu_policy == CpuPolicy::core_sched) identity = {0, "the cpuPolicy coreSched"};
  if (!node.kernel.bvt) {
    if (identity.value != 0) wishes.note(Note::Kind::unsupported, "the kernel has no cpu.bvt_warp_ns");
    return;
  }
  // While the switch is off the kernel takes no value. The reconciler turns it on.
  const bool will_be_on = uses_group_identity(node) && context.stage == Stage::reconcile;
  if (node.kernel.state(Switch::group_identity) == false && !will_be_on) return;
  wishes.set(wishes.bvt, identity.value, fmt::format("group identity from {}", identity.source));

  const bool holds_tasks = context.level == Level::sandbox || context.level == Level::container;
  if (holds_tasks && uses_group_identity(node) && node.kernel.cookies == host::CookieSupport::works) {
    wishes.set(wishes.cookie, std::nullopt, "a cookie excludes group identity");
  }
}

}  // namespace koord::hook
