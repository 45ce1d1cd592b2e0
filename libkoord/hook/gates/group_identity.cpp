// Anolis kernels let a cgroup with a higher cpu.bvt_warp_ns preempt one with a lower.
// Follows koordlet's runtimehooks/hooks/groupidentity/bvt.go, rule.go and interceptor.go.

#include <fmt/core.h>

#include "hook/gates/hooks.hpp"

namespace koord::hook {
namespace {

using host::Switch;

struct Identity {
  int value = 0;
  std::string_view source;
  bool is_pods_own = false;  // it owes nothing to the NodeSLO
};

Identity identity_of_class(const ClassQos* qos) {
  return qos == nullptr ? Identity{0, "having no class"} : Identity{qos->cpu.group_identity, qos->name};
}

Identity identity_of_pod(const NodeSlo& slo, const Pod& pod) {
  const koordinator::PodCpuQos* own = pod.cpu_qos.get();
  if (own == nullptr || pod.qos != QosClass::ls) return identity_of_class(&slo.class_of(pod));
  return {own->enable ? own->group_identity.value_or(slo.ls.cpu.group_identity) : 0, "the cpuQOS annotation",
          !own->enable || own->group_identity.has_value()};
}

Identity identity_of(const Context& context) {
  const NodeSlo& slo = context.node.slo;
  if (context.pod != nullptr) return identity_of_pod(slo, *context.pod);
  if (context.application != nullptr) return identity_of_class(slo.class_of(context.application->qos));
  return identity_of_class(context.kube_qos == KubeQos::guaranteed ? nullptr : &slo.class_of(context.kube_qos));
}

void switch_group_identity_on(const NodeState& node, Desired& desired) {
  if (!uses_group_identity(node) || !node.kernel.state(Switch::group_identity)) return;
  if (node.kernel.state(Switch::core_sched)) {
    desired.add(desired.switches, {Switch::core_sched, false}, "it excludes group identity");
  }
  desired.add(desired.switches, {Switch::group_identity, true}, "the NodeSLO enables group identity");
}

}  // namespace

void group_identity(const Context& context, Desired& desired) {
  const NodeState& node = context.node;
  if (context.level == Level::node) {
    switch_group_identity_on(node, desired);
    return;
  }
  Identity identity = identity_of(context);
  if (!node.knows_slo && !identity.is_pods_own) return;
  if (node.slo.cpu_policy == CpuPolicy::core_sched) identity = {0, "the cpuPolicy coreSched"};
  if (!node.kernel.bvt) {
    if (identity.value != 0) desired.report(Diagnostic::Kind::unsupported, "the kernel has no cpu.bvt_warp_ns");
    return;
  }
  // While the switch is off the kernel takes no value. The reconciler turns it on.
  const bool will_be_on = uses_group_identity(node) && context.trigger == Trigger::reconcile;
  if (node.kernel.state(Switch::group_identity) == false && !will_be_on) return;
  desired.set(desired.bvt, identity.value, fmt::format("group identity from {}", identity.source));

  if (context.holds_tasks() && uses_group_identity(node) && node.kernel.cookies == host::CookieSupport::works) {
    desired.set(desired.cookie, std::nullopt, "a cookie excludes group identity");
  }
}

}  // namespace koord::hook
