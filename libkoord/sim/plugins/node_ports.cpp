// Follows pkg/scheduler/framework/plugins/nodeports/node_ports.go.
#include "sim/framework/handle.hpp"
#include "sim/plugins/host_ports.hpp"

namespace koord::sim {
namespace {

/// Each class's host ports.
struct HostPorts {
  explicit HostPorts(const Catalog& catalog) : by_class(catalog.classes().size()) {
    for (const PodClass& pod_class : catalog.classes()) {
      for_each_host_port(*pod_class.spec, catalog.release(),
                         [&](const kube::Port& port) { by_class[pod_class.id].push_back(&port); });
    }
  }
  std::vector<std::vector<const kube::Port*>> by_class;
};

class NodePorts : public Plugin {
 public:
  explicit NodePorts(Handle& handle) : cluster_(handle.cluster()), ports_(handle.catalog().derived<HostPorts>()) {}

  Status pre_filter(Attempt& attempt) override {
    return ports_.by_class[attempt.pod_class.id].empty() ? Status::skip() : Status();
  }

  bool filters_locally() const override { return true; }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    const auto is_in_the_way = [&](PodId other) {
      for (const kube::Port* taken : ports_.by_class[cluster_.catalog().class_id(other)]) {
        for (const kube::Port* wanted : ports_.by_class[attempt.pod_class.id]) {
          if (clash(*taken, *wanted)) return true;
        }
      }
      return false;
    };
    batch.reject_if(Code::unschedulable, "node(s) didn't have free ports for the requested pod ports",
                    [&](NodeId node) { return std::ranges::any_of(cluster_.pods_on(node), is_in_the_way); });
  }

 private:
  const Cluster& cluster_;
  const HostPorts& ports_;
};

}  // namespace

PluginKind node_ports_plugin() {
  return {.name = "NodePorts",
          .points = {Point::pre_filter, Point::filter},
          .configure = without_args<NodePorts>,
          .without_pre_filter = "reading \"PreFilterNodePorts\" from cycleState: not found"};
}

}  // namespace koord::sim
