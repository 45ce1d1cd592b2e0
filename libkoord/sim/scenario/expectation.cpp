#include "sim/scenario/expectation.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/controllers/deletion.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/scenario/findings.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

class Judge {
 public:
  Judge(const Expectation& expectation, const Engine& engine, const RunResult& result)
      : expectation_(expectation), run_(engine), result_(result), catalog_(engine.catalog()) {
    for (const PodClass& pod_class : catalog_.classes()) {
      if (!selects(*pod_class.meta)) continue;
      bool is_in_play = false;
      for (const PodId pod : pod_class.pods) {
        const bool is_of_the_input = !catalog_.pod(pod).planned && !catalog_.pod(pod).finished &&
                                     catalog_.pod(pod).extras().deletion == kube::PodExtras::Deletion::none;
        const bool has_node = run_.cluster().node_of(pod) != no_node;
        is_in_play = is_in_play || is_of_the_input || has_node || result.find(pod) != nullptr;
        if (has_node) running_.push_back(pod);
      }
      if (is_in_play) classes_.push_back(pod_class.id);
    }
    std::ranges::sort(running_);
  }

  Finding find() const {
    using enum Expectation::Kind;
    // A selector with a slip in it must not pass.
    if (classes_.empty() && !expectation_.allows_no_pods) return {false, "no pod matches"};
    const bool looks_at_nodes = expectation_.kind != all_placed && expectation_.kind != min_placed &&
                                expectation_.kind != no_victims && expectation_.kind != min_ready;
    if (looks_at_nodes && running_.empty()) return {false, "none of the pods has a node, so nothing was checked"};
    switch (expectation_.kind) {
      case all_placed: return find_unplaced();
      case no_victims: return find_victims();
      case only_on:
      case never_on: return find_strays();
      case max_skew: return find_skew();
      case min_ready: return find_lowest_ready(expectation_, classes_, run_);
      case max_requested: return find_highest_share(expectation_, running_, run_);
      case min_placed: return find_placed_share();
      case max_wait: throw std::logic_error("only a replay has waits");
      case max_nodes: break;
    }
    NodeSet used = catalog_.no_nodes();
    for (const PodId pod : running_) {
      if (expectation_.pods || !expectation_.workload.empty() || !kube::belongs_to_its_node(catalog_.pod(pod).meta))
        used.set(run_.cluster().node_of(pod));
    }
    return {used.count() <= expectation_.limit, "on " + counted(used.count(), "node")};
  }

 private:
  bool selects(const kube::Meta& pod) const {
    return !pod.terminating && expectation_.selects(pod, catalog_.inventory());
  }

  struct Unplaced {
    std::vector<std::string> names;
    /// Of the first.
    std::string why;
  };

  Unplaced unplaced() const {
    Unplaced found;
    const auto add = [&](const kube::Pod& pod, const std::string& reason) {
      if (!selects(pod.meta)) return;
      if (found.names.empty()) found.why = reason;
      found.names.push_back(pod.meta.key());
    };
    for (const PodResult& pod : result_.pods) {
      if (!pod.is_running()) add(*pod.pod, pod.why_not_running());
    }
    for (const kube::Pod* pod : result_.lost) {
      const auto is_listed = [&](const PodResult& listed) { return listed.pod == pod; };
      if (std::ranges::none_of(result_.pods, is_listed)) add(*pod, "lost, and nothing makes it again");
    }
    return found;
  }

  std::size_t count_started() const {
    return std::ranges::count_if(running_, [&](PodId pod) {
      const PodResult* listed = result_.find(pod);
      return listed == nullptr || listed->is_running();
    });
  }

  Finding find_placed_share() const {
    const std::size_t placed = count_started(), pods = placed + unplaced().names.size();
    return pods > 0 ? find_share_placed(expectation_, placed, pods) : Finding{false, "no pod matches"};
  }

  Finding find_unplaced() const {
    if (const auto [names, why] = unplaced(); !names.empty()) {
      return {false, fmt::format("without a node: {} ({})", some_of(names), why),
              share_of(names.size(), names.size() + running_.size())};
    }
    for (const Obstacle& obstacle : result_.obstacles) {
      if (expectation_.selects(obstacle.pod->meta, catalog_.inventory())) return {false, obstacle.text()};
    }
    return {true, counted(running_.size(), "pod") + " on nodes"};
  }

  Finding find_victims() const {
    PodList victims;
    for (const EvictionResult& eviction : result_.evictions) {
      if (selects(eviction.victim->meta)) victims.push_back(eviction.victim);
    }
    return {victims.empty(), victims.empty() ? "none evicted" : "evicted: " + some_pods(victims)};
  }

  Finding find_strays() const {
    const NodeSet nodes = catalog_.derived<NodeIndex>().matching(expectation_.nodes);
    std::vector<std::string> strays;
    for (const PodId pod : running_) {
      const NodeId node = run_.cluster().node_of(pod);
      if (nodes.test(node) == (expectation_.kind == Expectation::Kind::only_on)) continue;
      strays.push_back(fmt::format("{} is on {}", catalog_.pod(pod).meta.key(), catalog_.node_name(node)));
    }
    if (!strays.empty()) return {false, some_of(strays)};
    if (const std::string idle = idle_selector(nodes); !idle.empty()) {
      if (expectation_.allows_no_nodes) return {true, idle + ", so it could not fail"};
      return {false, idle + ": mend the selector, or add allowNoNodes: true"};
    }
    return {true, counted(running_.size(), "pod") + " checked"};
  }

