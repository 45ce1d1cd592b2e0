#pragma once

#include "kube/api/inventory.hpp"
#include "kube/api/resource_names.hpp"

namespace koord::kube {

/// A request to create or update an object, as far as it decides which webhooks and policies see it.
struct AdmissionRequest {
  std::string_view api_version, kind;
  /// Empty for a cluster-wide object.
  std::string_view ns;
  std::string_view name;
  const Labels& labels;
  /// Those of the cluster's object, for an update; and otherwise null.
  const Labels* old_labels = nullptr;

  static AdmissionRequest to_create(const Meta& pod) { return {"v1", "Pod", pod.ns, pod.name, pod.labels}; }
  std::string_view group() const { return group_of(api_version); }
  std::string_view version() const { return version_of(api_version); }
  std::string_view operation() const { return old_labels != nullptr ? "UPDATE" : "CREATE"; }
};

/// A webhook's rules and selectors, a policy's matchConstraints, or a binding's matchResources.
/// Follows k8s.io/apiserver/pkg/admission/plugin/policy/matching/matching.go.
class RequestFilter {
 public:
  /// A webhook or a policy without rules sees nothing, and a binding without any narrows nothing.
  enum class WithoutRules { nothing, everything };

  /// `field` must outlive the filter.
  RequestFilter(const doc::Field& field, WithoutRules without_rules);

  bool matches(const AdmissionRequest& request, const Inventory& inventory) const;

 private:
  doc::Field rules_, excluded_rules_;
  LabelSelector namespace_selector_, object_selector_;
  WithoutRules without_rules_;
};

/// The labels of a namespace. One that the input lacks has only its name as a label.
Labels labels_of_namespace(std::string_view name, const Inventory& inventory);

}  // namespace koord::kube
