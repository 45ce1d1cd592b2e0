#include "koordinator/node_metric.hpp"

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"

namespace koord::koordinator {
namespace {

Duration decode_window(const doc::Field& window) {
  const std::optional<Duration> length = parse_duration(window.string("0"));
  if (!length) window.fail("is not a duration such as 5m");
  return *length;
}

Load decode_usage(const doc::Field& usage) {
  Load load{};
  for (std::size_t at = 0; at < load.size(); ++at)
    load[at] = decode_amount(usage["resources"], load_names[at]).value_or(0);
  return load;
}

std::map<Aggregation, Load> decode_aggregated(const doc::Field& list) {
  std::map<Aggregation, Load> loads;
  for (const doc::Field entry : list.items()) {
    const Duration window = decode_window(entry["duration"]);
    for (const doc::Field usage : entry["usage"].members()) {
      if (!usage["resources"].members().empty()) loads[{std::string(usage.key()), window}] = decode_usage(usage);
    }
  }
  // Each type's windows come shortest first, so the longest is what stays under the window 0.
  for (const auto& [aggregation, load] : std::map(loads)) loads[{aggregation.type}] = load;
  return loads;
}

}  // namespace

Load decode_percentages(const doc::Field& map, Load defaults) {
  for (std::size_t at = 0; at < defaults.size(); ++at) {
    if (const doc::Field value = map[load_names[at]]) defaults[at] = value.integer_in(0, 100);
  }
  return defaults;
}

Aggregation decode_aggregation(const doc::Field& type, const doc::Field& window) {
  return {type.text(), decode_window(window)};
}

void UsageThresholds::override_with(const doc::Field& field, std::string_view aggregated_key) {
  if (!field_of(field, "usageThresholds").members().empty())
    node = decode_percentages(field_of(field, "usageThresholds"));
  if (!field_of(field, "prodUsageThresholds").members().empty())
    prod = decode_percentages(field_of(field, "prodUsageThresholds"));
  const doc::Field block = field_of(field, aggregated_key);
  if (field_of(block, "usageThresholds").members().empty() ||
      field_of(block, "usageAggregationType").string("").empty())
    return;
  aggregation = decode_aggregation(field_of(block, "usageAggregationType"), field_of(block, "usageAggregatedDuration"));
  aggregated = decode_percentages(field_of(block, "usageThresholds"));
}

void UsageThresholds::override_with_annotation(const kube::Meta& node_meta) {
  constexpr std::string_view key = annotation::usage_thresholds;
  read_json(
      node_meta.annotations[key], [&] { return annotation_place(node_meta, "Node", key); },
      [&](const doc::Field& root) { override_with(root, "aggregatedUsage"); });
}

NodeMetric NodeMetric::decode(const doc::Field& object) {
  const doc::Field status = object["status"], measured = status["nodeMetric"];
  NodeMetric metric{
      .report_interval = object["spec"]["metricCollectPolicy"]["reportIntervalSeconds"].integer_in(0, INT32_MAX, 60),
      .system = decode_usage(measured["systemUsage"]),
      .aggregated = decode_aggregated(measured["aggregatedNodeUsages"])};
  if (status["updateTime"]) metric.updated = status["updateTime"].timestamp();
  if (measured) metric.usage = decode_usage(measured["nodeUsage"]);
  metric.has_whole_usage = measured["nodeUsage"]["resources"]["cpu"] && measured["nodeUsage"]["resources"]["memory"];
  for (const doc::Field entry : status["podsMetric"].items()) {
    if (entry["podUsage"]["resources"].members().empty()) continue;
    const std::optional<PriorityClass> of_pod = parse_priority_class(entry["priority"].string(""));
    const PodUsage usage{decode_usage(entry["podUsage"]), of_pod == PriorityClass::prod};
    metric.reported_pods.push_back({entry["namespace"].text(), entry["name"].text(), usage, of_pod});
  }
  for (const doc::Field entry : status["hostApplicationMetric"].items()) {
    const std::optional<PriorityClass> of_process = parse_priority_class(entry["priority"].string(""));
    const Load load = decode_usage(entry["usage"]);
    for (std::size_t at = 0; at < load.size(); ++at) {
      if (of_process == PriorityClass::prod) metric.prod_host_applications[at] += load[at];
      if (of_process == PriorityClass::mid) metric.mid_host_applications[at] += load[at];
    }
  }
  metric.prod_reclaimable = decode_usage(status["prodReclaimableMetric"]["resource"]);
  return metric;
}

}  // namespace koord::koordinator
