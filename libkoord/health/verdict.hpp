#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace koord::health {

/// From best to worst. What could not be read may hide anything short of a known critical fault.
enum class Status { skipped, ok, warning, unknown, critical };
constexpr Status all_statuses[] = {Status::skipped, Status::ok, Status::warning, Status::unknown, Status::critical};
std::string_view status_name(Status status);

enum class Unit { count, percent, milliseconds, number };
/// "%", "ms" or nothing.
std::string_view unit_symbol(Unit unit);
/// At most two decimals, and no exponent.
std::string number_text(double value);
std::string value_text(double value, Unit unit);

struct Limits {
  std::optional<double> warning, critical;
  bool low_is_bad = false;

  /// A value must pass a limit, not just reach it.
  Status judge(double value) const;
};

/// What a check found out about one thing.
struct Reading {
  std::string subject;  // a mount, a device, a user; empty for the node as a whole
  Status status = Status::ok;
  std::optional<double> value;
  std::string text;
  Limits limits;  // that the value was judged by
};
using Readings = std::vector<Reading>;

struct Result {
  std::string name;
  Unit unit = Unit::count;
  bool closes_node = false;  // see Settings
  Readings readings;         // worst first, and never empty

  Status status() const { return readings.front().status; }
  /// The worst reading that has a value, if any has.
  const Reading* measured() const;
  /// One line that names the first few culprits, or else the subject nearest to its limit.
  std::string message() const;
};

/// Sorts worst first.
void rank(Readings& readings);

struct Report {
  std::int64_t time = 0;  // seconds since 1970
  std::vector<Result> results;

  /// `skipped` if no check applied.
  Status status() const;
  /// The results that are worse than `ok`, worst first.
  std::vector<const Result*> problems() const;
  /// "1 critical, 17 ok, 4 skipped"
  std::string tally() const;
};

}  // namespace koord::health
