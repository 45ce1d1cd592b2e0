// Follows pkg/scheduler/framework/plugins/tainttoleration/taint_toleration.go.
#include "sim/cluster/node_index.hpp"
#include "sim/cluster/per_class.hpp"
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

class TaintToleration : public Plugin {
 public:
  explicit TaintToleration(Handle& handle)
      : cluster_(handle.cluster()), index_(handle.catalog().derived<NodeIndex>()), forbidding_(handle.catalog()) {
    for (const NodeIndex::Tainted& tainted : index_.taints()) {
      if (!tainted.taint->forbids()) discouraging_.push_back(&tainted);
    }
  }

  bool filters_locally() const override { return true; }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (index_.taints().size() == discouraging_.size() && cluster_.node_changes() == 0) return;
    if (serial_ != attempt.serial) {
      serial_ = attempt.serial;
      const auto find_forbidding = [&] {
        NodeSet nodes = index_.forbidding(attempt.spec().tolerations);
        nodes |= cluster_.newly_forbidding(attempt.spec().tolerations);
        return nodes;
      };
      forbidden_ = &forbidding_.get(attempt.pod_class, find_forbidding, cluster_.node_changes());
    }
    batch.reject(*forbidden_, Code::unresolvable, "node(s) had untolerated taint(s)");
  }

  /// The number of the node's PreferNoSchedule taints that the pod does not tolerate.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    for (const NodeIndex::Tainted* tainted : discouraging_) {
      if (!kube::tolerates(attempt.spec().tolerations, *tainted->taint)) scores.add_to(sample, tainted->nodes, 1);
    }
    return {};
  }

  /// 100 - floor(100 * score / highest)
  Status normalize_score(Attempt&, const NodeSample& sample, Scores& scores) override {
    scores.normalize(sample, /*reverse=*/true);
    return {};
  }

 private:
  const Cluster& cluster_;
  const NodeIndex& index_;
  std::vector<const NodeIndex::Tainted*> discouraging_;
  PerClass<NodeSet> forbidding_;
  std::uint64_t serial_ = 0;
  const NodeSet* forbidden_ = nullptr;
};

}  // namespace

PluginKind taint_toleration_plugin() {
  return {.name = "TaintToleration",
          .points = {Point::filter, Point::pre_score, Point::score},
          .configure = without_args<TaintToleration>,
          .without_pre_score = "failed to read \"PreScoreTaintToleration\" from cycleState: not found"};
}

}  // namespace koord::sim
