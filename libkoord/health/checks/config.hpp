#pragma once

#include "health/checks/check.hpp"

namespace koord::health {

/// A check as the user set it up.
struct ConfiguredCheck {
  std::string name;
  const CheckKind* kind = nullptr;
  AnyCheck check;
  Thresholds thresholds;
  /// While it is critical, the taint and the device plugin keep new pods away.
  bool closes_node = false;
  /// --only names it, so it may not be skipped.
  bool is_required = false;
  /// It may have run out.
  std::optional<Silence> silence;
};

/// The checks that are on, in the order of the report. There is at least one.
using Config = std::vector<ConfiguredCheck>;

/// Decodes a config, which may be absent. `only` holds lists of names with commas. Unless it is empty, those checks run
/// whatever the config turns on or off. Throws a bad-input Error.
Config decode_config(const doc::Field& root, const std::vector<std::string>& only = {});

/// The same for a file. An empty path gives the defaults.
Config load_config(const std::string& path, const std::vector<std::string>& only = {});

}  // namespace koord::health
