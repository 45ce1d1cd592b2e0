#include "sim/tune/goal.hpp"

#include "sim/scenario/measures.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim::tuning {
namespace {

/// For an hour, if the nodes that hold no pod were given back as far as their pools allow.
double price_of_nodes_with_pods(const Engine& engine) {
  const NodeSet used = nodes_with_pods(engine.cluster());
  double price = 0;
  for (const PoolGroup& group : engine.input().pool_groups) {
    NodeSet members = group.members;
    members &= used;
    price +=
        group.pool->price.value_or(0) * static_cast<double>(std::max<std::size_t>(members.count(), group.pool->min));
  }
  return price;
}

double amount_allocated(const Cluster& cluster, const std::string& name, bool as_percentage) {
  const std::vector<ResourceUse> resources = cluster_result(cluster).resources;
  const auto use = std::ranges::find(resources, name, &ResourceUse::name);
  if (use == resources.end()) return 0;
  return as_percentage ? 100 * use->share() : static_cast<double>(use->requested);
}

}  // namespace

Goal::Kind Goal::kind_named(std::string_view name) {
  if (name == "placed") return Kind::placed;
  if (name == "nodes") return Kind::nodes;
  if (name == "wait") return Kind::wait;
  return name == "cost" ? Kind::cost : Kind::resource;
}

Tuning::Goal Goal::described(std::string name) const {
  switch (kind) {
    case Kind::placed: return {std::move(name), Tuning::unplaced_name(has_clock)};
    case Kind::nodes: return {std::move(name), Tuning::nodes_name(has_clock)};
    case Kind::wait: return {std::move(name), "mean wait", "s"};
    case Kind::cost: return {std::move(name), has_clock ? "cost" : "cost of an hour"};
    case Kind::resource: break;
  }
  if (has_clock) return {std::move(name), "mean use of " + resource, "%", true};
  const std::string_view amounts = resource == "cpu" ? "m" : "";
  return {std::move(name), resource + " allocated", std::string(nodes_may_come ? amounts : "%"), true};
}

double Goal::figure_of(const Engine& engine, const Measurement& measured) const {
  if (kind == Kind::placed) return static_cast<double>(measured.unplaced);
  if (kind == Kind::nodes) return measured.nodes;
  if (kind == Kind::cost) return price_of_nodes_with_pods(engine);
  return amount_allocated(engine.cluster(), resource, !nodes_may_come);
}

Measurement Goal::measure(const Engine& engine) const {
  const Catalog& catalog = engine.catalog();
  const RunResult result = outcome_of(engine);
  Measurement measured{.nodes = static_cast<double>(nodes_with_pods(engine.cluster()).count()),
                       .evictions = result.evictions.size()};
  std::map<ClassId, Measurement::Placements> by_class;
  std::set<const kube::Pod*> unplaced(result.lost.begin(), result.lost.end());
  for (const PodResult& pod : result.pods) {
    Measurement::Placements& placements = by_class[catalog.class_id(pod.id)];
    ++placements.pods;
    if (pod.is_running()) {
      ++placements.placed;
    } else {
      unplaced.insert(pod.pod);
    }
  }
  for (const auto& [class_id, placements] : by_class) {
    Measurement::Placements& of_size = measured.by_size[size_of_task(catalog.classes()[class_id], catalog)];
    of_size.pods += placements.pods;
    of_size.placed += placements.placed;
  }
  measured.unplaced = unplaced.size();
  measured.figure = figure_of(engine, measured);
  measured.merit = merit_of(measured.figure);
  return measured;
}

double Goal::figure_of(const ReplayResult& result, const Measurement& measured) const {
  switch (kind) {
    case Kind::placed: return static_cast<double>(measured.unplaced);
    case Kind::nodes: return measured.nodes;
    case Kind::wait: return measured.mean_wait_seconds;
    case Kind::cost: return result.cost.value_or(0);
    case Kind::resource: break;
  }
  const auto use = std::ranges::find(result.use, resource, &UseOverTime::resource);
  return use != result.use.end() ? use->mean : 0;
}

Measurement Goal::measure(const ReplayResult& result, const Catalog& catalog) const {
  const auto seconds = [](Duration time) { return std::chrono::duration<double>(time).count(); };
  Measurement measured{.lacks_times = result.duration == Duration::zero(),
                       .nodes = result.node_hours,
                       .evictions = result.evictions,
                       .mean_wait_seconds = seconds(result.waits.mean),
                       .worst_wait_seconds = seconds(result.waits.worst)};
  std::set<const kube::Pod*> unplaced(result.lost.begin(), result.lost.end());
  for (const ReplayedPod& pod : result.pods) {
    if (!pod.start || pod.has_failed()) unplaced.insert(pod.pod);
  }
  measured.unplaced = unplaced.size();
  std::map<std::string, TaskSize> sizes;
  for (const PodClass& pod_class : catalog.classes()) {
    const TaskSize size = size_of_task(pod_class, catalog);
    sizes.emplace(size.label, size);
  }
  for (const Waits& waits : result.waits_by_size)
    measured.by_size[sizes.at(waits.group)] = {waits.pods, waits.started, seconds(waits.mean)};
  measured.figure = figure_of(result, measured);
  measured.merit = merit_of(measured.figure);
  return measured;
}

}  // namespace koord::sim::tuning