  /// Why the selector, or a part of it, rules out no node. Empty if it does.
  std::string idle_selector(const NodeSet& selected) const {
    if (expectation_.kind == Expectation::Kind::never_on) return selected.none() ? "no node matches" : "";
    // With onlyOn, a slip in `pool!=gpu` lets every node pass, while one in `pool=gpu` lets none.
    for (const kube::Requirement& requirement : expectation_.nodes.requirements) {
      if (!requirement.accepts(nullptr)) continue;
      const NodeSet passing = catalog_.derived<NodeIndex>().matching(kube::LabelSelector{false, {requirement}});
      if (passing == catalog_.all_nodes()) return fmt::format("{} rules out no node", requirement.text());
    }
    return "";
  }

  /// As a spread constraint counts: over the domains that the pods' own node selectors allow, empty ones included.
  Finding find_skew() const {
    const auto& index = catalog_.derived<NodeIndex>();
    const Topology& topology = index.topology(expectation_.topology_key);
    if (topology.domains.empty()) return {false, "no node has the label " + expectation_.topology_key};
    NodeSet allowed = catalog_.no_nodes();
    std::set<const kube::PodSpec*> specs;
    std::map<std::string_view, std::int64_t> counts;
    for (const PodId pod : running_) {
      const kube::PodSpec* spec = catalog_.class_of(pod).spec;
      if (specs.insert(spec).second) allowed |= index.selected_by(*spec);
      const NodeId node = run_.cluster().node_of(pod);
      if (topology.domain_of[node] == no_domain) {
        return {false, fmt::format("{} is on {}, which lacks the label", catalog_.pod(pod).meta.key(),
                                   catalog_.node_name(node))};
      }
      ++counts[*topology.values[topology.domain_of[node]]];
    }
    allowed &= run_.cluster().nodes();
    allowed &= topology.labelled;
    allowed -= run_.cluster().cordoned();
    allowed -= run_.cluster().unreachable();
    allowed.for_each([&](NodeId node) { counts.try_emplace(*topology.values[topology.domain_of[node]]); });

    const auto [least, most] = std::ranges::minmax_element(counts, {}, [](const auto& entry) { return entry.second; });
    const std::int64_t skew = most->second - least->second;
    if (skew == 0) return {true, fmt::format("{} in each", most->second)};
    return {skew <= expectation_.limit, fmt::format("a skew of {}: {} in {}, {} in {}", skew, most->second, most->first,
                                                    least->second, least->first)};
  }

  const Expectation& expectation_;
  const Engine& run_;
  const RunResult& result_;
  const Catalog& catalog_;
  /// Those of the selected pods that exist, or that are wanted.
  std::vector<ClassId> classes_;
  std::vector<PodId> running_;
};

Finding find_unspoken_faults(std::span<const Expectation> expectations, const RunResult& result) {
  if (!result.refused_objects.empty()) {
    const RefusalResult& refused = result.refused_objects.front();
    return {false, fmt::format("{}: {}", refused.object, refused.message)};
  }
  for (const Obstacle& obstacle : result.obstacles) {
    const auto selects_it = [&](const Expectation& expectation) {
      // An entry about all pods is not about this one in particular, unless it wants them all placed.
      const bool is_about_it = expectation.names_pods() || expectation.kind == Expectation::Kind::all_placed;
      return is_about_it && expectation.selects(obstacle.pod->meta, *result.inventory);
    };
    if (std::ranges::none_of(expectations, selects_it)) return {false, obstacle.text()};
  }
  return {true, ""};
}

}  // namespace

bool Expectation::selects(const kube::Meta& pod, const kube::Inventory& inventory) const {
  if ((!ns.empty() && pod.ns != ns) || (pods && !pods->matches(pod.labels))) return false;
  if (workload.empty()) return true;
  const auto is_meant = [&](std::string_view kind, const std::string& name) {
    return name == workload && (workload_kind.empty() || kube::names_kind(workload_kind, kind));
  };
  const kube::Workload* top = inventory.top_controller_of(pod);
  // An operator's object, such as a Rollout, is above the last workload of Kubernetes' own.
  const kube::Owner& above = top != nullptr ? top->meta.controller : pod.controller;
  return (top != nullptr && is_meant(top->kind_name(), top->meta.name)) || is_meant(above.kind, above.name);
}

std::vector<Verdict> judge(std::span<const Expectation> expectations, const Engine& engine) {
  const RunResult result = outcome_of(engine);
  std::vector<Verdict> verdicts;
  const std::uint64_t seed = engine.options().ties.seed;
  for (const Expectation& expectation : expectations)
    verdicts.push_back(verdict_of(expectation.title, Judge(expectation, engine, result).find(), seed));
  verdicts.push_back(catch_all_verdict(find_unspoken_faults(expectations, result), seed));
  return verdicts;
}

}  // namespace koord::sim
