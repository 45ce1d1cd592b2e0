#include "sim/scenario/new_nodes.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "kube/controllers/spare_nodes.hpp"
#include "sim/autoscaler/planned_nodes.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/scenario/drill.hpp"
#include "sim/scenario/mix_rules.hpp"
#include "sim/scenario/mix_search.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/seeds.hpp"
#include "sim/scenario/tightness.hpp"

namespace koord::sim {
namespace {

/// Prices are compared in millionths.
constexpr double price_units = 1e6;
/// The search simulates mixes one by one until it has handled about this many pods and nodes.
constexpr std::size_t work_in_order = 400'000;

std::size_t pods_held_up(const RunResult& run) {
  std::size_t pods = run.drain ? run.drain->not_evicted.size() : 0;
  for (const Rollout& rollout : run.rollouts) {
    if (!rollout.is_finished && !rollout.steps.empty()) pods += rollout.steps.back().old_pods;
  }
  return pods;
}

bool has_room_for_all(const RunResult& run) { return run.is_good() && run.evictions.empty(); }

/// The input with one mix of new nodes, run to rest.
class MixTrial {
 public:
  MixTrial(const Question& question, std::span<const NodeKind> kinds, const Mix& mix) {
    kube::Inventory edited = question.written;
    for (std::size_t kind = 0; kind < kinds.size(); ++kind)
      result.names.push_back(
          kube::add_nodes(kinds[kind].model, kinds[kind].prefix, mix[kind], kube::Joins::at_once, edited));
    run = SeparateRun::of(std::move(edited), question);
    is_new_ = catalog().no_nodes();
    for (const std::vector<std::string>& names : result.names) {
      new_nodes.push_back(nodes_named(names, catalog()));
      for (const NodeId node : new_nodes.back()) is_new_.set(node);
    }
    for (const NodeLoss& loss : run.engine->losses()) {
      if (std::ranges::none_of(loss.nodes, [&](NodeId node) { return is_new_.test(node); })) continue;
      throw Error::bad_input("would remove the new nodes too", {.field = "--drain"},
                             "give their template labels that it does not select");
    }
    run_with_daemons_first(*run.engine);
    count_short_pods();
  }

  /// Drills the loss of each value of the labels, and returns the number of pods that then have no room.
  std::size_t try_losses(const SurvivedLosses& losses, kube::Notes& notes, const DrillRules& rules = {}) {
    std::size_t harm = 0;
    result.losses_not_survived.clear();
    for (const std::string& label : losses.labels) {
      NodeSet labelled = catalog().derived<NodeIndex>().topology(label).labelled;
      labelled &= run.engine->cluster().nodes();
      if (labelled.none()) continue;
      const Drill drill = run_drill(*run.engine, label, losses.kind, notes, rules);
      if (drill.has_room()) continue;
      for (const Damage& damage : drill.damages) harm += damage.lack_of_room();
      const Damage& worst = *std::ranges::max_element(drill.damages, {}, &Damage::lack_of_room);
      result.losses_not_survived.push_back(fmt::format("without {}={}: {}", label, worst.value, worst.text()));
      result.is_enough = false;
    }
    return harm;
  }

  /// For a run in which all fits.
  bool fits_with_other_seeds(const Question& question) const {
    if (!room_was_tight(*run.engine)) return true;
    const std::size_t seeds = seeds_to_try(*run.engine);
    for (std::size_t number = 1; number < seeds; ++number) {
      const auto other = start_run(*run.input, question.config,
                                   with_seed(question.options, question.options.ties.seed + number), question.scenario);
      run_with_daemons_first(*other);
      if (!has_room_for_all(outcome_of(*other))) return false;
    }
    return true;
  }

  NewNodes result;
  SeparateRun run;
  /// By kind.
  std::vector<std::vector<NodeId>> new_nodes;
  /// Pods that do not run or were evicted, those of the new nodes' DaemonSets aside.
  std::size_t short_pods = 0;
  /// Those, and the old pods that a rollout or a drain cannot get rid of.
  std::size_t shortfall = 0;

 private:
  const Catalog& catalog() const { return run.input->catalog; }

  bool is_new_daemon(PodId pod) const { return is_own_pod_of(is_new_, pod, catalog()); }

  void run_with_daemons_first(Engine& engine) const {
    engine.keep_nodes_fixed();
    engine.schedule_first([&](PodId pod) { return is_new_daemon(pod); });
    engine.run();
    engine.schedule_first(nullptr);
  }

  void count_short_pods() {
    const RunResult outcome = outcome_of(*run.engine);
    result.is_enough = has_room_for_all(outcome);
    std::set<std::string> keys;
    for (const EvictionResult& eviction : outcome.evictions) keys.insert(eviction.victim->meta.key());
    for (const PodResult& pod : outcome.pods) {
      if (is_new_daemon(pod.id)) {
        ++result.daemon_pods;
      } else if (!pod.is_running()) {
        keys.insert(pod.pod->meta.key());
      }
    }
    short_pods = keys.size();
    shortfall = short_pods + pods_held_up(outcome);
  }

  NodeSet is_new_;
};

class NodeSearch {
 public:
  NodeSearch(const Question& question, std::span<const NodeKind> kinds, const NodeDemands& demands)
      : question_(question), kinds_(kinds), demands_(demands) {
    for (const NodeKind& kind : kinds) {
      problem_.choices.least.push_back(kind.least);
      problem_.choices.most.push_back(kind.most);
      problem_.choices.prices.push_back(std::llround(kind.price * price_units));
    }
    problem_.shortfall_of = [this](const Mix& mix) { return shortfall_of(mix); };
  }

