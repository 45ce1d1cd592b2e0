#pragma once

#include <optional>
#include <string>

#include "kube/api/pod_spec.hpp"
#include "kube/api/policy.hpp"
#include "kube/api/security_settings.hpp"
#include "kube/release/release.hpp"

namespace koord::kube {

/// The message with which Pod Security admission refuses a new pod, by the labels of its namespace. `spec` has its
/// defaults. The cluster is taken to have no default level and no exemptions, which only the API server's own
/// configuration would show.
std::optional<std::string> pod_security_violation(const Namespace& ns, const PodSpec& spec,
                                                  const SecuritySettings& settings, const Release& release);

}  // namespace koord::kube
