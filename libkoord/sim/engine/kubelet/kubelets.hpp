#pragma once

#include "sim/engine/api/api_server.hpp"
#include "sim/engine/kubelet/disks.hpp"

namespace koord::sim {

/// The kubelets of all nodes, with the attach/detach controller: they refuse a pod, start it, or keep it waiting. A pod
/// that starts is ready at once.
class Kubelets {
 public:
  /// Why a pod does not run.
  struct Problem {
    enum class Kind {
      refused,      // by its kubelet; or it names a node that does not exist
      disk_in_use,  // on another node
      claim_unbound,
      out_of_memory,
      node_unreachable,
    };

    Kind kind;
    std::string message;
    /// For a refused pod that names its node, that node.
    NodeId node = no_node;
  };

  explicit Kubelets(ApiServer& api);
  /// Goes on from `earlier`, which must be at rest.
  Kubelets(const Kubelets& earlier, ApiServer& api);

  /// Finds what holds up the input's pods that have a node and are still Pending, such as a disk that is in use.
  void start_bound_pods();
  /// The scheduler has bound the pod.
  void start(PodId pod);
  /// A new pod names its node itself.
  void admit(PodId pod, std::string_view node_name);
  void pod_changed(const PodEvent& event);

  bool has_work() const { return !to_refuse_.empty() || !freed_nodes_.empty() || a_disk_was_freed_; }
  /// Takes the refused pods off their nodes, and tries again those for which something has changed.
  void sync();

  /// Null for a pod that has none.
  const Problem* problem_of(PodId pod) const;
  bool has_problems() const { return !problems_.empty(); }

 private:
  std::optional<Problem> attach_problem(PodId pod, NodeId node);
  std::optional<Problem> claim_problem(PodId pod) const;
  std::optional<Problem> start_problem(PodId pod, NodeId node);
  bool holds_disks(PodId pod) const;
  void mount_and_run(PodId pod, NodeId node);
  void take(PodId pod, NodeId node);

  ApiServer& api_;
  const ExclusiveDisks& disks_;
  std::map<PodId, Problem> problems_;
  /// The pod that had each disk when that was last looked up.
  std::unordered_map<const ExclusiveDisks::Disk*, PodId> holders_;
  std::vector<PodId> to_refuse_;
  std::vector<NodeId> freed_nodes_;
  bool a_disk_was_freed_ = false;
};

}  // namespace koord::sim
