#pragma once

#include "sim/framework/config.hpp"
#include "sim/tune/search_space.hpp"

/// Between a search's settings and a KubeSchedulerConfiguration.
namespace koord::sim::tuning {

Scorer scorer_named(std::string_view plugin);
/// Whether the plugin's args have a `scoringStrategy`.
inline bool has_strategy(Scorer scorer) {
  return scorer == Scorer::fit || scorer == Scorer::devices || scorer == Scorer::numa;
}
/// "MostAllocated"
std::string_view name_of(Strategy::Type type);

/// What the configuration gives the parameter, in writing or by default.
Setting setting_in(const Config& config, const Parameter& parameter);

/// The start's document with what `settings` change, and all else as it was written. `space` must be of that start.
doc::Document with_settings(const Config& start, const SearchSpace& space, const Settings& settings);

}  // namespace koord::sim::tuning
