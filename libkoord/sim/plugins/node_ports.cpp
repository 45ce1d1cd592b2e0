// Follows pkg/scheduler/framework/plugins/nodeports/node_ports.go.
#include "sim/framework/domain_counts.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/plugins/host_ports.hpp"

namespace koord::sim {
namespace {

/// Each class's host ports.
struct HostPorts {
  explicit HostPorts(const Catalog& catalog) : by_class(catalog.classes().size()) {
    for (const PodClass& pod_class : catalog.classes()) {
      for_each_host_port(*pod_class.spec, catalog.release(), [&](const kube::Port& port) {
        by_class[pod_class.id].push_back(&port);
        std::vector<ClassId>& classes = users[port.host_port].ids;
        if (classes.empty() || classes.back() != pod_class.id) classes.push_back(pod_class.id);
      });
    }
  }

  std::vector<std::vector<const kube::Port*>> by_class;
  /// By the port's number, whatever its protocol and address.
  std::unordered_map<std::int32_t, ClassSet> users;
};

class NodePorts : public Plugin {
 public:
  explicit NodePorts(Handle& handle)
      : handle_(handle),
        cluster_(handle.cluster()),
        ports_(handle.catalog().derived<HostPorts>()),
        answers_(handle, cluster_.changed_nodes()) {}

  Status pre_filter(Attempt& attempt) override {
    const std::vector<const kube::Port*>& wanted = ports_.by_class[attempt.pod_class.id];
    if (wanted.empty()) return Status::skip();
    Request request;
    in_doubt_ = cluster_.catalog().no_nodes();
    for (const kube::Port* port : wanted) {
      request.add(port->host_port).add(port->protocol).add(port->host_ip);
      const Topology& nodes = cluster_.catalog().derived<NodeIndex>().single_nodes();
      handle_.world()
          .shared<DomainCounter>()
          .counts(ports_.users.at(port->host_port), nodes)
          .add_fuller_than(0, in_doubt_);
    }
    answers_.ask(request);
    return {};
  }

  bool describe_filter(Attempt& attempt, FilterBasis& basis) override {
    for (const kube::Port* port : ports_.by_class[attempt.pod_class.id]) {
      basis.counted_classes.push_back(&ports_.users.at(port->host_port));
    }
    return true;
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    const auto is_in_the_way = [&](PodId other) {
      for (const kube::Port* taken : ports_.by_class[cluster_.catalog().class_id(other)]) {
        for (const kube::Port* wanted : ports_.by_class[attempt.pod_class.id]) {
          if (clash(*taken, *wanted)) return true;
        }
      }
      return false;
    };
    // A script may have kept PreFilter from running.
    const bool doubts_all = handle_.runs_user_code() || handle_.catalog().is_plain() || handle_.world().is_in_trial();
    for (NodeBatch::Lane& lane : batch.lanes()) {
      const std::uint64_t nodes = doubts_all ? lane.passing : lane.passing & in_doubt_.word(lane.word);
      answers_.filter(batch, lane, nodes, [&](NodeId node, auto refuse) {
        if (std::ranges::none_of(cluster_.pods_on(node), is_in_the_way)) return;
        refuse(Code::unschedulable, "node(s) didn't have free ports for the requested pod ports");
      });
    }
  }

 private:
  Handle& handle_;
  const Cluster& cluster_;
  const HostPorts& ports_;
  KeptAnswers answers_;
  /// The nodes on which some pod has a port with the number of one of this pod's.
  NodeSet in_doubt_;
};

}  // namespace

PluginKind node_ports_plugin() {
  return {.name = "NodePorts",
          .points = {Point::pre_filter, Point::filter},
          .configure = without_args<NodePorts>,
          .without_pre_filter = "reading \"PreFilterNodePorts\" from cycleState: not found"};
}

}  // namespace koord::sim
