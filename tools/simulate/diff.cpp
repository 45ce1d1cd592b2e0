#include <unistd.h>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "sim/report/answer.hpp"
#include "simulate/commands.hpp"
#include "simulate/formats.hpp"
#include "simulate/simulation.hpp"

namespace koord::simulate {
namespace {

struct DiffOptions {
  Inputs inputs;
  Reporting reporting;
  std::string against_file, fail_on = "change";
  std::vector<std::string> before_files, after_files;
};

/// "default" stands for the default configuration, unless a file has that name.
doc::Document read_config(const std::string& file) {
  return file == "default" && ::access(file.c_str(), F_OK) != 0 ? doc::Document() : doc::read_file(file);
}

std::string config_name(const std::string& file, const sim::Config& config) {
  if (!config.document.root()) return "the default configuration";
  return file.empty() ? "the input's configuration" : file;
}

std::string side_name(const std::string& config, bool configs_differ, std::vector<std::string> files) {
  if (configs_differ) files.insert(files.begin(), config);
  return files.empty() ? "the shared input" : join(files, " with ");
}

ExitCode diff(const DiffOptions& options) {
  const Inputs& inputs = options.inputs;
  const bool configs_differ = !options.against_file.empty(),
             files_differ = !options.before_files.empty() || !options.after_files.empty();
  if (!configs_differ && !files_differ)
    throw Error::bad_input("there is nothing to compare", {}, "give --against, --before or --after");
  const sim::Scenario scenario = inputs.scenario();
  const doc::Document against = configs_differ ? read_config(options.against_file) : doc::Document();
  auto& first = make_lasting<Written>(Written::read(inputs));
  auto& second =
      make_lasting<Written>(Written{files_differ ? first.inventory : kube::Inventory(), first.config, first.options});
  if (configs_differ) second.configure(inputs, against.root());
  const auto stage_of = [&](Written& written, const std::vector<std::string>& own_files) -> const sim::Stage& {
    kube::load_objects(own_files, inputs.loading(false), written.inventory);
    if (!own_files.empty() && inputs.config_file.empty() && (!configs_differ || &written == &first)) {
      written.configure(inputs, written.inventory.scheduler_config.root());
    }
    return make_lasting<sim::Stage>(std::move(written.inventory), inputs.path());
  };
  const sim::Stage& before = stage_of(first, options.before_files);
  const sim::Stage& after = files_differ ? stage_of(second, options.after_files) : before;
  Output out = Output::to_file(options.reporting.file);

  const sim::Side earlier{
      side_name(config_name(inputs.config_file, first.config), configs_differ, options.before_files), before.cluster,
      first.config, first.options};
  const sim::Side later{
      side_name(config_name(options.against_file, second.config), configs_differ, options.after_files), after.cluster,
      second.config, second.options};
  auto& diff = make_lasting<sim::Diff>(sim::compare(earlier, later, scenario));
  sim::Comparison& comparison = diff.comparison;
  if (!files_differ) {
    for (const std::string_view text : second.inventory.notes.texts(kube::Note::Kind::warning))
      comparison.warnings.emplace_back(text);
  }
  if (diff.before->queue.empty() && diff.after->queue.empty()) {
    comparison.warnings.emplace_back(
        "no pod is pending, so no decision was compared: --afresh places the running pods");
  }
  const bool is_good = options.fail_on == "change" ? comparison.changes.empty()
                                                   : std::ranges::none_of(comparison.changes, &sim::PodChange::is_harm);
  const auto make_page = [&] {
    sim::Page page = sim::page_of(comparison);
    page.is_good = is_good;
    return page;
  };
  options.reporting.write(
      out, "DiffResult", [&](doc::Writer& writer) { sim::write_answer(writer, comparison); }, make_page,
      std::array{sim::Picture{"Before: " + comparison.before, &diff.before->run},
                 sim::Picture{"After: " + comparison.after, &diff.after->run}});
  out.finish();
  return exit_code_of(is_good);
}

}  // namespace

void define_diff(cli::Command command) {
  static DiffOptions options;
  options.inputs.add_to(command);
  command.option("--against", "FILE", options.against_file, "The configuration of the second run, or \"default\"");
  command.option("--before", "PATH", options.before_files, "Manifests that only the first run gets");
  command.option("--after", "PATH", options.after_files, "Manifests that only the second run gets");
  command
      .option("--fail-on", "WHAT", options.fail_on,
              "Exit with 1 on any change, or only if a pod newly fails or is evicted")
      .one_of({"change", "harm"});
  options.reporting.add_to(command);
  command.action([] { return diff(options); });
}

}  // namespace koord::simulate
