// The rules are those of cluster-autoscaler's estimator/binpacking_estimator.go and decreasing_pod_orderer.go.
#include "sim/autoscaler/estimator.hpp"

namespace koord::sim {
namespace {

double size_on(NodeId node, PodId pod, const Catalog& catalog) {
  double size = 0;
  for (const ResourceId id : {resource::cpu, resource::memory}) {
    const double allocatable = catalog.allocatable(id).real[node];
    if (allocatable > 0) size += static_cast<double>(amount_of(catalog.class_of(pod).wants, id)) / allocatable;
  }
  return size;
}

class Packing {
 public:
  Packing(std::span<const NodeId> spares, std::size_t most, Sandbox& sandbox)
      : spares_(spares), most_(most), sandbox_(sandbox) {
    added_.set(spares.front());
  }

  void pack(std::span<const PodId> pods) {
    while (!pods.empty() && note(pods.front(), sandbox_.place_on_any(pods.front(), added_))) pods = pods.subspan(1);
    while (!pods.empty() && may_open_nodes_ && place_on_newest(pods.front())) pods = pods.subspan(1);
  }

  Estimate finish() {
    estimate_.nodes = std::min<std::size_t>(with_pods_.count(), most_);
    return std::move(estimate_);
  }

 private:
  NodeId newest() const { return spares_[opened_ - 1]; }

  bool note(PodId pod, NodeId node) {
    if (node == no_node) return false;
    estimate_.pods.push_back(pod);
    with_pods_.set(node);
    return true;
  }

  /// A pod that is spread by host may have to go back to an earlier node, or to one of the cluster's. The autoscaler
  /// counts that one as new too.
  bool spreads_elsewhere(PodId pod) {
    const std::vector<kube::SpreadConstraint>& spread = sandbox_.catalog().class_of(pod).spec->spread;
    return std::ranges::count(spread, kube::hostname_label, &kube::SpreadConstraint::topology_key) > 0 &&
           sandbox_.last_failed_at("PodTopologySpread") &&
           note(pod, sandbox_.place_on_any(pod, sandbox_.cluster().nodes()));
  }

  /// Or else on one more node. Returns false if the rest of the pod's group is not worth trying.
  bool place_on_newest(PodId pod) {
    if (sandbox_.place_on(pod, newest())) return note(pod, newest());
    if (spreads_elsewhere(pod)) return true;
    if (!with_pods_.test(newest())) return false;
    if (opened_ == most_ || opened_ == spares_.size()) {
      estimate_.ran_out = opened_ < most_;
      may_open_nodes_ = false;
      return false;
    }
    ++opened_;
    sandbox_.add_node(newest());
    added_.set(newest());
    return sandbox_.place_on(pod, newest()) && note(pod, newest());
  }

  std::span<const NodeId> spares_;
  std::size_t most_;
  Sandbox& sandbox_;
  std::size_t opened_ = 1;
  bool may_open_nodes_ = true;
  NodeSet added_ = sandbox_.catalog().no_nodes(), with_pods_ = sandbox_.catalog().no_nodes();
  Estimate estimate_;
};

}  // namespace

Estimate estimate_nodes(std::vector<const PodGroup*> groups, std::span<const NodeId> spares, std::size_t most,
                        Sandbox& sandbox) {
  std::ranges::stable_sort(groups, std::greater(), [&](const PodGroup* group) {
    return size_on(spares.front(), group->front(), sandbox.catalog());
  });
  Packing packing(spares, most, sandbox);
  for (const PodGroup* group : groups) packing.pack(*group);
  return packing.finish();
}

}  // namespace koord::sim
