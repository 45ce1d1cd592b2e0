#pragma once

#include "kube/admission/webhooks.hpp"

namespace koord::kube {

/// Works out what is done to new pods from outside the API server: by webhooks, VerticalPodAutoscalers and
/// Koordinator's ClusterColocationProfiles. What it finds is noted as an assumption, and what it cannot tell as a gap.
class PodMutations {
 public:
  /// The inventory must outlive it.
  explicit PodMutations(Inventory& inventory);

  /// `pods` are those of the workload that exist, and `templates` its ReplicaSets or revisions.
  PodChanges of_workload(const Workload& workload, std::span<Pod* const> pods, std::vector<const Workload*> templates);
  /// For a new Pod of the manifests.
  PodChanges of_pod(const Pod& pod);
  /// Whether of_pod() can find anything.
  bool may_change_pods() const;

 private:
  /// Null if no profile selects a pod with this namespace and these labels.
  const Meta* colocation_profile_for(const Meta& pod) const;
  void report_profile(const Meta& profile, const Place& place);
  void add_vertical_autoscaler(const Workload& workload, PodChanges& changes);

  Inventory& inventory_;
  Webhooks webhooks_;
  /// By the kind, namespace and name of their targets.
  std::map<std::array<std::string_view, 3>, const Meta*> vertical_autoscalers_;
};

}  // namespace koord::kube
