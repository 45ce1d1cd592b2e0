#include "sim/scenario/diff.hpp"

#include "sim/commands/behaviour_blame.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/commands/diff_sides.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

/// Two configurations or releases with no pending pod to decide on are compared on the running pods. The sides'
/// scenarios then say so.
Diff compare_decisions(Side& earlier, Side& later, bool schedulers_differ, const CommonOptions& common,
                       kube::Notes& notes) {
  Diff runs = compare(earlier, later);
  const auto decides_nothing = [&] { return runs.before->tried_count() + runs.after->tried_count() == 0; };
  const bool places_afresh = schedulers_differ && decides_nothing() && !common.afresh && common.drained.empty();
  if (places_afresh) {
    earlier.scenario.afresh = true;
    later.scenario.afresh = true;
    runs = compare(earlier, later);
  }
  notes.add_all(notes_of(*runs.before));
  notes.add_all(notes_of(*runs.after));
  if (decides_nothing()) {
    if (schedulers_differ) throw Error::bad_input("the input has no pod to place, so the two sides decide nothing");
    notes.warn("nothing-compared", "no pod is pending, so no decision was compared: --afresh places the running pods");
  } else if (places_afresh) {
    notes.assume("placed-afresh", "no pod is pending, so the running pods are placed afresh");
  }
  return runs;
}

bool passes_as(std::string_view fail_on, const Comparison& comparison) {
  if (fail_on == "change") return comparison.changes.empty();
  return comparison.crowdings.empty() && std::ranges::none_of(comparison.changes, &PodChange::is_harm);
}

/// The expectations are for the second run.
void judge_comparison(Diff& runs, std::span<const Expectation> expectations, const DiffOptions& options,
                      Answer& answer) {
  Comparison& comparison = runs.comparison;
  if (!options.fail_on.empty() || expectations.empty())
    comparison.is_good = passes_as(options.fail_on.empty() ? "change" : options.fail_on, comparison);
  if (expectations.empty()) return;
  for (Verdict& verdict : judge(expectations, *runs.after)) {
    if (options.against_files.size() > 1) verdict.title.insert(0, comparison.after + ": ");
    comparison.is_good = comparison.is_good && verdict.holds();
    answer.verdicts.push_back(std::move(verdict));
  }
}

}  // namespace

Answer diff(const CommonOptions& common, const DiffOptions& options) {
  const bool configs_differ = !options.against_files.empty();
  const bool files_differ = !options.before_files.empty() || !options.after_files.empty();
  const std::optional<kube::WrittenVersion> other_version = other_version_of(options);
  const bool inputs_differ = files_differ || other_version;

  const std::vector<Expectation> expectations = read_expectations(common);
  std::vector<doc::Document> other_configs;
  for (const std::string& file : options.against_files) other_configs.push_back(read_other_config(file));

  Answer answer;
  auto& first = answer.keep<Input>(Input::read(common));
  // With the same files, both sides run on the first one's cluster, and the second needs only its configuration.
  auto& second = answer.keep<Input>(Input{{}, first.config, first.run_options});
  second.inventory.notes = first.inventory.notes.with_same_acceptance();
  second.inventory.release = first.inventory.release;
  if (inputs_differ) second.inventory = first.inventory;
  if (other_version) upgrade_control_plane(second, *other_version, common);
  if (configs_differ) second.configure(common, other_configs.front().root());
  add_own_files(first, options.before_files, !common.config_file.empty(), common);
  add_own_files(second, options.after_files, !common.config_file.empty() || configs_differ, common);
  first.edit(common);
  second.scenario = first.scenario;
  if (inputs_differ) second.edit(common);
  std::optional<Input> unsettled = other_version ? std::optional(first) : std::nullopt;
  const auto settle = [&](Input& input) -> const SettledInput& {
    const kube::SettleOptions settling = input.settle_options();
    return answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  };
  const SettledInput& before = settle(first);
  const SettledInput& after = inputs_differ ? settle(second) : before;

  Side earlier{side_name(config_name(common.config_file, first.config), configs_differ, options.before_files), before,
               first.config, first.run_options, first.scenario};
  if (other_version) earlier.name = "Kubernetes " + before.catalog.release().version().text();
  kube::Notes notes = before.catalog.inventory().notes.with_same_acceptance();
  Comparisons comparisons;
  for (std::size_t at = 0; at < std::max<std::size_t>(1, other_configs.size()); ++at) {
    // Further configurations run on the second side's cluster.
    Input& own = at == 0 ? second : answer.keep<Input>(Input{{}, first.config, first.run_options});
    if (at > 0) {
      own.inventory.notes = notes.with_same_acceptance();
      own.inventory.release = after.catalog.release();
      own.configure(common, other_configs[at].root());
    }
    const std::string name = config_name(configs_differ ? options.against_files[at] : "", own.config);
    Side later{side_name(name, configs_differ, options.after_files), after, own.config, own.run_options,
               second.scenario};
    if (other_version) later.name = after.catalog.release().version().text();
    Side compared = earlier;
    auto& runs = answer.keep<Diff>(compare_decisions(compared, later, configs_differ || other_version, common, notes));
    if (unsettled) {
      unsettled->scenario = compared.scenario;
      blame_behaviours(runs, *unsettled, after.catalog.release(), common);
    }
    if (at > 0 || !inputs_differ) notes.add_all(own.inventory.notes);
    judge_comparison(runs, expectations, options, answer);
    comparisons.push_back(std::move(runs.comparison));
  }
  answer.is_good_result = std::ranges::all_of(comparisons, &Comparison::is_good);
  answer.result = std::move(comparisons);
  conclude(answer, common, notes, before.catalog.inventory());
  return answer;
}

}  // namespace koord::sim
