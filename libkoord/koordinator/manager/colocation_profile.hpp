#pragma once

#include "kube/api/inventory.hpp"

namespace koord::koordinator {

/// A ClusterColocationProfile. Follows Koordinator's pkg/webhook/pod/mutating/cluster_colocation_profile.go.
class ColocationProfile {
 public:
  /// Both must outlive it. A field of the wrong type is bad input.
  ColocationProfile(const kube::CustomObject& object, const kube::Inventory& inventory);

  const std::string& name() const { return meta_->name; }
  bool selects(const kube::Labels& pod, const kube::Labels& ns) const;
  /// Why its effect is not known, as in "applies by chance"; or empty.
  const std::string& doubt() const { return doubt_; }
  /// Whether it keeps the cpu and memory of the pods that it selects from being renamed.
  bool keeps_resources() const;
  /// No pod gets a higher priority from it.
  std::int32_t highest_priority() const;

  /// A result says why the pod is refused.
  std::optional<std::string> apply_to(kube::Meta& pod, kube::PodSpec& spec) const;

 private:
  std::string find_doubt() const;

  const kube::Meta* meta_;
  doc::Field spec_;
  kube::LabelSelector pods_, namespaces_;
  /// In percent.
  std::int64_t probability_;
  /// Absent if it names none, or one that the cluster lacks.
  std::optional<kube::PriorityClass> priority_class_;
  std::string doubt_;
};

}  // namespace koord::koordinator
