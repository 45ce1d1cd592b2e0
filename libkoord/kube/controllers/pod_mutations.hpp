#pragma once

#include "kube/admission/pod_webhook.hpp"
#include "kube/admission/webhooks.hpp"

namespace koord::kube {

/// Works out what is done to new pods from outside the API server: by webhooks and VerticalPodAutoscalers.
/// What it finds is noted as an assumption, and what it cannot tell as a gap.
class PodMutations {
 public:
  /// Both must outlive it. `known` may be null.
  PodMutations(Inventory& inventory, const PodWebhook* known);

  /// `pods` are those of the workload that exist, and `templates` its ReplicaSets or revisions.
  PodChanges of_workload(const Workload& workload, std::span<Pod* const> pods, std::vector<const Workload*> templates);
  /// For a new Pod of the manifests.
  PodChanges of_pod(const Pod& pod);
  /// Whether of_pod() can find anything.
  bool may_change_pods() const;

 private:
  void report_doubt(const std::string& doubt, const Place& place);
  void add_vertical_autoscaler(const Workload& workload, PodChanges& changes);

  Inventory& inventory_;
  Webhooks webhooks_;
  const PodWebhook* known_;
  /// By the kind, namespace and name of their targets.
  std::map<std::array<std::string_view, 3>, const Meta*> vertical_autoscalers_;
};

}  // namespace koord::kube
