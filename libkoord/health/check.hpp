#pragma once

#include <span>

#include "base/duration.hpp"
#include "health/state.hpp"

namespace koord::health {

class Sweep;
struct Settings;

/// A kind of check. Each is defined by its file in checks/, and listed in check.cpp.
struct Check {
  enum class Role {
    fault,   // a fault or near-exhaustion
    advice,  // load, or something that keeping pods away would not help
  };

  std::string_view name;
  std::string_view summary;
  Role role = Role::fault;
  Unit unit = Unit::percent;
  Limits limits;
  std::string_view keys;  // what its entry in the config may hold besides `enabled`, separated by spaces
  bool waits = false;     // for an answer, so it gets a thread of its own
  /// For a check of rates: reads its counters, for Sweep::measure().
  Counters (*sample)(Sweep&, const Settings&) = nullptr;
  /// Gives at least one reading. An Error that it throws makes the check `unknown`.
  Readings (*run)(Sweep&, const Settings&) = nullptr;
};

constexpr std::string_view limit_keys = "warning critical";
constexpr std::string_view limit_and_filter_keys = "warning critical include exclude";
constexpr std::string_view per_subject_keys = "warning critical include exclude overrides";

/// In the order of the report.
std::span<const Check* const> built_in_checks();
/// Runs one of the user's commands.
extern const Check command_check;

/// A check as the user set it up.
struct Settings {
  struct Override {
    std::string pattern;
    Limits limits;
  };

  explicit Settings(const Check& kind) : check(&kind), name(kind.name), limits(kind.limits) {}

  /// Whether `include` and `exclude` let a subject in. With no `include`, the check's own choice stands.
  bool selects(const std::string& subject, bool by_default = true) const;
  /// A reading judged by the subject's limits.
  Reading judge(std::string subject, double value, std::string text) const;
  /// Whether the device plugin and the taint follow this check.
  bool closes_node() const { return named || check->role == Check::Role::fault; }

  const Check* check;
  std::string name;
  bool named = false;  // in the config or in --only
  Limits limits;
  bool limits_given = false;                  // by the config
  std::vector<std::string> include, exclude;  // shell patterns
  std::vector<Override> overrides;            // the first that matches wins
  std::vector<std::string> ignore, warning_texts, critical_texts;
  Duration lookback = std::chrono::minutes(5);
  std::string url;
  std::vector<std::string> command;
  std::optional<Duration> timeout;
};

/// A shell pattern, in which `*` also matches slashes.
bool matches(const char* pattern, const std::string& subject);

inline Readings skipped(std::string reason) { return {{.status = Status::skipped, .text = std::move(reason)}}; }
inline Readings unknown(std::string reason) { return {{.status = Status::unknown, .text = std::move(reason)}}; }
inline double percent(double part, double whole) { return 100 * part / whole; }

}  // namespace koord::health
