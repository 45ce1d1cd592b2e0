// Follows pkg/scheduler/framework/plugins/nodeunschedulable/node_unschedulable.go.
#include "sim/cluster/node_index.hpp"
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

class NodeUnschedulable : public Plugin {
 public:
  explicit NodeUnschedulable(Handle& handle)
      : cluster_(handle.cluster()),
        cordoned_(handle.catalog().derived<NodeIndex>().cordoned()),
        has_any_(!cordoned_.none()) {}

  bool describe_filter(Attempt&, FilterBasis&) override { return true; }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    if (node_changes_ != cluster_.node_changes()) {
      node_changes_ = cluster_.node_changes();
      cordoned_ |= cluster_.cordoned();
      has_any_ = !cordoned_.none();
    }
    if (!has_any_ || kube::tolerates(attempt.spec().tolerations, kube::cordon_taint())) return;
    batch.reject(cordoned_, Code::unresolvable, "node(s) were unschedulable");
  }

 private:
  const Cluster& cluster_;
  /// The input's, and those of this run up to `node_changes_`.
  NodeSet cordoned_;
  bool has_any_;
  std::uint32_t node_changes_ = 0;
};

}  // namespace

PluginKind node_unschedulable_plugin() {
  return {"NodeUnschedulable", {Point::filter}, without_args<NodeUnschedulable>};
}

}  // namespace koord::sim
