// An evolutionary search. Each round brings a trial that no configuration has seen, so none can lead for long by luck.
// A newcomer gets one run, and only the best get the few more that it takes to compare them with the leaders.
#include "sim/tune/search.hpp"

#include <ranges>
#include <set>

#include "sim/tune/proposals.hpp"

namespace koord::sim::tuning {
namespace {

/// The shares of the budget at which each stage ends. The rest is for taking changes back.
constexpr double remedies_end = 0.2, opening_end = 0.3, evolution_end = 0.76, play_off_end = 0.82;
/// Leaders are compared on this many of the latest trials.
constexpr std::size_t window = 4;
/// However large the budget, more of these would tell nothing new.
constexpr std::size_t most_shots_at_random = 500, most_trials_of_a_heat = 32;

class Search {
 public:
  Search(const Problem& problem, Ledger& ledger, std::uint64_t seed, const std::function<void(double)>& on_leader)
      : problem_(problem), ledger_(ledger), proposals_(problem.space, seed), on_leader_(on_leader) {}

  BestFound run() {
    const bool is_on = ledger_.measure({&start(), 1}, {0, 1}) && try_usual_remedies() && try_shots_at_random() &&
                       evolve() && play_off();
    BestFound best{.settings = leaders_.front()};
    if (is_on) reduce(problem_, ledger_, trials_used_, leading_gains_.back().gain, best);
    best.search.runs = ledger_.runs();
    best.search.configurations = ledger_.configurations();
    best.search.not_modelled = ledger_.not_modelled();
    best.search.first_runs = std::move(first_runs_);
    best.search.leaders = std::move(leading_gains_);
    return best;
  }

 private:
  const Settings& start() const { return problem_.space.start; }
  Standing standing(const Settings& settings, TrialRange trials) const {
    return standing_of(settings, trials, problem_, ledger_);
  }

  /// The best first, and without those that lack a run.
  std::vector<Settings> ranked(const std::vector<Settings>& configurations, TrialRange trials) const {
    std::vector<std::pair<Standing, Settings>> standings;
    for (const Settings& settings : configurations) {
      if (ledger_.find(settings, trials.end() - 1) == nullptr) continue;
      standings.emplace_back(standing(settings, trials), settings);
    }
    std::ranges::stable_sort(standings, {}, [](const auto& entry) { return entry.first; });
    std::vector<Settings> all;
    for (auto& entry : standings) all.push_back(std::move(entry.second));
    return all;
  }

  static void add_once(std::vector<Settings>& list, const Settings& settings) {
    if (std::ranges::find(list, settings) == list.end()) list.push_back(settings);
  }

  /// As many as `count`, unless the space seems to have no more.
  std::vector<Settings> untried(std::size_t count, const std::function<Settings()>& propose) const {
    std::vector<Settings> newcomers;
    std::set<Settings> proposed;
    for (std::size_t tries = 0; newcomers.size() < count && tries < 50 * count; ++tries) {
      Settings settings = propose();
      if (!ledger_.has_tried(settings) && proposed.insert(settings).second) newcomers.push_back(std::move(settings));
    }
    return newcomers;
  }

  /// The best `count` of these and the start become the leaders.
  bool choose_leaders(std::vector<Settings> field, TrialRange trials, std::size_t count) {
    add_once(field, start());
    if (!ledger_.measure(field, trials)) return false;
    leaders_ = ranked(field, trials);
    leaders_.resize(std::min(count, leaders_.size()));
    leading_gains_.push_back({ledger_.runs(), -standing(leaders_.front(), trials).loss});
    on_leader_(leading_gains_.back().gain);
    return true;
  }

  /// Gives each a run on the trial, and returns them ranked by it.
  std::vector<Settings> screen(const std::vector<Settings>& newcomers, std::size_t trial) {
    std::size_t runs = ledger_.runs();
    ledger_.measure(newcomers, {trial, 1});
    for (const Settings& settings : newcomers) {
      if (ledger_.find(settings, trial) == nullptr) continue;
      ++runs;
      if (ledger_.is_modelled(settings)) first_runs_.push_back({runs, -standing(settings, {trial, 1}).loss});
    }
    return ranked(newcomers, {trial, 1});
  }

  /// A larger budget has larger rounds, which keep more cores busy and more ideas alive.
  std::size_t round_size() const {
    return std::clamp<std::size_t>((ledger_.runs() + ledger_.runs_until(1)) / 60, 10, 200);
  }
  std::size_t leader_count() const { return std::max<std::size_t>(3, round_size() / 3); }

