#include "sim/tune/proposals.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

namespace koord::sim::tuning {
namespace {

/// The API allows no more for a resource. For a plugin, it keeps Reservation's usual 5000 above all others together.
constexpr std::int64_t largest_weight = 100;
constexpr std::size_t most_shape_points = 6;

bool is_searched(const Parameter& parameter, const ScoredResource& resource) {
  return std::ranges::count(parameter.resource_names, resource.name) > 0;
}

Resources without_searched(const Parameter& parameter, Resources resources) {
  std::erase_if(resources, [&](const ScoredResource& resource) { return is_searched(parameter, resource); });
  return resources;
}

/// In order, with one point at each utilisation.
std::vector<ShapePoint> as_valid_shape(std::vector<ShapePoint> shape) {
  for (ShapePoint& point : shape) {
    point.utilization = std::clamp<std::int64_t>(point.utilization, 0, 100);
    point.score = std::clamp<std::int64_t>(point.score, 0, 10);
  }
  std::ranges::stable_sort(shape, {}, &ShapePoint::utilization);
  shape.erase(std::ranges::unique(shape, {}, &ShapePoint::utilization).begin(), shape.end());
  return shape;
}

/// More than all of the default plugins' preferences together.
constexpr std::int64_t leading_weight = 10;

/// A way of scoring, in terms that fit any cluster.
struct Recipe {
  enum class Fit { packs, as_it_is, packs_the_scarcest, spreads_all };
  enum class Balance { as_it_is, of_all, off };

  Fit fit;
  Balance balance;
  bool packs_gpus;
};

/// Every combination, with the plainest first.
std::vector<Recipe> recipes() {
  using Fit = Recipe::Fit;
  using Balance = Recipe::Balance;
  std::vector<Recipe> all;
  for (const bool packs_gpus : {true, false}) {
    for (const Balance balance : {Balance::as_it_is, Balance::of_all, Balance::off}) {
      for (const Fit fit : {Fit::packs, Fit::as_it_is, Fit::packs_the_scarcest, Fit::spreads_all})
        all.push_back({fit, balance, packs_gpus});
    }
  }
  return all;
}

Resources scarcest(const Parameter& parameter, const Setting& start, std::size_t count) {
  Resources resources = without_searched(parameter, std::get<Resources>(start));
  for (const std::string& name : parameter.resource_names | std::views::take(count)) resources.push_back({name});
  return resources;
}

Setting under_recipe(const Recipe& recipe, const Parameter& parameter, const Setting& start) {
  using enum Parameter::Kind;
  using enum Strategy::Type;
  using Fit = Recipe::Fit;
  const std::size_t all = parameter.resource_names.size();
  if (parameter.scorer == Scorer::fit && recipe.fit != Fit::as_it_is) {
    if (parameter.kind == weight) return std::max(leading_weight, std::get<std::int64_t>(start));
    if (parameter.kind == strategy) return Strategy{recipe.fit == Fit::spreads_all ? least_allocated : most_allocated};
    if (recipe.fit != Fit::packs) return scarcest(parameter, start, recipe.fit == Fit::spreads_all ? all : 1);
  }
  if (parameter.scorer == Scorer::balance && recipe.balance != Recipe::Balance::as_it_is) {
    if (parameter.kind == resources) return scarcest(parameter, start, all);
    return recipe.balance == Recipe::Balance::off ? 0 : std::max(leading_weight, std::get<std::int64_t>(start));
  }
  if (parameter.scorer == Scorer::devices && recipe.packs_gpus && parameter.kind == strategy)
    return Strategy{most_allocated};
  return start;
}

/// In the start's order, and then by name, so that equal lists compare equal.
void order_like(const Resources& start, Resources& resources) {
  std::ranges::sort(resources, {}, [&](const ScoredResource& resource) {
    return std::pair(std::ranges::find(start, resource.name, &ScoredResource::name) - start.begin(), resource.name);
  });
}

}  // namespace

std::int64_t Proposals::between(std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(below(most - least + 1));
}

/// Only the ratios between weights matter, so each step up is about as likely as the last.
std::int64_t Proposals::any_weight(std::int64_t most) {
  constexpr std::int64_t steps[] = {1, 2, 3, 5, 10, 20, 30, 50, 100};
  return steps[below(std::ranges::upper_bound(steps, most) - steps)];
}

std::int64_t Proposals::weight_near(std::int64_t weight) {
  constexpr std::int64_t percentages[] = {33, 50, 70, 85, 120, 150, 200, 300};
  const std::int64_t percentage = percentages[below(std::size(percentages))];
  const std::int64_t scaled = (weight * percentage + 50) / 100;
  const std::int64_t moved = percentage < 100 ? std::min(scaled, weight - 1) : std::max(scaled, weight + 1);
  return std::clamp<std::int64_t>(moved, 1, largest_weight);
}

/// It goes from a low score to a high one, or the other way, somewhere between empty and full.
std::vector<ShapePoint> Proposals::any_shape() {
  const std::int64_t from = between(0, one_in(2) ? 25 : 90);
  const std::int64_t to = from + between(1, one_in(2) ? 10 : 50);
  std::vector<ShapePoint> shape{{from, 0}, {to, between(5, 10)}};
  shape.push_back({100, between(3, 10)});
  if (one_in(5)) {
    for (ShapePoint& point : shape) point.score = 10 - point.score;
  }
  return as_valid_shape(std::move(shape));
}

std::vector<ShapePoint> Proposals::shape_near(const Strategy& strategy) {
  std::vector<ShapePoint> shape = strategy.shape;
  if (strategy.type == Strategy::Type::most_allocated) shape = {{0, 0}, {100, 10}};
  if (strategy.type == Strategy::Type::least_allocated) shape = {{0, 10}, {100, 0}};
  const std::size_t at = below(shape.size());
  const std::int64_t sign = one_in(2) ? 1 : -1;
  if (shape.size() < 3 || (shape.size() < most_shape_points && one_in(5))) {
    shape.push_back({between(1, 99), shape[at].score + sign * between(0, 3)});
  } else if (one_in(8)) {
    shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(at));
  } else if (one_in(2)) {
    shape[at].utilization += sign * between(1, 15);
  } else {
    shape[at].score += sign * between(1, 3);
  }
  return as_valid_shape(std::move(shape));
}

