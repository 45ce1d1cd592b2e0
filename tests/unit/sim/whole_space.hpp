#pragma once

#include "sim/tune/config_settings.hpp"

namespace koord::sim::tuning {

/// Every parameter of these plugins in the first profile, as the configuration has it.
inline SearchSpace whole_space(const Config& config, std::initializer_list<std::string> plugins) {
  SearchSpace space;
  for (const std::string& plugin : plugins) {
    const Scorer scorer = scorer_named(plugin);
    for (const auto kind : {Parameter::Kind::weight, Parameter::Kind::strategy, Parameter::Kind::resources}) {
      if (kind == Parameter::Kind::strategy && !has_strategy(scorer)) continue;
      if (kind == Parameter::Kind::resources && scorer == Scorer::preference) continue;
      space.parameters.push_back({kind, 0, plugin, scorer, {"nvidia.com/gpu", "cpu", "memory"}});
      space.start.push_back(setting_in(config, space.parameters.back()));
    }
  }
  return space;
}

}  // namespace koord::sim::tuning
