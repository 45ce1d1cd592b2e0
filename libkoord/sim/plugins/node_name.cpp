// Follows pkg/scheduler/framework/plugins/nodename/node_name.go.
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

class NodeName : public Plugin {
 public:
  explicit NodeName(Handle& handle) : catalog_(handle.catalog()) {}

  bool describe_filter(Attempt&, FilterBasis&) override { return true; }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    // A pod that ran on a node, and that a scenario places afresh, stands for a new one from its controller.
    const std::string& wanted = attempt.pod.node_name;
    if (wanted.empty() || !is_pinned(attempt.pod)) return;
    batch.reject_if(Code::unresolvable, "node(s) didn't match the requested node name",
                    [&](NodeId node) { return catalog_.node_name(node) != wanted; });
  }

 private:
  bool is_pinned(const kube::Pod& pod) const {
    const kube::Workload* controller = catalog_.inventory().controller_of(pod.meta);
    return controller != nullptr && controller->pod.node_name == pod.node_name;
  }

  const Catalog& catalog_;
};

}  // namespace

PluginKind node_name_plugin() { return {"NodeName", {Point::filter}, without_args<NodeName>}; }

}  // namespace koord::sim
