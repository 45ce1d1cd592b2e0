#pragma once

#include "base/duration.hpp"
#include "doc/field.hpp"
#include "health/model/filter.hpp"
#include "health/model/report.hpp"

namespace koord::health {

/// `overrides`: thresholds for some subjects.
struct Overrides {
  struct Entry {
    std::string pattern;
    Thresholds thresholds;
  };
  std::vector<Entry> entries;

  /// The first entry that matches, or null.
  const Entry* find(const std::string& subject) const;
  /// Its thresholds, or else `otherwise`.
  const Thresholds& of(const std::string& subject, const Thresholds& otherwise) const;
};

/// A check's entry in the config. The check takes from it the keys that it knows, and any other key is then an error.
/// A bad value throws a bad-input Error, which names its place and does not quote it.
class CheckOptions {
 public:
  /// `entry` is an object, or absent.
  CheckOptions(doc::Field entry, bool is_named, Unit unit, Thresholds defaults)
      : entry_(entry), is_named_(is_named), unit_(unit), thresholds_(defaults) {}

  /// Whether the config or --only names the check.
  bool is_named() const { return is_named_; }

  /// `warning` and `critical`.
  Thresholds take_thresholds();
  /// `overrides`. Take the thresholds first, as each entry starts from them.
  Overrides take_overrides();
  /// `include` and `exclude`.
  Filter take_filter();
  /// The same for mount points, which the kernel shows without the slash that a shell completes them with.
  Overrides take_mount_overrides();
  Filter take_mount_filter();
  /// One text, or a list of them. The line break that ends a YAML block is dropped.
  std::vector<std::string> take_texts(std::string_view key);
  std::optional<Duration> take_duration(std::string_view key);
  /// `key` must outlive this object.
  doc::Field take(std::string_view key);

  bool sets_thresholds() const { return entry_["warning"] || entry_["critical"]; }
  /// Those that the check took, or else its defaults.
  const Thresholds& thresholds() const { return thresholds_; }
  void refuse_other_keys() const { entry_.allow_only(taken_keys_); }

 private:
  doc::Field entry_;
  bool is_named_;
  Unit unit_;
  Thresholds thresholds_;
  std::vector<std::string_view> taken_keys_;
};

}  // namespace koord::health
