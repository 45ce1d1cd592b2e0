#include "sim/tune/reduction.hpp"

#include "sim/tune/statistics.hpp"

namespace koord::sim::tuning {
namespace {

/// Packing or spreading in place of a shape, and resources that weigh alike.
Setting plain_form_of(Setting setting) {
  if (auto* strategy = std::get_if<Strategy>(&setting); strategy != nullptr && !strategy->shape.empty()) {
    const bool rises = strategy->shape.front().score <= strategy->shape.back().score;
    *strategy = {rises ? Strategy::Type::most_allocated : Strategy::Type::least_allocated};
  } else if (auto* resources = std::get_if<Resources>(&setting)) {
    for (ScoredResource& resource : *resources) resource.weight = 1;
  }
  return setting;
}

class Reduction {
 public:
  Reduction(const Problem& problem, Ledger& ledger, TrialRange trials, double expected_gain, BestFound& best)
      : problem_(problem),
        space_(problem.space),
        ledger_(ledger),
        trials_(trials),
        expected_gain_(expected_gain),
        best_(best),
        found_(best.settings) {}

  void run() {
    if (!ledger_.measure(std::vector{space_.start, found_}, trials_)) return;
    try_instead(space_.start);
    take_back_changes();
    best_.search.is_reduced = !is_cut_short_;
    // Each step may let another go that was needed before.
    for (Settings before; before != best_.settings && !is_cut_short_;) {
      before = best_.settings;
      simplify_values();
      take_back_changes();
    }
  }

 private:
  /// The tuned side of the result is `second`.
  PairedFigure merits(const Settings& first, const Settings& second) const {
    return paired(ledger_.figures(first, trials_, &Measurement::merit),
                  ledger_.figures(second, trials_, &Measurement::merit));
  }

  double failures(const Settings& settings) const {
    return spread_of(ledger_.figures(settings, trials_, &Measurement::failed_expectations)).mean;
  }

  /// It is held against what the search found, and not against the last step, so that small losses do not add up.
  bool keeps_gain(const Settings& simpler) const {
    const Standing own = standing_of(simpler, trials_, problem_, ledger_);
    const Standing found = standing_of(found_, trials_, problem_, ledger_);
    if (own.is_unusable || found.is_unusable) return !own.is_unusable;
    // Coming nearer to an expectation that fails either way is not worth a change.
    const double more_failures = failures(simpler) - failures(found_);
    if (more_failures != 0) return more_failures < 0;
    if (own.more_unplaced > found.more_unplaced) return false;
    // A loss may be put down to noise, but only a small one: a few noisy runs cannot prove that any change is needed.
    constexpr double standard_errors = 1.5, negligible_share = 0.02, largest_share = 0.2;
    const Spread loss = merits(simpler, found_).change;
    const double gain = std::max({0.0, expected_gain_, -found.loss});
    return loss.mean <=
           std::clamp(standard_errors * standard_error(loss), negligible_share * gain, largest_share * gain);
  }

  /// Returns whether it took the place of the best.
  bool try_instead(const Settings& simpler) {
    if (simpler == best_.settings || is_cut_short_) return false;
    is_cut_short_ = !ledger_.measure({&simpler, 1}, trials_);
    if (is_cut_short_ || !keeps_gain(simpler)) return false;
    best_.settings = simpler;
    return true;
  }

  Settings best_with(std::size_t at, Setting setting) const {
    Settings settings = best_.settings;
    settings[at] = std::move(setting);
    return settings;
  }

  void take_back_changes() {
    for (const std::size_t at : space_.changes_in(best_.settings)) {
      const Settings without = best_with(at, space_.start[at]);
      if (try_instead(without) || is_cut_short_ || !ledger_.is_modelled(without)) continue;
      best_.worth[at] = merits(without, best_.settings).change.mean;
    }
  }

  /// A high weight drowns the preferences of pods, also of those that the input does not have.
  Settings with_raised_weights_halved() const {
    Settings settings = best_.settings;
    for (const std::size_t at : space_.changes_in(settings)) {
      if (space_.parameters[at].kind != Parameter::Kind::weight) continue;
      auto& weight = std::get<std::int64_t>(settings[at]);
      weight = std::max((weight + 1) / 2, std::min(weight, std::get<std::int64_t>(space_.start[at])));
    }
    return settings;
  }

  void simplify_values() {
    for (bool was_lowered = true; was_lowered;) was_lowered = try_instead(with_raised_weights_halved());
    for (const std::size_t at : space_.changes_in(best_.settings)) {
      try_instead(best_with(at, plain_form_of(best_.settings[at])));
    }
  }

  const Problem& problem_;
  const SearchSpace& space_;
  Ledger& ledger_;
  TrialRange trials_;
  double expected_gain_;
  BestFound& best_;
  const Settings found_;
  bool is_cut_short_ = false;
};

}  // namespace

void reduce(const Problem& problem, Ledger& ledger, std::size_t first_trial, double expected_gain, BestFound& best) {
  const std::size_t changes = problem.space.changes_in(best.settings).size();
  best.search.is_reduced = changes == 0;
  if (changes == 0) return;
  constexpr std::size_t most_trials = 32;
  const std::size_t expected_configurations = 4 + changes * 3 / 2;
  const std::size_t trials = std::min(most_trials, ledger.runs_until(1) / expected_configurations);
  // With no room for trials of its own, it makes do with the first, on which all has been run.
  Reduction(problem, ledger, trials > 1 ? TrialRange{first_trial, trials} : TrialRange{0, 1}, expected_gain, best)
      .run();
}

}  // namespace koord::sim::tuning
