#pragma once

#include <span>

#include "hook/gates/desired.hpp"
#include "hook/gates/pools.hpp"
#include "hook/gates/settings.hpp"
#include "hook/model/node_slo.hpp"

/// A hook is a pure function from a Context to the state that it desires there. The feature gate of its name turns it
/// on.
namespace koord::hook {

/// What is true of the whole node.
struct NodeState {
  Settings settings;
  NodeSlo slo;
  /// False if `slo` is only the defaults, for want of input. What a real one may have set is then left alone.
  bool knows_slo = true;
  /// The gates of the koordlet that runs here, if one does.
  std::optional<GateSettings> koordlet;
  std::optional<double> ratio;
  std::optional<Pools> pools;
  std::shared_ptr<const Grants> grants;  // as in CpuFacts
  host::KernelFeatures kernel;
  host::CgroupLayout layout;

  /// Under the static CPU policy, the kubelet updates every container whenever the shared CPUs change. The runtime then
  /// writes all the container's values again.
  bool kubelet_updates_containers() const { return pools && pools->kubelet_is_static; }

  bool koordlet_has(KoordletGate gate) const {
    // See suppressBECPU in koordlet's qosmanager/plugins/cpusuppress/cpu_suppress.go.
    if (koordlet && gate == be_cpu_suppress && koordlet->is_on({be_cpu_manager, false})) return false;
    return koordlet && koordlet->is_on(gate);
  }
};

enum class Level { node, kube_qos, pod, sandbox, container, host_application };
/// Why the hooks run: the reconciler's pass, or one of the runtime's calls.
enum class Trigger { reconcile, run_pod_sandbox, create_container, update_container };
constexpr Trigger runtime_triggers[] = {Trigger::run_pod_sandbox, Trigger::create_container, Trigger::update_container};

/// Koordinator's name for a runtime's call: "PreCreateContainer".
std::string_view stage_name(Trigger trigger);

struct Context {
  const NodeState& node;
  Level level;
  Trigger trigger = Trigger::reconcile;
  std::span<const Pod* const> pods;              // at the node level
  KubeQos kube_qos = KubeQos::guaranteed;        // at the kube-QoS level
  const Pod* pod = nullptr;                      // at the pod, sandbox and container levels
  const Container* container = nullptr;          // at the container level
  const HostApplication* application = nullptr;  // at its level

  /// Whether processes live in this cgroup itself.
  bool holds_tasks() const { return level == Level::sandbox || level == Level::container; }
};

struct Hook {
  std::string_view name;
  bool on_by_default = false;
  /// Every hook runs in the reconciler's pass.
  bool at_sandbox = false, at_create = false, at_update = false;
  /// Throws an Error, before it desires anything, if it cannot decide.
  void (*decide)(const Context& context, Desired& desired) = nullptr;

  bool runs_at(Trigger trigger) const;
};

/// In the order in which they run. The last to set a value has its way.
std::span<const Hook> hooks();

/// Each word is "Name=bool,...". AllAlpha and AllBeta set the gates that are not named. Those of koordlet's
/// other parts are passed over. Throws an Error for an unknown name.
FeatureGates parse_feature_gates(const std::vector<std::string>& words);

/// Runs the hooks that are on. One that throws leaves a problem in `diagnostics`, and the others go on.
Desired run_hooks(const Context& context, Diagnostics& diagnostics);

/// Whether bvt values are in use. It excludes core scheduling, as some kernels lock up under both.
bool uses_group_identity(const NodeState& node);
bool uses_core_sched(const NodeState& node);
/// The name under which tasks of a class share a cookie.
std::string cookie_group(std::string_view group, const CpuQos& qos);

void batch_resource(const Context& context, Desired& desired);
void cpu_normalization(const Context& context, Desired& desired);
void cpuset_allocator(const Context& context, Desired& desired);
void group_identity(const Context& context, Desired& desired);
void gpu_env_inject(const Context& context, Desired& desired);
void rdma_device_inject(const Context& context, Desired& desired);
void oom_score_adj(const Context& context, Desired& desired);
void core_sched(const Context& context, Desired& desired);
void terway_qos(const Context& context, Desired& desired);

}  // namespace koord::hook
