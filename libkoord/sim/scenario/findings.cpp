#include "sim/scenario/findings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/scenario/availability.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

struct Share {
  double requested = 0, allocatable = 0;

  double percent() const { return 100 * requested / allocatable; }
};

/// For each value of the expectation's label, or else under the empty name.
std::map<std::string_view, Share> shares_of(ResourceId id, const NodeSet& nodes, const Expectation& expectation,
                                            std::span<const PodId> pods, const Engine& engine) {
  const Catalog& catalog = engine.catalog();
  const auto value_of = [&](NodeId node) -> std::string_view {
    return expectation.topology_key.empty() ? "" : catalog.node(node).meta.labels[expectation.topology_key];
  };
  std::map<std::string_view, Share> shares;
  nodes.for_each([&](NodeId node) { shares[value_of(node)].allocatable += catalog.allocatable(id).real[node]; });
  const auto add = [&](PodId pod) {
    const NodeId node = engine.cluster().node_of(pod);
    if (nodes.test(node))
      shares[value_of(node)].requested += static_cast<double>(amount_of(catalog.class_of(pod).holds, id));
  };
  if (expectation.names_pods()) {
    std::ranges::for_each(pods, add);
  } else {
    // Terminating pods hold their room too.
    nodes.for_each(
        [&](NodeId node) { shares[value_of(node)].requested += engine.cluster().usage(id).real_used[node]; });
  }
  std::erase_if(shares, [](const auto& entry) { return entry.second.allocatable <= 0; });
  return shares;
}

/// A resource that nodes have and no pod requests is not in the catalog.
bool any_node_has(std::string_view resource, const NodeSet& nodes, const Catalog& catalog) {
  bool has_it = false;
  nodes.for_each([&](NodeId node) { has_it = has_it || !catalog.node(node).allocatable[resource].is_zero(); });
  return has_it;
}

}  // namespace

Finding find_lowest_ready(const Expectation& expectation, std::span<const ClassId> classes, const Engine& engine) {
  std::vector<ReadyPods> workloads = ready_pods_by_workload(engine, classes);
  if (workloads.empty()) return {expectation.allows_no_pods, "only pods that are meant to end match"};
  std::ranges::stable_sort(workloads, {}, &ReadyPods::lowest);
  std::vector<std::string> short_ones;
  for (const ReadyPods& ready : workloads) {
    if (ready.lowest >= expectation.limit) break;
    short_ones.push_back(ready.lowest == ready.after ? fmt::format("{} ends with {} ready", ready.workload, ready.after)
                                                     : fmt::format("{} falls to {} ready, and ends with {}",
                                                                   ready.workload, ready.lowest, ready.after));
  }
  if (!short_ones.empty()) return {false, some_of(short_ones)};
  return {true, fmt::format("the fewest is {}, of {}", workloads.front().lowest, workloads.front().workload)};
}

Finding find_highest_share(const Expectation& expectation, std::span<const PodId> pods, const Engine& engine) {
  const Catalog& catalog = engine.catalog();
  const auto& index = catalog.derived<NodeIndex>();
  NodeSet nodes = nodes_in_use(engine.cluster());
  nodes &= index.matching(expectation.nodes);
  if (nodes.none()) return {false, "no node that takes pods matches"};
  if (!expectation.topology_key.empty()) nodes &= index.topology(expectation.topology_key).labelled;
  if (nodes.none()) return {false, "no node has the label " + expectation.topology_key};

  std::vector<std::string> fullest, too_full;
  for (const auto& [resource, most_percent] : expectation.most_requested) {
    if (!any_node_has(resource, nodes, catalog)) return {false, fmt::format("none of the nodes has {}", resource)};
    const std::optional<ResourceId> id = catalog.find_resource(resource);
    if (!id) {
      fullest.push_back(fmt::format("0% of {}", resource));
      continue;
    }
    const std::map<std::string_view, Share> shares = shares_of(*id, nodes, expectation, pods, engine);
    const auto& [value, share] =
        *std::ranges::max_element(shares, {}, [](const auto& entry) { return entry.second.percent(); });
    // Rounded up, so that a share just over the limit does not read as the limit.
    fullest.push_back(fmt::format("{:g}% of {}{}{}", std::ceil(1000 * share.requested / share.allocatable) / 10,
                                  resource, value.empty() ? "" : " in ", value));
    if (100 * share.requested > most_percent * share.allocatable) too_full.push_back(fullest.back());
  }
  return {too_full.empty(), join(too_full.empty() ? fullest : too_full, ", ")};
}

Finding find_share_placed(const Expectation& expectation, std::size_t placed, std::size_t pods) {
  const bool holds = 100 * static_cast<double>(placed) >= expectation.least_percent * static_cast<double>(pods);
  return {holds, fmt::format("{} of {} placed", placed, counted(pods, "pod")),
          holds ? 0 : expectation.least_percent / 100 - share_of(placed, pods)};
}

Verdict verdict_of(std::string title, Finding finding, std::uint64_t seed) {
  Verdict verdict{.title = std::move(title), .finding = std::move(finding.text), .shortfall = finding.shortfall};
  if (!finding.holds) verdict.failed_seeds.push_back(seed);
  return verdict;
}

Verdict catch_all_verdict(Finding finding, std::uint64_t seed) {
  Verdict verdict = verdict_of("nothing else is stuck or refused", std::move(finding), seed);
  verdict.is_catch_all = true;
  return verdict;
}

}  // namespace koord::sim
