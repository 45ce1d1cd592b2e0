#include "sim/scenario/drill.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/scenario/availability.hpp"
#include "sim/scenario/pools_result.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/seeds.hpp"
#include "sim/scenario/tightness.hpp"

namespace koord::sim {
namespace {

[[noreturn]] void refuse_label(const std::string& label, const Catalog& catalog) {
  std::set<std::string_view> keys;
  for (const kube::Node& node : catalog.inventory().nodes) {
    for (const auto& [key, value] : node.meta.labels) keys.insert(key);
  }
  const auto longer = std::ranges::find_if(keys, [&](std::string_view key) { return key.ends_with("/" + label); });
  throw Error::bad_input(fmt::format("no node has the label {}", label), {.field = "--each"},
                         longer != keys.end() ? fmt::format("did you mean \"{}\"?", *longer)
                                              : did_you_mean(label, std::vector(keys.begin(), keys.end())));
}

bool is_tied_to_a_lost_disk(PodId pod, Engine& trial) {
  Handle* handle = trial.scheduler().handle_for(pod);
  if (trial.catalog().class_of(pod).spec->volumes.empty() || handle == nullptr || handle->runs_user_code())
    return false;
  NodeSet nodes = nodes_in_use(trial.cluster());
  Attempt attempt = trial.scheduler().new_attempt(pod);
  std::vector<std::string_view> limited_by;
  if (nodes.none() || !handle->run_pre_filters(attempt, limited_by).ok()) return false;
  Rejections rejections;
  handle->run_every_filter(attempt, rejections);
  for (const Rejection& rejection : rejections) {
    if (is_one_of(rejection.plugin, {"VolumeBinding", "VolumeZone"})) nodes.word(rejection.word) &= ~rejection.bits;
  }
  return nodes.none();
}

/// What was wrong before the loss is no part of its damage.
Damage damage_of(Engine& trial, const RunResult& before) {
  const RunResult after = outcome_of(trial);
  Damage damage{.loss = *after.drain};
  damage.loss.lost = after.lost;
  for (const PodResult& pod : after.pods) {
    const PodResult* earlier = before.find(pod.id);
    const bool failed_before = earlier != nullptr && !earlier->is_running();
    if (pod.is_running() || failed_before) continue;
    const bool is_held_back = pod.waits_for_another || (pod.was_created && is_tied_to_a_lost_disk(pod.id, trial));
    damage.stranded.push_back({pod.pod, pod.message, pod.why_not_running(), is_held_back});
  }
  for (const EvictionResult& eviction : after.evictions) damage.victims.push_back(eviction.victim);
  for (const PodId pod : trial.evictions().awaited()) damage.obstacles.push_back(trial.evictions().obstacle_to(pod));
  damage.outages = outages_in(trial);
  return damage;
}

/// One loss, with one seed.
struct LossTrial {
  Damage damage;
  std::vector<Verdict> verdicts;
  kube::Notes notes;
  /// With how many seeds its passing would be no luck.
  std::size_t seeds_wanted = 1;
};

bool breaks(const DrillRules& rules, const LossTrial& trial) {
  const Damage& damage = trial.damage;
  const bool is_outage = damage.has_lasting_outage() || !damage.loss.lost.empty() || !damage.obstacles.empty();
  return (rules.fails_on_harm && damage.harm() > 0) || (rules.fails_on_outage && is_outage) ||
         !std::ranges::all_of(trial.verdicts, &Verdict::holds);
}

using TryLoss = std::function<LossTrial(std::size_t loss, std::size_t seed_number)>;

/// Each trial that passed on tight room gives way to the first with another seed that fails.
void doubt_luck(std::vector<LossTrial>& trials, const TryLoss& try_loss) {
  // A drill over the nodes of a full cluster has thousands of such losses, which then share the seeds.
  constexpr std::size_t most_runs = 2000, fewest_seeds = 4;
  const auto is_tight = [](const LossTrial& trial) { return trial.seeds_wanted > 1; };
  const std::size_t tight_losses = std::ranges::count_if(trials, is_tight);
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  for (std::size_t loss = 0; loss < trials.size(); ++loss) {
    if (!is_tight(trials[loss])) continue;
    trials[loss].damage.seeds = std::min(trials[loss].seeds_wanted, std::max(fewest_seeds, most_runs / tight_losses));
    for (std::size_t number = 1; number < trials[loss].damage.seeds; ++number) runs.emplace_back(loss, number);
  }
  std::vector<std::optional<LossTrial>> failures(runs.size());
  in_parallel(runs.size(), [&](std::size_t at) {
    LossTrial trial = try_loss(runs[at].first, runs[at].second);
    if (trial.damage.fails) failures[at] = std::move(trial);
  });
  for (std::size_t at = 0; at < runs.size(); ++at) {
    if (!failures[at]) continue;
    LossTrial& shown = trials[runs[at].first];
    failures[at]->damage.seeds = shown.damage.seeds;
    if (shown.damage.failed_seeds == 0) shown = std::move(*failures[at]);
    ++shown.damage.failed_seeds;
  }
}

void sort_worst_first(std::vector<LossTrial>& trials) {
  const auto gravity = [](const Damage& of) {
    return std::tuple(of.fails, of.has_lasting_outage(), of.harm(), of.loss.exceeded_budgets.size(), of.loss.displaced);
  };
  std::ranges::sort(trials, [&](const LossTrial& first, const LossTrial& second) {
    const Damage &left = first.damage, &right = second.damage;
    return gravity(left) != gravity(right) ? gravity(left) > gravity(right) : left.value < right.value;
  });
}

/// What fails even before any loss is told as that.
void add_verdicts_of(const LossTrial& trial, std::uint64_t seed, std::vector<Verdict>& verdicts) {
  for (std::size_t at = 0; at < verdicts.size(); ++at) {
    Verdict& verdict = verdicts[at];
    if (trial.verdicts[at].holds() || (!verdict.holds() && verdict.failed_losses.empty())) continue;
    if (verdict.holds()) {
      verdict.finding = trial.verdicts[at].finding;
      verdict.failed_seeds = {seed};
    }
    verdict.failed_losses.push_back(trial.damage.value);
  }
}

}  // namespace

PodList unplaced_release(const RunResult& run) {
  PodList pods;
  for (const PodResult& result : run.pods) {
    if (result.is_running() || !result.pod->meta.is_raw()) continue;
    const kube::Workload* workload = run.inventory->top_controller_of(result.pod->meta);
    if (workload == nullptr || workload->meta.is_raw() || workload->live != nullptr) pods.push_back(result.pod);
  }
  return pods;
}

Drill run_drill(Engine& base, const std::string& label, Loss loss, kube::Notes& notes, const DrillRules& rules) {
  const Catalog& catalog = base.catalog();
  const Topology& topology = catalog.derived<NodeIndex>().topology(label);
  Drill drill{.before = result_of(base, 0), .label = label, .unlabelled_nodes = base.cluster().node_count()};
  drill.unplaced_release = unplaced_release(drill.before);
  std::vector<std::pair<DomainId, std::vector<NodeId>>> groups;
  for (DomainId domain = 0; domain < topology.domains.size(); ++domain) {
    std::vector<NodeId> nodes;
    std::ranges::copy_if(topology.domains[domain].nodes(), std::back_inserter(nodes),
                         [&](NodeId node) { return base.cluster().nodes().test(node); });
    drill.unlabelled_nodes -= nodes.size();
    if (!nodes.empty()) groups.emplace_back(domain, std::move(nodes));
  }
  if (groups.empty()) refuse_label(label, catalog);

  const std::uint64_t first_seed = base.options().ties.seed;
  const TryLoss try_loss = [&](std::size_t at, std::size_t seed_number) {
    const auto& [domain, nodes] = groups[at];
    Engine engine(base, with_seed(base.options(), first_seed + seed_number));
    if (loss != Loss::cordoned) engine.rule_out_new_nodes(topology.domains[domain].nodes());
    engine.lose_nodes(nodes, loss);
    engine.run();
    LossTrial trial{.damage = damage_of(engine, drill.before), .notes = engine.scheduler().world().notes()};
    trial.damage.value = *topology.values[domain];
    trial.damage.new_nodes = nodes_added_since(base, engine);
    if (!rules.expectations.empty()) trial.verdicts = judge(rules.expectations, engine);
    trial.damage.fails = breaks(rules, trial);
    if (rules.doubts_luck && seed_number == 0 && !trial.damage.fails && room_was_tight(engine, base.cluster()))
      trial.seeds_wanted = seeds_to_try(engine);
    return trial;
  };
  std::vector<LossTrial> trials(groups.size());
  in_parallel(groups.size(), [&](std::size_t at) { trials[at] = try_loss(at, 0); });
  for (const LossTrial& trial : trials) notes.add_all(trial.notes);
  doubt_luck(trials, try_loss);
  sort_worst_first(trials);
  for (LossTrial& trial : trials) {
    if (!rules.expectations.empty()) add_verdicts_of(trial, first_seed, *rules.verdicts);
    drill.damages.push_back(std::move(trial.damage));
  }
  return drill;
}

}  // namespace koord::sim
