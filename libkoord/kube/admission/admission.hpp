#pragma once

#include <unordered_map>

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// What the API server does to a new pod: defaulting, LimitRange, PriorityClass, default tolerations, RuntimeClass,
/// label keys and validation.
class Admission {
 public:
  explicit Admission(Inventory& inventory) : inventory_(inventory) {}

  /// The spec that would be stored. A pod that would be refused is a bad-input Error.
  SharedSpec admit(const Pod& pod);

 private:
  SharedSpec admit_afresh(const Pod& pod);
  void apply_priority(PodSpec& spec) const;
  void apply_runtime_class(PodSpec& spec) const;

  struct Known {
    std::string ns;
    SharedSpec written, admitted;
  };

  Inventory& inventory_;
  /// Replicas share a spec, so each is admitted once for a namespace.
  std::unordered_multimap<const PodSpec*, Known> known_;
};

}  // namespace koord::kube
