#pragma once

#include "kube/admission/quota.hpp"
#include "kube/admission/validating_policies.hpp"

/// Holds the manifests and the new pods against the ValidatingAdmissionPolicies. Where the input or our CEL does not
/// suffice for a verdict, that is a gap.
namespace koord::kube {

/// The manifests, other than Pods, that a policy denies.
std::vector<RefusedObject> refused_by_policies(const ValidatingPolicies& policies, Inventory& inventory);

/// The API server's message, if a policy denies this admitted pod. `maker` is the workload that users know it by, and
/// null for a Pod's manifest. `written` is that manifest or the template, and may be absent if it was not kept.
std::optional<std::string> policy_refusal(const ValidatingPolicies& policies, const Pod& pod, const Workload* maker,
                                          const doc::Field& written, Inventory& inventory);

}  // namespace koord::kube
