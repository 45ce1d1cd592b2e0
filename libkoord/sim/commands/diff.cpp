#include "sim/scenario/diff.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/input.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

/// "default" stands for the default configuration, unless a file has that name.
doc::Document read_other_config(const std::string& file) {
  return file == "default" && !std::filesystem::exists(file) ? doc::Document() : doc::read_file(file);
}

std::string config_name(const std::string& file, const Config& config) {
  if (!config.document.root()) return "the default configuration";
  return file.empty() ? "the input's configuration" : file;
}

std::string side_name(const std::string& config, bool configs_differ, std::vector<std::string> files) {
  if (configs_differ) files.insert(files.begin(), config);
  return files.empty() ? "the shared input" : join(files, " with ");
}

/// Adds the files that only this side gets. A configuration among them counts unless an option names one.
void add_own_files(Input& input, const std::vector<std::string>& files, bool has_named_config,
                   const CommonOptions& common) {
  if (files.empty()) return;
  kube::load_objects(files, load_options(common), input.inventory);
  if (!has_named_config) input.configure(common, input.inventory.scheduler_config.root());
}

}  // namespace

Answer diff(const CommonOptions& common, const DiffOptions& options) {
  const bool configs_differ = !options.against_file.empty();
  const bool files_differ = !options.before_files.empty() || !options.after_files.empty();
  if (!configs_differ && !files_differ) {
    throw Error::bad_input("there is nothing to compare", {}, "give --against, --before or --after");
  }

  const doc::Document against = configs_differ ? read_other_config(options.against_file) : doc::Document();

  Answer answer;
  auto& first = answer.keep<Input>(Input::read(common));
  // With the same files, both sides run on the first one's cluster, and the second needs only its configuration.
  auto& second = answer.keep<Input>(Input{{}, first.config, first.run_options});
  second.inventory.notes = first.inventory.notes.with_same_acceptance();
  if (files_differ) second.inventory = first.inventory;
  if (configs_differ) second.configure(common, against.root());
  add_own_files(first, options.before_files, !common.config_file.empty(), common);
  add_own_files(second, options.after_files, !common.config_file.empty() || configs_differ, common);
  first.edit(common);
  second.scenario = first.scenario;
  if (files_differ) second.edit(common);
  const auto settle = [&](Input& input) -> const SettledInput& {
    const kube::SettleOptions settling = input.settle_options();
    return answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  };
  const SettledInput& before = settle(first);
  const SettledInput& after = files_differ ? settle(second) : before;

  Side earlier{side_name(config_name(common.config_file, first.config), configs_differ, options.before_files), before,
               first.config, first.run_options, first.scenario};
  Side later{side_name(config_name(options.against_file, second.config), configs_differ, options.after_files), after,
             second.config, second.run_options, second.scenario};
  auto& runs = answer.keep<Diff>(compare(earlier, later));
  const auto decides_nothing = [&] { return runs.before->tried_count() + runs.after->tried_count() == 0; };
  const bool places_afresh = configs_differ && decides_nothing() && !common.afresh && common.drained.empty();
  if (places_afresh) {
    earlier.scenario.afresh = true;
    later.scenario.afresh = true;
    runs = compare(earlier, later);
  }

  kube::Notes notes = notes_of(*runs.before);
  notes.add_all(notes_of(*runs.after));
  if (!files_differ) notes.add_all(second.inventory.notes);
  if (decides_nothing()) {
    if (configs_differ) throw Error::bad_input("the input has no pod to place, so the configurations decide nothing");
    notes.warn("nothing-compared", "no pod is pending, so no decision was compared: --afresh places the running pods");
  } else if (places_afresh) {
    notes.assume("placed-afresh", "no pod is pending, so the running pods are placed afresh");
  }
  const std::vector<PodChange>& changes = runs.comparison.changes;
  answer.is_good_result =
      options.fail_on == "change" ? changes.empty() : std::ranges::none_of(changes, &PodChange::is_harm);
  answer.result = std::move(runs.comparison);
  answer.notes = notes.all();
  answer.is_strict = common.strict;
  return answer;
}

}  // namespace koord::sim