Strategy Proposals::any_strategy(const Parameter& parameter) {
  if (parameter.scorer == Scorer::fit && !one_in(3)) return {Strategy::Type::ratio, any_shape()};
  return {one_in(3) ? Strategy::Type::least_allocated : Strategy::Type::most_allocated};
}

Resources Proposals::any_resources(const Parameter& parameter, Resources resources) {
  resources = without_searched(parameter, std::move(resources));
  const std::size_t fewest = parameter.scorer == Scorer::balance ? 2 : 1;
  const bool takes_scarcest = one_in(2);
  for (std::size_t at = 0; at < parameter.resource_names.size(); ++at) {
    const bool is_taken = takes_scarcest ? at < fewest : one_in(2);
    if (!is_taken) continue;
    const bool has_weight = !takes_scarcest && parameter.scorer != Scorer::balance;
    resources.push_back({parameter.resource_names[at], has_weight ? any_weight(10) : 1,
                         parameter.scorer == Scorer::fit_plus && one_in(2)});
  }
  return resources;
}

Resources Proposals::resources_near(const Parameter& parameter, Resources resources) {
  const std::string& name = parameter.resource_names[below(parameter.resource_names.size())];
  const auto listed = std::ranges::find(resources, name, &ScoredResource::name);
  if (listed == resources.end()) {
    resources.push_back({name});
  } else if (parameter.scorer == Scorer::balance || one_in(3)) {
    resources.erase(listed);
  } else if (parameter.scorer == Scorer::fit_plus && one_in(2)) {
    listed->packs = !listed->packs;
  } else {
    listed->weight = weight_near(listed->weight);
  }
  return resources;
}

