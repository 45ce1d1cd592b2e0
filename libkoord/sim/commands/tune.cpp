#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/writer.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/commands/tune_inputs.hpp"
#include "sim/script/scripts.hpp"
#include "sim/tune/changes.hpp"
#include "sim/tune/comparison.hpp"
#include "sim/tune/config_settings.hpp"
#include "sim/tune/interruptions.hpp"
#include "sim/tune/search.hpp"
#include "sim/tune/survey.hpp"

namespace koord::sim {
namespace {

/// What --budget says: runs, a time, or neither for the default.
struct AskedBudget {
  std::optional<std::int64_t> runs;
  std::optional<Duration> time;

  explicit AskedBudget(const std::string& text) : runs(parse_integer(text)) {
    if (text.empty()) return;
    if (!runs) time = parse_duration(text);
    const bool are_runs = runs && *runs >= 2 && *runs <= std::int64_t{tuning::most_runs};
    if (are_runs || (time && *time > Duration::zero())) return;
    throw Error::bad_input(
        fmt::format("must be a number of runs from 2 to {}, or a time such as 5m", tuning::most_runs),
        {.field = "--budget"});
  }
};

tuning::Orders orders_of(const TuneOptions& options) {
  using enum tuning::Orders;
  // Whoever names files to report on has brought orders of their own.
  if (options.orders.empty()) return options.reported_files.empty() ? mixed : given;
  if (options.orders == "given") return given;
  return options.orders == "mixed" ? mixed : shuffled;
}

std::set<std::string, std::less<>> kept_plugins(const TuneOptions& options, const Config& start) {
  std::vector<std::string_view> known{"NodeResourcesFit", "NodeResourcesBalancedAllocation"};
  for (const Profile& profile : start.profiles) {
    for (const ConfiguredPlugin& plugin : profile.plugins) known.push_back(plugin.kind.name);
  }
  std::set<std::string, std::less<>> kept;
  for (const std::string& list : options.kept_plugins) {
    for (const std::string_view word : split(list, ",")) {
      const std::string_view name = trim(word);
      if (std::ranges::count(known, name) == 0) {
        throw Error::bad_input(fmt::format("the configuration has no plugin \"{}\"", name), {.field = "--keep"},
                               did_you_mean(name, known));
      }
      kept.emplace(name);
    }
  }
  return kept;
}

/// Runs the start once, so that what is wrong with an input shows before the search. Returns its number of pods.
std::size_t try_input(tuning::TrialInput& input, const Config& start, tuning::Survey& survey, kube::Notes& notes) {
  while (true) {
    try {
      const tuning::Measurement measured = input.run(start, survey.watch(input.catalog(), input.options(0)), false);
      notes.add_all(measured.notes);
      if (measured.pods() > 0 && measured.lacks_times) {
        throw Error::bad_input("no pod ends or arrives later, so there is nothing to replay", {.file = input.name},
                               "give --trace, or pods with times as in man koordctl-trace");
      }
      if (measured.pods() > 0) return measured.pods();
    } catch (const SparesRanOut& shortage) {
      input.plan_more_nodes(shortage);
      continue;
    }
    if (!input.place_afresh()) {
      throw Error::bad_input("the input has no pod to place, so no configuration decides anything",
                             {.file = input.name});
    }
    notes.assume("placed-afresh", "no pod is pending, so the running pods are placed afresh");
  }
}

/// A search and its report.
class Tuner {
 public:
  Tuner(const CommonOptions& common, const TuneOptions& options, const TuneInputs& inputs)
      : common_(common), options_(options), inputs_(inputs), notes_(accepting_notes(common)) {
    // Each --seed has a range of seeds to itself, with the report's at its start and the search's after them.
    const std::uint64_t first_seed = static_cast<std::uint64_t>(common.seed) * 2 * tuning::most_runs + 1;
    report_plan_ = {inputs.reported, orders_of(options), first_seed};
    search_plan_ = {inputs.searched, orders_of(options), first_seed + tuning::most_runs};
    survey_inputs();
  }

  const kube::Notes& notes() const { return notes_; }

  /// Returns the configuration to write.
  doc::Document run(const AskedBudget& asked, const tuning::Interruptions& interruptions, Answer& answer) {
    Tuning result{.goal = inputs_.goal().described(options_.goal),
                  .written_file = options_.written_file,
                  .has_clock = inputs_.goal().has_clock,
                  .repeats_order = options_.reported_files.empty() && report_plan_.orders == tuning::Orders::given};
    const tuning::BestFound best = search(asked, result.goal, interruptions);
    result.search = best.search;
    result.search.was_interrupted = interruptions.count() > 0;
    result.changes = tuning::explain_changes(inputs_.start, space_, best);
    check(best.settings, interruptions, result, answer);
    const doc::Document written = document_of(result.is_tuned_written() ? best.settings : space_.start);
    answer.is_good_result = answer.verdicts_hold() && result.outcome != Tuning::Outcome::unchecked;
    answer.result = std::move(result);
    return written;
  }

