#include "hook/gates/hooks.hpp"

#include "hook/model/subject.hpp"

namespace koord::hook {
namespace {

/// Follows koordlet's runtimehooks/config.go, and the calls for which each hook registers there.
constexpr Hook hook_table[] = {
    // name, on by default, at RunPodSandbox, at CreateContainer, at UpdateContainer
    {"BatchResource", true, true, true, true, batch_resource},
    {"CPUNormalization", false, true, true, true, cpu_normalization},
    {"CPUSetAllocator", true, true, true, true, cpuset_allocator},
    {"GroupIdentity", true, true, false, false, group_identity},
    {"GPUEnvInject", false, false, true, false, gpu_env_inject},
    {"RDMADeviceInject", false, false, true, false, rdma_device_inject},
    {"OOMScoreAdj", false, false, false, false, oom_score_adj},
    {"CoreSched", false, false, false, false, core_sched},
    {"TerwayQoS", false, false, false, false, terway_qos},
};

std::string subject_of(const Context& context) {
  if (context.pod != nullptr) return Subject::of(*context.pod).text;
  return context.application != nullptr ? "host application " + context.application->name : "";
}

}  // namespace

std::string_view stage_name(Trigger trigger) {
  switch (trigger) {
    case Trigger::run_pod_sandbox: return "PreRunPodSandbox";
    case Trigger::create_container: return "PreCreateContainer";
    case Trigger::update_container: return "PreUpdateContainerResources";
    case Trigger::reconcile: break;
  }
  return "";
}

bool Hook::runs_at(Trigger trigger) const {
  switch (trigger) {
    case Trigger::run_pod_sandbox: return at_sandbox;
    case Trigger::create_container: return at_create;
    case Trigger::update_container: return at_update;
    case Trigger::reconcile: break;
  }
  return true;
}

std::span<const Hook> hooks() { return hook_table; }

Desired run_hooks(const Context& context, Diagnostics& diagnostics) {
  Desired desired;
  for (const Hook& hook : hook_table) {
    if (!hook.runs_at(context.trigger) || !context.node.settings.feature_gates.is_on(hook.name)) continue;
    desired.hook = hook.name;
    try {
      hook.decide(context, desired);
    } catch (const Error& error) {
      desired.report(Diagnostic::Kind::problem, error.what());
    }
  }
  for (Diagnostic& diagnostic : desired.diagnostics) {
    // What the kernel lacks is said once, and not for each pod.
    if (diagnostic.kind != Diagnostic::Kind::unsupported) diagnostic.subject = subject_of(context);
    diagnostics.insert(std::move(diagnostic));
  }
  desired.diagnostics.clear();
  return desired;
}

bool uses_group_identity(const NodeState& node) {
  return node.settings.feature_gates.is_on("GroupIdentity") && node.slo.cpu_policy == CpuPolicy::group_identity &&
         node.slo.enables_any_class();
}

bool uses_core_sched(const NodeState& node) {
  return node.settings.feature_gates.is_on("CoreSched") && node.slo.cpu_policy == CpuPolicy::core_sched &&
         node.slo.enables_any_class();
}

std::string cookie_group(std::string_view group, const CpuQos& qos) {
  return std::string(group).append(qos.core_expeller ? "-expeller" : "");
}

}  // namespace koord::hook
