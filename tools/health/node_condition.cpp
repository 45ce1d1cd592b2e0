#include "health/node_condition.hpp"

#include "base/text.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {

NodeCondition NodeCondition::of(const SettledVerdict& verdict, std::int64_t now) {
  constexpr std::size_t longest_event_message = 1024;
  std::vector<std::string> names, details;
  for (const SettledVerdict::Problem& problem : verdict.problems) {
    names.push_back(fmt::format("{} {}", problem.check, status_name(problem.status)));
    details.push_back(printable(problem.message));
  }
  const std::string message = names.empty() ? "all checks pass" : join(names, ", ") + ": " + join(details, "; ");
  return {verdict.status(), shortened(message, longest_event_message), now, now};
}

std::optional<NodeCondition> NodeCondition::find_in(const doc::Field& node) {
  for (const doc::Field condition : node["status"]["conditions"].items()) {
    if (condition["type"].string("") != condition_type) continue;
    const auto time = [&](const char* key) { return condition[key] ? condition[key].timestamp() : 0; };
    NodeCondition found{Status::unknown, condition["message"].text(), time("lastHeartbeatTime"),
                        time("lastTransitionTime")};
    const std::string_view truth = condition["status"].string("");
    const bool warns = condition["reason"].string("") == NodeCondition{Status::warning}.reason();
    if (truth == "True") found.status = Status::critical;
    if (truth == "False") found.status = warns ? Status::warning : Status::ok;
    return found;
  }
  return std::nullopt;
}

std::string_view NodeCondition::truth() const {
  return status == Status::critical ? "True" : status == Status::unknown ? "Unknown" : "False";
}

std::string_view NodeCondition::reason() const {
  constexpr std::string_view reasons[] = {"HealthOK", "HealthOK", "HealthWarning", "HealthUnknown", "HealthCritical"};
  return reasons[static_cast<int>(status)];
}

bool has_health_taint(const doc::Field& node) {
  for (const doc::Field taint : node["spec"]["taints"].items()) {
    if (taint["key"].string("") == taint_key) return true;
  }
  return false;
}

}  // namespace koord::health