 private:
  void survey_inputs() {
    tuning::Survey survey;
    for (const auto& input : inputs_.searched) {
      most_pods_ = std::max(most_pods_, try_input(*input, inputs_.start, survey, notes_));
      survey.count_requests(input->catalog());
    }
    if (inputs_.reported != inputs_.searched) {
      tuning::Survey unused;
      for (const auto& input : inputs_.reported) try_input(*input, inputs_.start, unused, notes_);
    }
    constexpr std::size_t most_resources = 6;
    std::vector<std::string> resources = survey.resources();
    std::ranges::stable_partition(resources, [&](const std::string& name) { return name == inputs_.goal().resource; });
    resources.resize(std::min(resources.size(), most_resources));
    space_ = survey.space_of(inputs_.start, resources, kept_plugins(options_, inputs_.start));
    if (space_.parameters.empty()) {
      throw Error::bad_input("the configuration has nothing to tune for these pods", {},
                             "see that a profile has their schedulerName, and that --keep leaves a plugin");
    }
  }

  tuning::Problem problem() const { return {space_, inputs_.goal().gains_by_fewer_pods()}; }

  doc::Document document_of(const tuning::Settings& settings) const {
    return tuning::with_settings(inputs_.start, space_, settings);
  }

  tuning::PlanRunner runner_of(const tuning::TrialPlan& plan, bool keeps_notes) const {
    const auto configure = [this](const tuning::Settings& settings) {
      // The start's notes are in the input's, and a change adds none.
      kube::Notes notes = notes_.with_same_acceptance();
      return read_config(scripts_, release_, document_of(settings).root(), notes);
    };
    return {plan, space_.start, configure, keeps_notes};
  }

  /// Each input and kind of order gets as many.
  std::size_t report_pairs() const {
    const std::size_t usual = std::clamp<std::size_t>(tuning::Budget::usual_runs(most_pods_) / 40, 12, 50);
    const std::size_t wanted = options_.seeds > 0 ? options_.seeds : usual;
    const std::size_t period = report_plan_.period();
    return (wanted + period - 1) / period * period;
  }

  tuning::BestFound search(const AskedBudget& asked, const Tuning::Goal& goal,
                           const tuning::Interruptions& interruptions) const {
    const tuning::Budget budget = asked.time
                                      ? tuning::Budget(*asked.time, 2 * report_pairs())
                                      : tuning::Budget(asked.runs.value_or(tuning::Budget::usual_runs(most_pods_)));
    std::string activity = "searching";
    tuning::PlanRunner runner = runner_of(search_plan_, /*keeps_notes=*/false);
    tuning::Ledger ledger(runner, budget,
                          {.should_stop = [&] { return interruptions.count() > 0; },
                           .on_progress = [&](std::size_t done, std::size_t total) { show(activity, done, total); }});
    return tuning::search(problem(), ledger, common_.seed, [&](double gain) {
      activity = fmt::format("searching (best gain so far {})", goal.change_text(std::max(0.0, gain)));
    });
  }

  /// Makes the report's runs. Only a second interruption stops them.
  void check(const tuning::Settings& tuned, const tuning::Interruptions& interruptions, Tuning& result,
             Answer& answer) {
    const std::size_t pairs = report_pairs();
    const auto show_progress = [&](std::size_t done, std::size_t total) {
      show(interruptions.count() > 0 ? "checking the best so far (interrupt again to skip this)" : "checking the best",
           done, total);
    };
    tuning::PlanRunner runner = runner_of(report_plan_, /*keeps_notes=*/true);
    tuning::Ledger ledger(runner, tuning::Budget(tuned == space_.start ? pairs : 2 * pairs),
                          {.should_stop = [&] { return interruptions.count() > 1; }, .on_progress = show_progress});
    if (!ledger.measure(std::vector{space_.start, tuned}, {0, pairs})) {
      result.outcome = Tuning::Outcome::unchecked;
      return;
    }
    const bool is_modelled = ledger.is_modelled(tuned);
    if (!is_modelled) {
      result.changes.clear();
      ++result.search.not_modelled;
    }
    tuning::compare_with_start(problem(), is_modelled ? tuned : space_.start, ledger, report_plan_, pairs, result);
    const tuning::Settings& written = result.is_tuned_written() ? tuned : space_.start;
    answer.verdicts = tuning::verdicts_of(written, ledger, report_plan_, pairs);
    for (std::size_t trial = 0; trial < pairs; ++trial) notes_.add_all(ledger.find(written, trial)->notes);
  }

  void show(std::string_view activity, std::size_t done, std::size_t total) const {
    if (options_.on_progress) options_.on_progress(activity, done, total);
  }

  const CommonOptions& common_;
  const TuneOptions& options_;
  const TuneInputs& inputs_;
  const Scripts scripts_{common_.plugin_files, common_.on_script_stall};
  const kube::Release release_ = inputs_.searched.front()->catalog().release();
  kube::Notes notes_;
  tuning::TrialPlan search_plan_, report_plan_;
  tuning::SearchSpace space_;
  std::size_t most_pods_ = 0;
};

}  // namespace

Answer tune(const CommonOptions& common, const TuneOptions& options) {
  const AskedBudget budget(options.budget);
  Answer answer;
  const auto& inputs = answer.keep<TuneInputs>(TuneInputs::read(common, options));
  // An extender's URL and its TLS settings may hold secrets.
  Output out = inputs.start.extenders.empty() ? Output::to_file(options.written_file)
                                              : Output::to_private_file(options.written_file);
  Tuner tuner(common, options, inputs);

  const tuning::Interruptions interruptions;
  const doc::Document written = tuner.run(budget, interruptions, answer);
  const auto writer = options.written_file.ends_with(".json") ? doc::json_writer(out) : doc::yaml_writer(out);
  writer->value(written.root().value());
  out.finish();
  conclude(answer, common, tuner.notes(), inputs.searched.front()->catalog().inventory());
  return answer;
}

}  // namespace koord::sim
