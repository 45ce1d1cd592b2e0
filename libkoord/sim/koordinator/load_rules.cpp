// Follows Koordinator's pkg/scheduler/plugins/loadaware/helper.go and estimator/default_estimator.go.
#include "sim/koordinator/load_rules.hpp"

#include <cmath>

#include "koordinator/classes.hpp"
#include "koordinator/keys.hpp"
#include "kube/api/requests.hpp"
#include "sim/framework/plugin.hpp"

namespace koord::sim {
namespace {

using koordinator::decode_aggregation;
using koordinator::decode_percentages;
using koordinator::PriorityClass;

/// The resources in which pods of a priority class ask for cpu and for memory.
std::array<std::string_view, 2> resource_names_of(PriorityClass priority_class) {
  namespace names = koordinator::resource;
  if (priority_class == PriorityClass::mid) return {names::mid_cpu, names::mid_memory};
  if (priority_class == PriorityClass::batch) return {names::batch_cpu, names::batch_memory};
  return load_names;
}

std::optional<Place> find_unmodelled(const doc::Field& args) {
  for (const doc::Field& map : {args["usageThresholds"], args["prodUsageThresholds"], args["resourceWeights"],
                                args["aggregated"]["usageThresholds"], args["estimatedScalingFactors"]}) {
    for (const doc::Field entry : map.members()) {
      if (std::ranges::count(load_names, entry.key()) == 0) return entry.place();
    }
  }
  if (!args["supportedResources"].items().empty()) return args["supportedResources"].place();
  if (args["estimatedSecondsAfterInitialized"].integer(0) > 0) return args["estimatedSecondsAfterInitialized"].place();
  return std::nullopt;
}

}  // namespace

LoadRules LoadRules::decode(const doc::Field& args) {
  allow_args(args, {"filterExpiredNodeMetrics", "nodeMetricExpirationSeconds", "enableScheduleWhenNodeMetricsExpired",
                    "resourceWeights", "dominantResourceWeight", "usageThresholds", "prodUsageThresholds",
                    "prodUsageIncludeSys", "scoreAccordingProdUsage", "estimator", "estimatedScalingFactors",
                    "estimatedSecondsAfterPodScheduled", "estimatedSecondsAfterInitialized", "allowCustomizeEstimation",
                    "aggregated", "supportedResources"});
  const doc::Field aggregated = args["aggregated"];
  aggregated.allow_only({"usageThresholds", "usageAggregationType", "usageAggregatedDuration", "scoreAggregationType",
                         "scoreAggregatedDuration"});
  args["estimator"].choice({"defaultEstimator"}, 0);
  LoadRules rules;
  rules.thresholds.override_with(args, "aggregated");
  rules.dominant_weight = args["dominantResourceWeight"].integer_in(0, 100, 0);
  if (!args["resourceWeights"].members().empty() || rules.dominant_weight > 0) {
    rules.weights = decode_percentages(args["resourceWeights"]);
  }
  rules.factors = decode_percentages(args["estimatedScalingFactors"], rules.factors);
  rules.scored_aggregation =
      decode_aggregation(aggregated["scoreAggregationType"], aggregated["scoreAggregatedDuration"]);
  rules.scores_prod_usage = args["scoreAccordingProdUsage"].boolean(false);
  rules.prod_includes_system = args["prodUsageIncludeSys"].boolean(false);
  rules.filters_expired = args["filterExpiredNodeMetrics"].boolean(true);
  rules.allows_expired = args["enableScheduleWhenNodeMetricsExpired"].boolean(false);
  rules.pods_may_customise = args["allowCustomizeEstimation"].boolean(false);
  rules.expiry = args["nodeMetricExpirationSeconds"].integer_in(1, INT64_MAX, rules.expiry);
  rules.estimated_after_scheduling = args["estimatedSecondsAfterPodScheduled"].integer_in(0, INT32_MAX, 0);
  rules.unmodelled = find_unmodelled(args);
  return rules;
}

Load LoadRules::estimate(const PodClass& pod_class) const {
  const PriorityClass priority_class = koordinator::priority_class_of(pod_class.meta->labels, *pod_class.spec);
  if (priority_class == PriorityClass::free) return {};
  constexpr Load when_unstated = {250, 200 << 20};

  const kube::ResourceList requests = kube::pod_requests(*pod_class.spec), limits = kube::pod_limits(*pod_class.spec);
  Load load{};
  for (std::size_t at = 0; at < load.size(); ++at) {
    const std::string_view name = resource_names_of(priority_class)[at];
    const std::int64_t stated = kube::scheduler_units(name, std::max(requests[name], limits[name]));
    load[at] = static_cast<__int128>(std::round(static_cast<double>(stated) * static_cast<double>(factors[at]) / 100));
    if (stated == 0 && priority_class != PriorityClass::mid) load[at] = when_unstated[at];
  }
  return load;
}

}  // namespace koord::sim