Setting Proposals::any_setting(std::size_t at) {
  const Parameter& parameter = space_.parameters[at];
  const Setting& start = space_.start[at];
  switch (parameter.kind) {
    case Parameter::Kind::weight: break;
    case Parameter::Kind::strategy: return any_strategy(parameter);
    case Parameter::Kind::resources: return any_resources(parameter, std::get<Resources>(start));
  }
  if (parameter.scorer == Scorer::preference) return one_in(3) ? Setting(any_weight(largest_weight)) : start;
  return one_in(8) ? 0 : any_weight(largest_weight);
}

Setting Proposals::setting_near(std::size_t at, const Setting& setting) {
  const Parameter& parameter = space_.parameters[at];
  if (one_in(10)) return space_.start[at];
  if (one_in(5)) return any_setting(at);
  switch (parameter.kind) {
    case Parameter::Kind::weight: return weight_near(std::get<std::int64_t>(setting));
    case Parameter::Kind::resources: return resources_near(parameter, std::get<Resources>(setting));
    case Parameter::Kind::strategy:
      if (parameter.scorer != Scorer::fit) break;
      return Strategy{Strategy::Type::ratio, shape_near(std::get<Strategy>(setting))};
  }
  return any_setting(at);
}

/// Takes back the changes that cannot have an effect, or that would leave a plugin with too few resources.
Settings Proposals::tidied(Settings settings) const {
  const std::vector<Parameter>& parameters = space_.parameters;
  const auto is_off = [&](const Parameter& parameter) {
    for (std::size_t at = 0; at < parameters.size(); ++at) {
      if (parameters[at].kind == Parameter::Kind::weight && parameters[at].is_of_same_plugin(parameter))
        return std::get<std::int64_t>(settings[at]) == 0;
    }
    return false;
  };
  for (const std::size_t at : space_.changes_in(settings)) {
    const Parameter& parameter = parameters[at];
    // DeviceShare's strategy also picks the card.
    if (parameter.kind != Parameter::Kind::weight && parameter.scorer != Scorer::devices && is_off(parameter)) {
      settings[at] = space_.start[at];
    } else if (auto* resources = std::get_if<Resources>(&settings[at])) {
      order_like(std::get<Resources>(space_.start[at]), *resources);
      const auto searched = std::ranges::count_if(*resources, std::bind_front(is_searched, std::cref(parameter)));
      if (searched < (parameter.scorer == Scorer::balance ? 2 : 1)) settings[at] = space_.start[at];
    }
  }
  return settings;
}

std::vector<Settings> Proposals::usual_remedies() const {
  std::vector<Settings> all;
  for (const Recipe& recipe : recipes()) {
    Settings settings;
    for (std::size_t at = 0; at < space_.start.size(); ++at) {
      settings.push_back(under_recipe(recipe, space_.parameters[at], space_.start[at]));
    }
    all.push_back(tidied(std::move(settings)));
  }
  return all;
}

Settings Proposals::at_random() {
  Settings settings;
  for (std::size_t at = 0; at < space_.start.size(); ++at) settings.push_back(any_setting(at));
  return tidied(std::move(settings));
}

Settings Proposals::near(Settings settings) {
  do {
    const std::size_t at = below(settings.size());
    settings[at] = setting_near(at, settings[at]);
  } while (!one_in(2));
  return tidied(std::move(settings));
}

Settings Proposals::mixture(Settings first, const Settings& second) {
  bool takes_second = false;
  for (std::size_t at = 0; at < first.size(); ++at) {
    if (at == 0 || !space_.parameters[at].is_of_same_plugin(space_.parameters[at - 1])) takes_second = one_in(2);
    if (takes_second) first[at] = second[at];
  }
  return tidied(std::move(first));
}

}  // namespace koord::sim::tuning
