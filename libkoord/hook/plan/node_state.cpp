#include "hook/plan/node_state.hpp"

#include "hook/plan/beside_koordlet.hpp"

namespace koord::hook {

NodeState describe_node(const Settings& settings, const Inputs& inputs, const PodList& pods, const TargetNode& target,
                        const CpuFacts& facts, Diagnostics& diagnostics) {
  NodeState node{.settings = settings,
                 .slo = inputs.slo.value_or(NodeSlo()),
                 .knows_slo = inputs.slo || inputs.api_server_has_no_slo || target.is_assumed,
                 .koordlet = target.is_assumed ? GateSettings() : running_koordlet(target, inputs, pods),
                 .ratio = inputs.node ? inputs.node->ratio : std::nullopt,
                 .grants = facts.grants,
                 .kernel = target.kernel,
                 .layout = target.layout};
  const FeatureGates& gates = settings.feature_gates;
  if (gates.is_on("CPUSetAllocator")) {
    if (!facts.kubelet_fault.empty()) {
      diagnostics.insert({Diagnostic::Kind::problem, "", "CPUSetAllocator",
                          facts.kubelet_fault + "; no cpuset is widened, as the kubelet may have pinned any CPU"});
    }
    node.pools = work_out_pools(inputs, pods, facts, diagnostics);
  }
  if (!node.knows_slo && (target.kernel.bvt || gates.is_on("CoreSched") || gates.is_on("TerwayQoS"))) {
    diagnostics.insert({Diagnostic::Kind::skipped, "", "", "there is no NodeSLO, so what one would set is left alone"});
  }
  report_what_koordlet_leaves(target, node, diagnostics);
  return node;
}

}  // namespace koord::hook
