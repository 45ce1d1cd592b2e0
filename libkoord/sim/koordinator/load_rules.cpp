#include "sim/koordinator/load_rules.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kube/api/requests.hpp"
#include "sim/framework/plugin.hpp"
#include "sim/koordinator/priority_band.hpp"
#include "sim/koordinator/unmodelled.hpp"

namespace koord::sim {
namespace {

Load decode_percentages(const doc::Field& map, Load absent = {}) {
  for (std::size_t at = 0; at < absent.size(); ++at) {
    if (const doc::Field value = map[load_names[at]]) absent[at] = value.integer_in(0, 100);
  }
  return absent;
}

Aggregation decode_aggregation(const doc::Field& type, const doc::Field& window) {
  const std::optional<Duration> length = parse_duration(window.string("0"));
  if (!length) window.fail("is not a duration such as 5m");
  return {type.text(), *length};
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

void Thresholds::override_with(const doc::Field& field, std::string_view aggregated_key) {
  if (!field["usageThresholds"].members().empty()) node = decode_percentages(field["usageThresholds"]);
  if (!field["prodUsageThresholds"].members().empty()) prod = decode_percentages(field["prodUsageThresholds"]);
  const doc::Field block = field[aggregated_key];
  if (block["usageThresholds"].members().empty() || block["usageAggregationType"].string("").empty()) return;
  aggregation = decode_aggregation(block["usageAggregationType"], block["usageAggregatedDuration"]);
  aggregated = decode_percentages(block["usageThresholds"]);
}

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
  if (pods_may_customise) {
    for (const std::string_view part :
         {"scaling-factors", "seconds-after-pod-scheduled", "seconds-after-initialized"}) {
      refuse_annotation(*pod_class.meta, fmt::format("scheduling.koordinator.sh/load-estimated-{}", part),
                        "a pod's own estimate of its load");
    }
  }
  const Band band = band_of(pod_class);
  if (band == Band::free) return {};
  constexpr Load when_unstated = {250, 200 << 20};
  const std::string prefix = band == Band::prod  ? ""
                             : band == Band::mid ? "kubernetes.io/mid-"
                                                 : "kubernetes.io/batch-";
  const kube::ResourceList requests = kube::pod_requests(*pod_class.spec), limits = kube::pod_limits(*pod_class.spec);
  Load load{};
  for (std::size_t at = 0; at < load.size(); ++at) {
    const std::string name = prefix + std::string(load_names[at]);
    const std::int64_t stated = kube::scheduler_units(name, std::max(requests[name], limits[name]));
    load[at] = static_cast<__int128>(std::round(static_cast<double>(stated) * static_cast<double>(factors[at]) / 100));
    if (stated == 0 && band != Band::mid) load[at] = when_unstated[at];
  }
  return load;
}

}  // namespace koord::sim
