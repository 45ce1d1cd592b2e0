#pragma once

#include "kube/admission/pod_changes.hpp"
#include "kube/admission/request_filter.hpp"

namespace koord::kube {

/// The mutating webhooks and the bound MutatingAdmissionPolicies of the input. None is run: what each does to a new pod
/// is read off the running pods that it has seen.
class Webhooks {
 public:
  /// The inventory must outlive it.
  explicit Webhooks(Inventory& inventory);

  bool empty() const { return webhooks_.empty(); }
  /// `pod` has the namespace, labels and annotations of a new pod.
  bool any_sees(const Meta& pod) const;
  /// Whether the same webhooks see both, and both ask the same of them.
  bool treat_alike(const Meta& pod, const Meta& other) const;
  /// What the webhooks that see the pod have added to all the running pods that are like it. If `is_of_the_release`, a
  /// webhook of the cluster that has seen no such pod is a gap, at `place`.
  PodChanges additions_for(const Meta& pod, const PodSpec& spec, bool is_of_the_release, const Place& place);

 private:
  struct Webhook {
    std::string title;
    const Meta* configuration;
    std::vector<RequestFilter> filters;
    /// Its matchConditions are not run, so it may see fewer pods than its filters say.
    bool has_conditions;
  };
  /// One running pod of a workload.
  struct Witness {
    const Pod* pod;
    PodChanges added;
    std::vector<bool> seen_by;
    Labels switches;
  };

  /// By position in `webhooks_`.
  std::vector<bool> seen_by(const Meta& pod) const;
  Labels switches_of(const Meta& pod) const;
  const std::vector<Witness>& witnesses();
  void report_unseen(const Webhook& webhook, const Place& place);

  Inventory& inventory_;
  std::vector<Webhook> webhooks_;
  std::optional<std::vector<Witness>> witnesses_;
};

/// Koordinator's rules are known, so this one is run as a PodWebhook. Older charts give it the second name.
inline bool is_koordinators_pod_webhook(std::string_view name) {
  return name == "mpod-create.koordinator.sh" || name == "mpod.koordinator.sh";
}

/// The labels and annotations that the pods of a workload's template start with, in its namespace.
Meta meta_of_new_pods(const Workload& workload);

}  // namespace koord::kube
