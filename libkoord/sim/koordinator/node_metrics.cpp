#include "sim/koordinator/node_metrics.hpp"

#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

Load decode_usage(const doc::Field& usage) {
  return {decode_amount(usage["resources"], load_names[0]), decode_amount(usage["resources"], load_names[1])};
}

std::map<Aggregation, Load> decode_aggregated(const doc::Field& list) {
  std::map<Aggregation, Load> loads;
  for (const doc::Field entry : list.items()) {
    const std::optional<Duration> window = parse_duration(entry["duration"].string("0"));
    if (!window) entry["duration"].fail("is not a duration such as 5m");
    for (const doc::Field usage : entry["usage"].members()) {
      if (!usage["resources"].members().empty()) loads[{std::string(usage.key()), *window}] = decode_usage(usage);
    }
  }
  for (const auto& [aggregation, load] : std::map(loads)) loads[{aggregation.type}] = load;
  return loads;
}

Load raw_allocatable(const kube::Node& node) {
  Load load{node.allocatable["cpu"].millis(), node.allocatable["memory"].units()};
  read_annotation(node.meta, "Node", "node.koordinator.sh/raw-allocatable", [&](const doc::Field& raw) {
    for (std::size_t at = 0; at < load.size(); ++at) {
      if (raw[load_names[at]]) load[at] = decode_amount(raw, load_names[at]);
    }
  });
  return load;
}

NodeMetric decode_metric(const doc::Field& object, NodeId node, const Catalog& catalog) {
  const doc::Field status = object["status"], measured = status["nodeMetric"];
  NodeMetric metric{
      .node = node,
      .report_interval = object["spec"]["metricCollectPolicy"]["reportIntervalSeconds"].integer_in(0, INT32_MAX, 60),
      .system = decode_usage(measured["systemUsage"]),
      .aggregated = decode_aggregated(measured["aggregatedNodeUsages"]),
      .allocatable = raw_allocatable(catalog.node(node))};
  if (status["updateTime"]) metric.updated = status["updateTime"].timestamp();
  if (measured) metric.usage = decode_usage(measured["nodeUsage"]);
  for (const doc::Field entry : status["podsMetric"].items()) {
    const PodId pod = catalog.find_pod(entry["namespace"].string(""), entry["name"].string(""));
    if (pod == no_pod || entry["podUsage"]["resources"].members().empty()) continue;
    metric.pods[pod] = {decode_usage(entry["podUsage"]), entry["priority"].string("") == "koord-prod"};
  }
  return metric;
}

}  // namespace

MetricTable::MetricTable(const Catalog& catalog) {
  for (const kube::CustomObject& object : objects_of(catalog, "NodeMetric")) {
    const NodeId node = catalog.find_node(object.meta.name);
    if (node == no_node) continue;
    metrics.push_back(decode_metric(object.meta.document.root(), node, catalog));
    now = std::max(now, metrics.back().updated.value_or(0));
  }
}

}  // namespace koord::sim
