#include "sim/tune/survey.hpp"

#include "base/text.hpp"
#include "koordinator/keys.hpp"
#include "sim/tune/config_settings.hpp"

namespace koord::sim::tuning {
namespace {

bool tells_nodes_apart(const AttemptRecord::PluginScores& scores, std::size_t nodes) {
  for (std::size_t at = 1; at < nodes; ++at) {
    if (scores.normalized[at] != scores.normalized[0]) return true;
  }
  return false;
}

bool names_a_gpu(std::string_view resource) {
  return resource.starts_with(koordinator::resource::gpu) ||
         std::ranges::count(koordinator::resource::whole_gpus, resource) > 0;
}

/// Adds a plugin's parameters, with the values that the start gives them.
void add_parameters(SearchSpace& space, const Config& start, const Parameter& plugin) {
  using enum Parameter::Kind;
  const auto add = [&](Parameter::Kind kind) {
    Parameter& parameter = space.parameters.emplace_back(plugin);
    parameter.kind = kind;
    space.start.push_back(setting_in(start, parameter));
  };
  add(weight);
  if (has_strategy(plugin.scorer)) add(strategy);
  // With fewer, there is nothing to choose.
  if (plugin.resource_names.size() >= (plugin.scorer == Scorer::fit_plus ? 1 : 2)) add(resources);
}

}  // namespace

void Survey::count_requests(const Catalog& catalog) {
  for (const PodClass& pod_class : catalog.classes()) {
    scheduler_names_.insert(pod_class.spec->scheduler_name);
    for (const auto [id, amount] : pod_class.wants) {
      if (id == resource::pods) continue;
      totals_[catalog.allocatable(id).name].requested +=
          static_cast<double>(amount) * static_cast<double>(pod_class.pods.size());
    }
  }
  for (ResourceId id = 0; id < catalog.resource_count(); ++id) {
    if (id == resource::non_zero_cpu || id == resource::non_zero_memory) continue;
    const Allocatable& column = catalog.allocatable(id);
    for (const double amount : column.real) totals_[column.name].allocatable += amount;
  }
}

RunOptions Survey::watch(const Catalog& catalog, RunOptions options) {
  // Recording is slow, so each class has only its first few pods recorded, and many classes only a sample.
  constexpr std::size_t most_classes = 500, pods_of_a_class = 4;
  const std::size_t step = 1 + catalog.classes().size() / most_classes;
  const auto recorded = std::make_shared<std::vector<std::size_t>>(catalog.classes().size());
  options.explains = [&catalog, recorded, step](PodId pod) {
    return catalog.class_id(pod) % step == 0 && (*recorded)[catalog.class_id(pod)] < pods_of_a_class;
  };
  options.on_recorded = [this, &catalog, recorded](const Outcome& outcome) {
    ++(*recorded)[catalog.class_id(outcome.pod)];
    for (const auto& attempt : outcome.attempts) {
      for (const AttemptRecord::PluginScores& scores : attempt->scores) {
        if (!tells_nodes_apart(scores, attempt->scored.size())) continue;
        deciding_.emplace(catalog.class_of(outcome.pod).spec->scheduler_name, scores.plugin);
      }
    }
  };
  return options;
}

std::vector<std::string> Survey::resources() const {
  std::vector<std::string> names;
  for (const auto& [name, totals] : totals_) {
    if (totals.requested > 0 && totals.allocatable > 0) names.push_back(name);
  }
  std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) {
    return totals_.at(name).requested / totals_.at(name).allocatable;
  });
  return names;
}

SearchSpace Survey::space_of(const Config& start, std::span<const std::string> resources,
                             const std::set<std::string, std::less<>>& kept) const {
  const bool has_gpu_pods = std::ranges::any_of(
      totals_, [](const auto& entry) { return entry.second.requested > 0 && names_a_gpu(entry.first); });
  SearchSpace space;
  for (std::size_t at = 0; at < start.profiles.size(); ++at) {
    const Profile& profile = start.profiles[at];
    if (!scheduler_names_.contains(profile.scheduler_name)) continue;
    // Every scheduler has these two, even where the profile has turned them off.
    std::vector<std::string> plugins{"NodeResourcesFit", "NodeResourcesBalancedAllocation"};
    for (const ConfiguredPlugin& plugin : profile.plugins) {
      if (std::ranges::count(plugins, plugin.kind.name) == 0) plugins.push_back(plugin.kind.name);
    }
    for (const std::string& name : plugins) {
      Parameter plugin{Parameter::Kind::weight, at, name, scorer_named(name)};
      // The weights of these two are what makes reservations and gangs work.
      if (kept.contains(name) || is_one_of(name, {"Reservation", "Coscheduling"})) continue;
      if (plugin.scorer == Scorer::preference) {
        if (!deciding_.contains({profile.scheduler_name, name})) continue;
      } else if (plugin.scorer == Scorer::devices) {
        if (!has_gpu_pods) continue;
        // A pod that names neither of these asks for the same share of each part of a card.
        using namespace koordinator::resource;
        const auto is_a_part = [](std::string_view resource) { return is_one_of(resource, {gpu_core, gpu_memory}); };
        if (std::ranges::any_of(resources, is_a_part)) {
          plugin.resource_names = {std::string(gpu_memory_ratio), std::string(gpu_core), std::string(gpu_memory)};
        }
      } else {
        plugin.resource_names.assign(resources.begin(), resources.end());
      }
      add_parameters(space, start, plugin);
    }
  }
  return space;
}

}  // namespace koord::sim::tuning
