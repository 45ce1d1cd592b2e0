
#include "sim/koordinator/node_metrics.hpp"

#include "koordinator/node_annotations.hpp"
#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

Load raw_allocatable(const kube::Node& node) {
  Load load{node.allocatable["cpu"].millis(), node.allocatable["memory"].units()};
  if (const auto raw = koordinator::read_annotation<koordinator::RawAllocatable>(node.meta, "Node")) {
    if (raw->cpu) load[0] = *raw->cpu;
    if (raw->memory) load[1] = *raw->memory;
  }
  return load;
}

NodeMetric decode_metric(const doc::Field& object, NodeId node, const Catalog& catalog) {
  NodeMetric metric{koordinator::NodeMetric::decode(object), node, {}, raw_allocatable(catalog.node(node))};
  for (const NodeMetric::ReportedPod& reported : metric.reported_pods) {
    const PodId pod = catalog.find_pod(reported.ns, reported.name);
    if (pod != no_pod) metric.pods[pod] = reported.usage;
  }
  metric.reported_pods = {};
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
