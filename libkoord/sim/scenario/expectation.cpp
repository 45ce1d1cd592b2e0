#include "sim/scenario/expectation.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

struct Finding {
  bool holds;
  std::string text;
};

class Judge {
 public:
  Judge(const Expectation& expectation, const Experiment& experiment)
      : expectation_(expectation), experiment_(experiment), run_(experiment.run), catalog_(run_.catalog()) {
    for (const PodClass& pod_class : catalog_.classes()) {
      if (!selects(*pod_class.meta)) continue;
      for (const PodId pod : pod_class.pods) {
        selects_any_ = selects_any_ || !catalog_.pod(pod).finished;
        if (run_.cluster().node_of(pod) != no_node) running_.push_back(pod);
      }
    }
    std::ranges::sort(running_);
  }

  Finding find() const {
    using enum Expectation::Kind;
    // A selector with a slip in it must not pass.
    if (!selects_any_ && !expectation_.allows_no_pods) return {false, "no pod matches"};
    const bool looks_at_nodes = expectation_.kind != all_placed && expectation_.kind != no_victims;
    if (looks_at_nodes && running_.empty()) return {false, "none of the pods has a node, so nothing was checked"};
    switch (expectation_.kind) {
      case all_placed: return find_unplaced();
      case no_victims: return find_victims();
      case only_on:
      case never_on: return find_strays();
      case max_skew: return find_skew();
      case max_nodes: break;
    }
    NodeSet used = catalog_.no_nodes();
    for (const PodId pod : running_) {
      if (expectation_.pods || !belongs_to_its_node(catalog_.pod(pod))) used.set(run_.cluster().node_of(pod));
    }
    return {used.count() <= expectation_.limit, "on " + counted(used.count(), "node")};
  }

 private:
  bool selects(const kube::Meta& pod) const {
    return !pod.terminating && (expectation_.ns.empty() || pod.ns == expectation_.ns) &&
           (!expectation_.pods || expectation_.pods->matches(pod.labels));
  }

  Finding find_unplaced() const {
    std::vector<std::string> names;
    std::string why;
    const auto add = [&](PodId pod, const std::string& reason) {
      if (!selects(catalog_.pod(pod).meta)) return;
      if (names.empty()) why = reason;
      names.push_back(catalog_.pod(pod).meta.key());
    };
    for (const Outcome& outcome : run_.outcomes()) {
      if (outcome.is_running()) continue;
      add(outcome.pod, result_of(outcome, run_).why_not_running());
    }
    if (experiment_.loss) {
      for (const PodId pod : experiment_.loss->lost) add(pod, "lost with its node, and nothing makes it again");
    }
    if (names.empty()) return {true, counted(running_.size(), "pod") + " on nodes"};
    return {false, fmt::format("without a node: {} ({})", some_of(names), why)};
  }

  Finding find_victims() const {
    std::vector<std::string> names;
    for (const Eviction& eviction : run_.world().evictions()) {
      if (selects(catalog_.pod(eviction.victim).meta)) names.push_back(catalog_.pod(eviction.victim).meta.key());
    }
    return {names.empty(), names.empty() ? "none evicted" : "evicted: " + some_of(names)};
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
    (allowed &= run_.cluster().nodes()) &= topology.labelled;
    allowed.for_each([&](NodeId node) { counts.try_emplace(*topology.values[topology.domain_of[node]]); });

    const auto [least, most] = std::ranges::minmax_element(counts, {}, [](const auto& entry) { return entry.second; });
    const std::int64_t skew = most->second - least->second;
    if (skew == 0) return {true, fmt::format("{} in each", most->second)};
    return {skew <= expectation_.limit, fmt::format("a skew of {}: {} in {}, {} in {}", skew, most->second, most->first,
                                                    least->second, least->first)};
  }

  const Expectation& expectation_;
  const Experiment& experiment_;
  const Scheduler& run_;
  const Catalog& catalog_;
  bool selects_any_ = false;
  std::vector<PodId> running_;
};

Verdict judge(const Expectation& expectation, const Experiment& experiment) {
  Finding finding = Judge(expectation, experiment).find();
  Verdict verdict{expectation.title, std::move(finding.text)};
  if (!finding.holds) verdict.failed_seeds.push_back(experiment.options.ties.seed);
  return verdict;
}

}  // namespace

std::vector<Verdict> judge_seeds(std::span<const Expectation> expectations, const Experiment& first, std::size_t seeds,
                                 const Cluster& start, const Config& config, const Scenario& scenario) {
  std::vector<std::vector<Verdict>> by_seed(seeds);
  in_parallel(seeds, [&](std::size_t at) {
    std::optional<Experiment> other;
    if (at > 0) {
      const RunOptions& like = first.options;
      other.emplace(start, config,
                    RunOptions{.arrival = like.arrival, .ties = {like.ties.seed + at}, .extenders = like.extenders},
                    scenario);
      other->finish();
    }
    for (const Expectation& expectation : expectations)
      by_seed[at].push_back(judge(expectation, other ? *other : first));
  });
  std::vector<Verdict>& merged = by_seed.front();
  for (const std::vector<Verdict>& later : std::span(by_seed).subspan(1)) {
    for (std::size_t at = 0; at < merged.size(); ++at) {
      ++merged[at].runs;
      if (later[at].holds()) continue;
      if (merged[at].holds()) merged[at].finding = later[at].finding;
      merged[at].failed_seeds.push_back(later[at].failed_seeds.front());
    }
  }
  return merged;
}

}  // namespace koord::sim
