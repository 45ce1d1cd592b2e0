// Follows pkg/scheduler/framework/plugins/nodeunschedulable/node_unschedulable.go.
#include "sim/cluster/node_index.hpp"
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

class NodeUnschedulable : public Plugin {
 public:
  explicit NodeUnschedulable(Handle& handle)
      : cordoned_(handle.catalog().derived<NodeIndex>().cordoned()), has_any_(!cordoned_.none()) {}

  bool filters_locally() const override { return true; }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    static const kube::Taint cordon{"node.kubernetes.io/unschedulable"};
    if (!has_any_ || kube::tolerates(attempt.spec().tolerations, cordon)) return;
    batch.reject(cordoned_, Code::unresolvable, "node(s) were unschedulable");
  }

 private:
  const NodeSet& cordoned_;
  bool has_any_;
};

}  // namespace

PluginKind node_unschedulable_plugin() {
  return {"NodeUnschedulable", {Point::filter}, without_args<NodeUnschedulable>};
}

}  // namespace koord::sim
