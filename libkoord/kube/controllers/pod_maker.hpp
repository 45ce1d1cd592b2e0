#pragma once

#include <span>

#include "kube/admission/admission.hpp"
#include "kube/admission/pod_changes.hpp"

namespace koord::kube {

/// Plans the pods of one template. Real names are random; these are `<workload>-<n>`, and a DaemonSet's
/// `<workload>-<node>`.
class PodMaker {
 public:
  /// The template, whose pods get these further labels.
  struct Template {
    /// A ReplicaSet, a Job, a StatefulSet, a DaemonSet, or a revision of one of the last two.
    Workload& holder;
    /// The controller of its pods, and the workload that users know them by.
    const Workload& controller;
    const Workload& top;
    Labels labels;
    bool is_outdated = false;
  };

  /// Admits the template. If admission refuses its pods, the holder's template says why.
  PodMaker(const Template& pods, const PodChanges& changes, Admission& admission, Inventory& inventory);

  void plan_replicas(std::int64_t count);
  /// For an Indexed Job.
  void plan_index(std::int64_t index);
  /// With the claims that it lacks. `existing` is the pod of that ordinal, or null. Nothing is planned if that pod can
  /// come back as it is.
  void plan_ordinal(std::int64_t ordinal, const Pod* existing);
  void plan_daemon(const Node& node);
  /// Plans the pod that would take the place of a ReplicaSet's or a Job's, unless that can come back as it is.
  void plan_successor(const Pod& pod);

 private:
  void admit(Pod& pod, const SharedSpec& written);
  void set_own_label(Pod& pod, std::string_view key, std::string_view value);
  bool is_left_to_a_stateful_set(const std::string& name) const;
  std::string free_name(std::string name) const;
  void mount_own_claims(Pod& pod, const Pod* existing);
  void add_in_place_of(const Pod& existing, Pod successor);

  const Workload& controller_;
  const Workload& top_;
  const PodChanges& changes_;
  Admission& admission_;
  Inventory& inventory_;
  SharedSpec written_;
  Pod model_;
  /// The model's, before a webhook changed them.
  Meta as_created_;
};

/// The value of pod-template-hash or controller-revision-hash for a new template. It stands in for upstream's, which
/// hashes a Go structure.
std::string template_hash(const Workload& workload, int collisions);

}  // namespace koord::kube
