#include "hook/gate.hpp"

namespace koord::hook {
namespace {

constexpr Gate table[] = {
    // name, on by default, at the sandbox stage, at create, at update
    {"BatchResource", true, true, true, true, batch_resource},
    {"CPUNormalization", false, true, true, true, cpu_normalization},
    {"CPUSetAllocator", true, true, true, true, cpuset_allocator},
    {"GroupIdentity", true, true, false, false, group_identity},
    {"GPUEnvInject", false, false, true, false, gpu_env_inject},
    {"CoreSched", false, false, false, false, core_sched},
    {"TerwayQoS", false, false, false, false, terway_qos},
};

std::string subject_of(const Context& context) {
  if (context.pod != nullptr) return "pod " + context.pod->full_name();
  return context.application != nullptr ? "host application " + context.application->name : "";
}

}  // namespace

std::string_view stage_name(Stage stage) {
  constexpr std::string_view names[] = {"", "PreRunPodSandbox", "PreCreateContainer", "PreUpdateContainerResources"};
  return names[static_cast<int>(stage)];
}

bool Gate::runs_at(Stage stage) const {
  switch (stage) {
    case Stage::sandbox: return at_sandbox;
    case Stage::create: return at_create;
    case Stage::update: return at_update;
    case Stage::reconcile: break;
  }
  return true;
}

std::span<const Gate> gates() { return table; }

Wishes run_gates(const Context& context, Notes& notes) {
  Wishes wishes;
  for (const Gate& gate : table) {
    if (!gate.runs_at(context.stage) || !context.node.settings.features.is_on(gate.name)) continue;
    wishes.gate = gate.name;
    try {
      gate.decide(context, wishes);
    } catch (const Error& error) {
      wishes.note(Note::Kind::problem, error.what());
    }
  }
  for (Note& note : wishes.notes) {
    // What the kernel lacks is said once, and not for each pod.
    if (note.kind != Note::Kind::unsupported) note.subject = subject_of(context);
    notes.insert(std::move(note));
  }
  wishes.notes.clear();
  return wishes;
}

bool uses_group_identity(const NodeState& node) {
  return node.settings.features.is_on("GroupIdentity") && node.slo.cpu_policy == CpuPolicy::group_identity &&
         node.slo.enables_any_class();
}

bool uses_core_sched(const NodeState& node) {
  return node.settings.features.is_on("CoreSched") && node.slo.cpu_policy == CpuPolicy::core_sched &&
         node.slo.enables_any_class();
}

std::string cookie_group(std::string_view group, const CpuQos& qos) {
  return std::string(group).append(qos.core_expeller ? "-expeller" : "");
}

}  // namespace koord::hook
