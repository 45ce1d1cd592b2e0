#pragma once

#include <tl/expected.hpp>
#include <unordered_map>

#include "kube/admission/limit_ranger.hpp"
#include "kube/api/inventory.hpp"

namespace koord::kube {

class ValidatingPolicies;

/// Whether admission copies some of the pod's labels into its spec, as for matchLabelKeys.
bool reads_own_labels(const PodSpec& spec);
/// Admission gives a pod of this template no higher priority.
std::int32_t bound_on_priority(const PodSpec& spec, const Inventory& inventory);

/// What the API server does to a new pod: defaulting, LimitRange, PriorityClass, default tolerations, RuntimeClass,
/// label keys, validation and Pod Security. Quotas are in quota.hpp.
class Admission {
 public:
  explicit Admission(Inventory& inventory) : inventory_(inventory) {}

  /// For a Pod's manifest: the spec that would be stored. A pod that would be refused is a bad-input Error, except that
  /// Pod Security is left to pod_security_refusal().
  SharedSpec admit(const Pod& pod);
  /// For a pod that a controller makes, with its namespace set: the spec that would be stored, or the API server's
  /// message. It throws a bad-input Error only if the API server would refuse the workload's manifest itself.
  tl::expected<SharedSpec, std::string> try_admit(const Pod& pod);
  /// The pod may be admitted or not.
  std::optional<std::string> pod_security_refusal(const Pod& pod) const;
  /// They are read on first use. See policy_checks.hpp.
  const ValidatingPolicies& policies();

 private:
  struct Refusal {
    std::string field, message, hint;
  };

  tl::expected<SharedSpec, Refusal> admit_spec(const Pod& pod);
  tl::expected<SharedSpec, Refusal> admit_afresh(const Pod& pod);
  std::optional<Refusal> apply_priority(PodSpec& spec, bool is_stored);
  std::optional<Refusal> apply_runtime_class(PodSpec& spec, bool is_stored);
  const PodSpec* running_example(std::string PodSpec::* field, const std::string& name);

  struct Known {
    std::string ns;
    bool is_stored;
    SharedSpec written, admitted;
  };

  Inventory& inventory_;
  /// Replicas share a spec, so each is admitted once for a namespace. The key is a hash of the two.
  std::unordered_multimap<std::uint64_t, Known> known_;
  /// One for each pair of classes among the dumped pods. It is made on first use.
  std::optional<std::vector<SharedSpec>> examples_;
  std::shared_ptr<const ValidatingPolicies> policies_;
};

}  // namespace koord::kube
