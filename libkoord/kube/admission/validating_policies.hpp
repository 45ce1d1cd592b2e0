#pragma once

#include <functional>

#include "cel/policy_expression.hpp"
#include "kube/admission/request_filter.hpp"

namespace koord::kube {

/// The ValidatingAdmissionPolicies of the input, with their bindings.
/// Follows k8s.io/apiserver/pkg/admission/plugin/policy/validating.
class ValidatingPolicies {
 public:
  struct Verdict {
    /// The API server's message, or empty.
    std::string denial;
    /// Without a denial: why it cannot be told whether some policy denies the request, or empty.
    std::string doubt;
  };

  /// An expression that is not CEL is bad input. The inventory's policies must outlive it.
  explicit ValidatingPolicies(const Inventory& inventory);

  bool empty() const { return bound_.empty(); }
  /// `variables` is called only if a policy matches. See policy_variables.hpp.
  Verdict judge(const AdmissionRequest& request, const std::function<cel::Variables()>& variables) const;

 private:
  struct Validation {
    doc::Field written;
    cel::PolicyExpression expression;
    std::optional<cel::PolicyExpression> message;
  };
  struct BoundPolicy {
    const Meta *policy, *binding;
    RequestFilter constraints, resources;
    std::vector<cel::PolicyExpression> conditions;
    std::vector<std::pair<std::string, cel::PolicyExpression>> variables;
    std::vector<Validation> validations;
    bool fails_closed;
    /// Otherwise the binding only warns or audits, and yet it denies if its parameters are missing.
    bool denies;

    std::string_view parameter_kind() const { return policy->document.root()["spec"]["paramKind"]["kind"].string(""); }
  };

  static Verdict validate(const BoundPolicy& bound, cel::Variables variables, bool may_quote_the_object);
  /// The values that `params` has, one for each run of the policy. None means that the parameters are not found.
  std::vector<cel::Value> parameters_of(const BoundPolicy& bound, std::string_view ns) const;

  const Inventory& inventory_;
  std::vector<BoundPolicy> bound_;
};

}  // namespace koord::kube