  NewNodes run(SeparateRun& last, kube::Notes& notes) {
    MixTrial as_it_is(question_, kinds_, problem_.choices.least);
    const std::size_t short_before = as_it_is.short_pods;
    FoundMix found{problem_.choices.least, true};
    if (judge(problem_.choices.least, as_it_is) != Shortfall()) {
      set_limits(as_it_is);
      found = search_mixes(problem_);
    }
    MixTrial best = found.mix == problem_.choices.least ? std::move(as_it_is) : MixTrial(question_, kinds_, found.mix);
    best.try_losses(demands_.losses, notes);
    if (demands_.luck == Luck::warned_of && best.result.is_enough && !best.fits_with_other_seeds(question_)) {
      notes.warn("fits-by-luck",
                 "on these nodes some pod finds no room if pods come in another order: capacity --autoscale finds "
                 "nodes that need no luck");
    }
    last = std::move(best.run);
    NewNodes result = std::move(best.result);
    result.survived_labels = demands_.losses.labels;
    result.short_before = short_before;
    result.is_luck = known_.at(found.mix).is_luck;
    if (result.is_luck) result.is_enough = false;
    result.is_cheapest = found.is_cheapest;
    if (const std::optional<FractionalMix> ideal = cheapest_fractional_mix(problem_.rules, problem_.choices))
      result.lowest_price =
          std::min(ideal->price, static_cast<double>(problem_.choices.price_of(found.mix))) / price_units;
    return result;
  }

 private:
  Shortfall judge(const Mix& mix, MixTrial& trial) {
    Shortfall shortfall{trial.shortfall};
    kube::Notes unused = question_.written.notes.with_same_acceptance();
    // Pods that no node can help must not keep the losses from counting.
    const bool is_worth_a_drill = trial.shortfall <= fewest_short_;
    fewest_short_ = std::min(fewest_short_, trial.shortfall);
    if (!demands_.losses.labels.empty())
      shortfall.after_losses = is_worth_a_drill ? trial.try_losses(demands_.losses, unused) : SIZE_MAX;
    if (demands_.luck == Luck::refused && trial.result.is_enough && shortfall == Shortfall()) {
      shortfall.is_luck = !trial.fits_with_other_seeds(question_) ||
                          trial.try_losses(demands_.losses, unused, {.doubts_luck = true}) > 0;
    }
    known_[mix] = shortfall;
    return shortfall;
  }

  Shortfall shortfall_of(const Mix& mix) {
    if (mix != problem_.choices.least && std::reduce(mix.begin(), mix.end()) > demands_.most_in_all) return {SIZE_MAX};
    if (const auto known = known_.find(mix); known != known_.end()) return known->second;
    MixTrial trial(question_, kinds_, mix);
    return judge(mix, trial);
  }

  Mix at_most(std::size_t nodes) const {
    Mix mix;
    for (const NodeKind& kind : kinds_) mix.push_back(std::clamp(nodes, kind.least, kind.most));
    return mix;
  }

  /// Learns from a run with plenty of nodes which pods can be helped, and what they need.
  void set_limits(const MixTrial& as_it_is) {
    const Engine& engine = *as_it_is.run.engine;
    // Pods that fit elsewhere take new nodes too. One of each kind for each pod is as good as any number.
    std::size_t pods = engine.tried_count() + as_it_is.shortfall;
    if (!demands_.losses.labels.empty()) pods = engine.catalog().pod_count() + 1;
    problem_.choices.most = at_most(pods);
    problem_.plenty = at_most(std::min(pods, kube::most_nodes_in_a_pool / kinds_.size()));
    MixTrial plenty(question_, kinds_, problem_.plenty);
    if (plenty.shortfall > 0 && problem_.plenty != problem_.choices.most) {
      problem_.plenty = problem_.choices.most;
      plenty = MixTrial(question_, kinds_, problem_.plenty);
    }
    problem_.lowest = judge(problem_.plenty, plenty);
    const RunWithPlenty run{*plenty.run.engine, plenty.new_nodes};
    const bool survives = problem_.lowest.after_losses == 0;
    problem_.rules = rules_for_any_mix(run, survives ? demands_.losses.labels : std::vector<std::string>());
    problem_.lowest.is_luck = false;
    if (const std::size_t hopeful = pods_that_fewer_nodes_may_help(run); hopeful > 0)
      problem_.lowest = {problem_.lowest.pods - std::min(hopeful, problem_.lowest.pods)};

    constexpr std::size_t work_of_any_run = 100;
    const std::size_t runs_in_a_trial = 1 + 3 * demands_.losses.labels.size();
    const std::size_t work = engine.catalog().pod_count() + engine.catalog().node_count() + work_of_any_run;
    problem_.patience = work_in_order / (work * runs_in_a_trial);
  }

  const Question& question_;
  std::span<const NodeKind> kinds_;
  const NodeDemands& demands_;
  MixProblem problem_;
  std::map<Mix, Shortfall> known_;
  std::size_t fewest_short_ = SIZE_MAX;
};

}  // namespace

NewNodes find_new_nodes(const Question& question, std::span<const NodeKind> kinds, const NodeDemands& demands,
                        SeparateRun& last, kube::Notes& notes) {
  for (const std::string& label : demands.losses.labels) {
    for (const NodeKind& kind : kinds) {
      if (label == kube::hostname_label || kind.model.node.meta.labels.find(label) != nullptr) continue;
      throw Error::bad_input(
          fmt::format("the new nodes of {} have no label {}, so no loss would touch them", kind.prefix, label),
          {.field = "--survive"}, "give their template that label");
    }
  }
  return NodeSearch(question, kinds, demands).run(last, notes);
}

}  // namespace koord::sim
