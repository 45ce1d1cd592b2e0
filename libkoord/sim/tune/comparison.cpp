#include "sim/tune/comparison.hpp"

#include "sim/scenario/seeds.hpp"
#include "sim/tune/statistics.hpp"

namespace koord::sim::tuning {
namespace {

class PairedRuns {
 public:
  using Figure = std::function<double(const Measurement&)>;

  PairedRuns(const Settings& start, const Settings& tuned, const Ledger& ledger, std::size_t count) {
    for (std::size_t trial = 0; trial < count; ++trial) {
      pairs_.emplace_back(ledger.find(start, trial), ledger.find(tuned, trial));
    }
  }

  const Measurement& start(std::size_t trial) const { return *pairs_[trial].first; }
  const Measurement& tuned(std::size_t trial) const { return *pairs_[trial].second; }

  /// Of the trials from `first` on, in steps of `step`.
  PairedFigure of(const Figure& figure, std::size_t first = 0, std::size_t step = 1) const {
    std::vector<double> before, after;
    for (std::size_t trial = first; trial < pairs_.size(); trial += step) {
      before.push_back(figure(start(trial)));
      after.push_back(figure(tuned(trial)));
    }
    return paired(before, after);
  }

  std::vector<Tuning::Size> sizes(bool has_clock) const {
    std::set<TaskSize> all;
    for (const auto& [before, after] : pairs_) {
      for (const auto& entry : before->by_size) all.insert(entry.first);
      for (const auto& entry : after->by_size) all.insert(entry.first);
    }
    std::vector<Tuning::Size> sizes;
    for (const TaskSize& size : all) {
      const auto of_size = [&](const Measurement& run) {
        return run.by_size.contains(size) ? run.by_size.at(size) : Measurement::Placements();
      };
      sizes.push_back({size.label, of([&](const Measurement& run) { return of_size(run).pods; }).start.mean,
                       of([&](const Measurement& run) { return of_size(run).placed; })});
      if (has_clock) sizes.back().wait = of([&](const Measurement& run) { return of_size(run).wait_seconds; });
    }
    return sizes;
  }

  /// The title of the first expectation that fails in more runs than with the start, or empty.
  std::string expectation_that_suffers() const {
    for (std::size_t at = 0; at < start(0).verdicts.size(); ++at) {
      const PairedFigure holding = of([&](const Measurement& run) { return run.verdicts[at].holds(); });
      if (holding.change.mean < 0) return start(0).verdicts[at].title;
    }
    return "";
  }

 private:
  std::vector<std::pair<const Measurement*, const Measurement*>> pairs_;
};

Tuning::Outcome outcome_of_runs(const PairedRuns& runs, const Problem& problem, const TrialPlan& plan,
                                const Tuning& result) {
  using enum Tuning::Outcome;
  const bool gains = runs.of(&Measurement::merit).rises();
  const bool meets_more = runs.of(&Measurement::failed_expectations).falls();
  if (!gains && !meets_more) return no_gain;
  // A harm need not be beyond the noise to count.
  if (!result.failed_expectation.empty()) return fails_expectations;
  if (problem.must_place_as_many && result.unplaced.change.mean > 0) return leaves_more_pods;
  if (!meets_more && plan.orders == Orders::mixed && runs.of(&Measurement::merit, 0, 2).falls())
    return worse_in_given_order;
  return gains ? gain : meets_expectations;
}

}  // namespace

void compare_with_start(const Problem& problem, const Settings& tuned, const Ledger& ledger, const TrialPlan& plan,
                        std::size_t count, Tuning& result) {
  const PairedRuns runs(problem.space.start, tuned, ledger, count);
  for (std::size_t number = 0; number < count; ++number) {
    const auto [input, is_shuffled, seed] = plan[number];
    result.runs.push_back({input->name, is_shuffled, seed, runs.start(number).figure, runs.tuned(number).figure});
    if (number < plan.period())
      result.groups.push_back({input->name, is_shuffled, runs.of(&Measurement::figure, number, plan.period())});
  }
  result.result = runs.of(&Measurement::figure);
  result.unplaced = runs.of(&Measurement::unplaced);
  result.nodes = runs.of(&Measurement::nodes);
  result.evictions = runs.of(&Measurement::evictions);
  result.mean_wait = runs.of(&Measurement::mean_wait_seconds);
  result.worst_wait = runs.of(&Measurement::worst_wait_seconds);
  result.sizes = runs.sizes(result.has_clock);
  result.failed_expectation = runs.expectation_that_suffers();
  result.outcome = outcome_of_runs(runs, problem, plan, result);
}

std::vector<Verdict> verdicts_of(const Settings& settings, const Ledger& ledger, const TrialPlan& plan,
                                 std::size_t count) {
  const auto of_trial = [&](std::uint64_t number) {
    std::vector<Verdict> verdicts = ledger.find(settings, number)->verdicts;
    const Trial trial = plan[number];
    for (Verdict& verdict : verdicts) {
      if (verdict.holds()) continue;
      if (trial.is_shuffled) verdict.finding.insert(0, "with the pods shuffled, ");
      if (!trial.input->name.empty()) verdict.finding.insert(0, "on " + trial.input->name + ", ");
    }
    return verdicts;
  };
  std::vector<Verdict> verdicts = of_trial(0);
  add_seeds(verdicts, 0, count, of_trial);
  return verdicts;
}

}  // namespace koord::sim::tuning
