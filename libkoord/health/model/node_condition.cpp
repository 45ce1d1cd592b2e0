#include "health/model/node_condition.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::health {
namespace {

/// The inverse of NodeCondition::message().
void set_message(NodeCondition& condition, std::string_view message) {
  constexpr std::string_view separator = ": ";
  const std::size_t at = message.find(separator);
  condition.summary = message.substr(0, at);
  if (at != std::string_view::npos) condition.details = message.substr(at + separator.size());
}

Status status_in_condition(const doc::Field& condition) {
  const std::string_view api_status = condition["status"].string("");
  if (api_status == "True") return Status::critical;
  if (api_status != "False") return Status::unknown;
  const bool warns = condition["reason"].string("") == NodeCondition{.status = Status::warning}.reason();
  return warns ? Status::warning : Status::ok;
}

}  // namespace

NodeCondition NodeCondition::of(const SettledVerdict& verdict, std::int64_t now) {
  std::vector<std::string> names;
  std::vector<std::string> findings;
  for (const SettledVerdict::Problem& problem : verdict.problems) {
    names.push_back(
        fmt::format("{} {}{}", problem.check, status_name(problem.status), problem.silence ? " (silenced)" : ""));
    findings.push_back(printable(with_silence(problem.message, problem.silence)));
  }
  const std::string whole = names.empty() ? "all checks pass" : join(names, ", ") + ": " + join(findings, "; ");
  NodeCondition condition{.status = verdict.status(), .last_heartbeat = now, .last_transition = now};
  set_message(condition, shortened(whole, longest_event_message));
  return condition;
}

std::optional<NodeCondition> NodeCondition::find_in(const doc::Field& node) {
  for (const doc::Field condition : node["status"]["conditions"].items()) {
    if (condition["type"].string("") != condition_type) continue;
    const auto time = [&](const char* key) { return condition[key] ? condition[key].timestamp() : 0; };
    NodeCondition found{.status = status_in_condition(condition),
                        .last_heartbeat = time("lastHeartbeatTime"),
                        .last_transition = time("lastTransitionTime")};
    set_message(found, condition["message"].string(""));
    return found;
  }
  return std::nullopt;
}

std::string_view NodeCondition::api_status() const {
  if (status == Status::critical) return "True";
  return status == Status::unknown ? "Unknown" : "False";
}

std::string_view NodeCondition::reason() const {
  switch (status) {
    case Status::skipped:
    case Status::ok: return "HealthOK";
    case Status::warning: return "HealthWarning";
    case Status::unknown: return "HealthUnknown";
    case Status::critical: return "HealthCritical";
  }
  return {};
}

bool has_health_taint(const doc::Field& node) {
  for (const doc::Field taint : node["spec"]["taints"].items()) {
    if (taint["key"].string("") == taint_key) return true;
  }
  return false;
}

}  // namespace koord::health
