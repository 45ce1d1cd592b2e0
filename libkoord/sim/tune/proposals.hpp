#pragma once

#include <random>

#include "sim/tune/search_space.hpp"

namespace koord::sim::tuning {

/// Makes settings to try. All that it makes is valid for the real scheduler, and the same seed gives the same series.
class Proposals {
 public:
  /// The space must outlive it.
  Proposals(const SearchSpace& space, std::uint64_t seed) : space_(space), random_(seed) {}

  /// What an operator would try first: packing, spreading and balancing, by the scarcest resources.
  std::vector<Settings> usual_remedies() const;
  /// Anywhere in the space.
  Settings at_random();
  /// With a few small changes.
  Settings near(Settings settings);
  /// Each plugin has the settings of one of the two.
  Settings mixture(Settings first, const Settings& second);

  /// From 0 to `count` - 1.
  std::size_t below(std::size_t count) { return random_() % count; }

 private:
  bool one_in(std::size_t count) { return below(count) == 0; }
  std::int64_t between(std::int64_t least, std::int64_t most);
  std::int64_t any_weight(std::int64_t most);
  std::int64_t weight_near(std::int64_t weight);
  std::vector<ShapePoint> any_shape();
  std::vector<ShapePoint> shape_near(const Strategy& strategy);
  Strategy any_strategy(const Parameter& parameter);
  Resources any_resources(const Parameter& parameter, Resources resources);
  Resources resources_near(const Parameter& parameter, Resources resources);
  Setting any_setting(std::size_t at);
  Setting setting_near(std::size_t at, const Setting& setting);
  Settings tidied(Settings settings) const;

  const SearchSpace& space_;
  /// The standard fixes this engine's numbers, but not those of its distributions.
  std::mt19937_64 random_;
};

}  // namespace koord::sim::tuning
