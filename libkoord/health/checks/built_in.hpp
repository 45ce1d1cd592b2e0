#pragma once

#include <span>

#include "health/checks/check.hpp"

namespace koord::health {

/// In the order of the report.
std::span<const CheckKind* const> built_in_checks();

/// Runs one of the user's commands.
extern const CheckKind command_check;

}  // namespace koord::health
