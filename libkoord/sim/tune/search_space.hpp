#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

/// What a search may change in a scheduler configuration, as plain values.
namespace koord::sim::tuning {

struct ShapePoint {
  /// In percent, and out of 10.
  std::int64_t utilization, score;

  auto operator<=>(const ShapePoint&) const = default;
};

/// A `scoringStrategy` without its resources.
struct Strategy {
  enum class Type { least_allocated, most_allocated, ratio };

  Type type = Type::least_allocated;
  /// Only for `ratio`.
  std::vector<ShapePoint> shape;

  auto operator<=>(const Strategy&) const = default;
};

struct ScoredResource {
  std::string name;
  std::int64_t weight = 1;
  /// NodeResourcesFitPlus has MostAllocated or LeastAllocated for each resource.
  bool packs = false;

  auto operator<=>(const ScoredResource&) const = default;
};
using Resources = std::vector<ScoredResource>;

/// What a plugin scores by. It decides which args the plugin has.
enum class Scorer {
  preference,  // anything but how full a node is: only its weight is searched, and it stays on
  fit,         // NodeResourcesFit
  balance,     // NodeResourcesBalancedAllocation
  devices,     // DeviceShare
  numa,        // NodeNUMAResource
  fit_plus,    // NodeResourcesFitPlus
};

/// One setting that the search may change. A report counts each as one change.
struct Parameter {
  enum class Kind {
    weight,     // a number; 0 takes the plugin out of Score
    strategy,   // a Strategy
    resources,  // Resources
  };

  Kind kind;
  /// A position in Config::profiles.
  std::size_t profile = 0;
  std::string plugin;
  Scorer scorer = Scorer::preference;
  /// The resources that may be added, dropped or weighed, the scarcest first. Others in the start's list stay there.
  std::vector<std::string> resource_names;

  bool is_of_same_plugin(const Parameter& other) const { return profile == other.profile && plugin == other.plugin; }
};

using Setting = std::variant<std::int64_t, Strategy, Resources>;
/// A value for each of SearchSpace::parameters, in their order.
using Settings = std::vector<Setting>;

struct SearchSpace {
  /// Those of one plugin are neighbours, and its weight is the first of them.
  std::vector<Parameter> parameters;
  Settings start;

  /// The positions at which `settings` differ from the start.
  std::vector<std::size_t> changes_in(const Settings& settings) const {
    std::vector<std::size_t> changes;
    for (std::size_t at = 0; at < start.size(); ++at) {
      if (settings[at] != start[at]) changes.push_back(at);
    }
    return changes;
  }
};

}  // namespace koord::sim::tuning