  /// They get several trials if the budget allows, as a single one may flatter the start.
  bool try_usual_remedies() {
    std::vector<Settings> field;
    for (const Settings& remedy : proposals_.usual_remedies()) {
      if (remedy != start()) add_once(field, remedy);
    }
    field.resize(std::min(field.size(), std::max<std::size_t>(1, ledger_.runs_until(0.5))));
    field = screen(field, 0);
    if (!choose_leaders(field, {0, 1}, leader_count())) return false;
    trials_used_ += std::min(window - 1, ledger_.runs_until(remedies_end) / (field.size() + 1));
    return trials_used_ == 1 || choose_leaders(field, {0, trials_used_}, leader_count());
  }

  /// They run on the trial that has shown the most room for a gain.
  bool try_shots_at_random() {
    const auto loss_on = [&](std::size_t trial) { return standing(leaders_.front(), {trial, 1}).loss; };
    const std::size_t trial = std::ranges::min(std::views::iota(std::size_t{0}, trials_used_), {}, loss_on);
    const std::size_t shots = std::min(most_shots_at_random, ledger_.runs_until(opening_end));
    std::vector<Settings> field = screen(untried(shots, [&] { return proposals_.at_random(); }), trial);
    field.resize(std::min(field.size(), leader_count()));
    field.insert(field.begin(), leaders_.begin(), leaders_.end());
    const std::size_t affordable = 1 + ledger_.runs_until(evolution_end) / (field.size() + 1);
    trials_used_ = std::clamp(affordable, trials_used_, window);
    return choose_leaders(field, {0, trials_used_}, leader_count());
  }

  Settings offspring() {
    constexpr std::size_t strangers_one_in = 10, mixtures_one_in = 3;
    if (proposals_.below(strangers_one_in) == 0) return proposals_.at_random();
    // The better of two, picked one after the other.
    const std::size_t one = proposals_.below(leaders_.size());
    const std::size_t other = proposals_.below(leaders_.size());
    const Settings& parent = leaders_[std::min(one, other)];
    if (proposals_.below(mixtures_one_in) != 0) return proposals_.near(parent);
    return proposals_.near(proposals_.mixture(parent, leaders_[std::max(one, other)]));
  }

  bool evolve() {
    while (true) {
      const std::size_t size = round_size(), most_promoted = size / 4;
      const std::size_t cost = size + leaders_.size() + 1 + most_promoted * (window - 1);
      if (trials_used_ < window || ledger_.runs_until(evolution_end) < cost) return true;
      const std::vector<Settings> newcomers = untried(size, [&] { return offspring(); });
      if (newcomers.empty()) return true;

      const TrialRange newest{trials_used_, 1};
      ++trials_used_;
      std::vector<Settings> field = leaders_;
      add_once(field, start());
      if (!ledger_.measure(field, newest)) return false;
      const Standing to_beat = standing(ranked(leaders_, newest).back(), newest);
      std::vector<Settings> promoted = screen(newcomers, newest.first);
      promoted.resize(std::min(promoted.size(), most_promoted));
      std::ranges::copy_if(promoted, std::back_inserter(field),
                           [&](const Settings& settings) { return standing(settings, newest) <= to_beat; });
      if (!choose_leaders(field, {trials_used_ - window, window}, leader_count())) return false;
    }
  }

  /// Halves the leaders on ever more trials.
  bool play_off() {
    if (trials_used_ < window) return true;
    const std::size_t first = trials_used_ - window;
    while (leaders_.size() > 1) {
      const std::size_t share = ledger_.runs_until(play_off_end) / (leaders_.size() > 2 ? 2 : 1);
      trials_used_ += std::min(most_trials_of_a_heat, share / (leaders_.size() + 1));
      if (!choose_leaders(leaders_, {first, trials_used_ - first}, (leaders_.size() + 1) / 2)) return false;
    }
    return true;
  }

  const Problem& problem_;
  Ledger& ledger_;
  Proposals proposals_;
  const std::function<void(double)>& on_leader_;
  /// The best first. There is always one.
  std::vector<Settings> leaders_{start()};
  std::size_t trials_used_ = 1;
  std::vector<Tuning::Attempt> first_runs_, leading_gains_;
};

}  // namespace

BestFound search(const Problem& problem, Ledger& ledger, std::uint64_t seed,
                 const std::function<void(double)>& on_leader) {
  return Search(problem, ledger, seed, on_leader).run();
}

}  // namespace koord::sim::tuning
