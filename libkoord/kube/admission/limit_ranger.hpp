#pragma once

#include <optional>
#include <string>

#include "kube/api/inventory.hpp"

/// The LimitRanger admission plugin. The messages are the API server's.
namespace koord::kube {

/// Gives containers the requests and limits that they lack.
void apply_limit_defaults(const LimitRange& range, PodSpec& spec);

struct LimitViolation {
  std::string field;  // the first one at fault
  std::string message;
};

/// Takes the spec with all its defaults.
std::optional<LimitViolation> limit_violation(const LimitRange& range, const PodSpec& spec);

/// Why a LimitRange of its namespace refuses a new claim.
std::optional<std::string> claim_limit_refusal(const VolumeClaim& claim, const Inventory& inventory);

}  // namespace koord::kube
