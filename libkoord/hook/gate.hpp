#pragma once

#include <span>

#include "hook/node_slo.hpp"
#include "hook/pools.hpp"
#include "hook/settings.hpp"
#include "hook/wishes.hpp"

/// A gate is a pure function from a Context to the Wishes that it has for it.
namespace koord::hook {

/// What is true of the whole node.
struct NodeState {
  Settings settings;
  NodeSlo slo;
  std::optional<double> ratio;
  std::optional<Pools> pools;
  host::KernelFeatures kernel;
  host::CgroupLayout layout;
};

enum class Level { node, kube_qos, pod, sandbox, container, host_application };
/// The reconciler's pass, or one of the runtime's calls.
enum class Stage { reconcile, sandbox, create, update };

/// Koordinator's name for a runtime's stage: "PreCreateContainer".
std::string_view stage_name(Stage stage);

struct Context {
  const NodeState& node;
  Level level;
  Stage stage = Stage::reconcile;
  std::span<const Pod* const> pods;              // at the node level
  KubeQos tier = KubeQos::guaranteed;            // at the kube-QoS level
  const Pod* pod = nullptr;                      // at the pod, sandbox and container levels
  const Container* container = nullptr;          // at the container level
  const HostApplication* application = nullptr;  // at its level
};

struct Gate {
  std::string_view name;
  bool on_by_default = false;
  /// Every gate runs in the reconciler's pass.
  bool at_sandbox = false, at_create = false, at_update = false;
  /// Throws an Error, before its first wish, if it cannot decide.
  void (*decide)(const Context& context, Wishes& wishes) = nullptr;

  bool runs_at(Stage stage) const;
};

/// In the order in which they run. The last to wish for a value has its way.
std::span<const Gate> gates();

/// Runs the gates that are on. One that throws leaves a problem in `notes`, and the others go on.
Wishes run_gates(const Context& context, Notes& notes);

/// Whether bvt values are in use. It excludes core scheduling, as some kernels lock up under both.
bool uses_group_identity(const NodeState& node);
bool uses_core_sched(const NodeState& node);
/// The name under which tasks of a class share a cookie.
std::string cookie_group(std::string_view group, const CpuQos& qos);

void batch_resource(const Context& context, Wishes& wishes);
void cpu_normalization(const Context& context, Wishes& wishes);
void cpuset_allocator(const Context& context, Wishes& wishes);
void group_identity(const Context& context, Wishes& wishes);
void gpu_env_inject(const Context& context, Wishes& wishes);
void core_sched(const Context& context, Wishes& wishes);
void terway_qos(const Context& context, Wishes& wishes);

}  // namespace koord::hook
