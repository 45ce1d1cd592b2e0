#pragma once

#include "doc/field.hpp"
#include "health/check.hpp"

namespace koord::health {

/// The checks to run, in the order of the report.
using Config = std::vector<Settings>;

/// Decodes a config, which may be absent. `only`, unless empty, names the checks to run whatever the config turns on
/// or off. Throws a bad-input Error.
Config decode_config(const doc::Field& root, const std::vector<std::string>& only = {});

}  // namespace koord::health
