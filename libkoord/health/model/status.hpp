#pragma once

#include <string_view>
#include <tuple>

namespace koord::health {

enum class Status { skipped, ok, warning, unknown, critical };

/// From best to worst.
constexpr Status all_statuses[] = {Status::skipped, Status::ok, Status::warning, Status::unknown, Status::critical};

std::string_view status_name(Status status);

/// Higher is worse. `unknown` lies between `warning` and `critical`, as what could not be read may hide anything short
/// of a known critical fault.
int severity(Status status);

inline Status worse_of(Status a, Status b) { return severity(a) >= severity(b) ? a : b; }
inline Status better_of(Status a, Status b) { return severity(a) <= severity(b) ? a : b; }
/// The order of a headline: higher comes first. Among critical checks, those that close the node lead, and those of
/// load come last.
inline std::tuple<int, bool, bool> urgency(Status status, bool closes_node, bool measures_load) {
  const bool is_critical = status == Status::critical;
  return {severity(status), is_critical && closes_node, is_critical && !measures_load};
}
inline bool is_problem(Status status) { return severity(status) > severity(Status::ok); }

}  // namespace koord::health
