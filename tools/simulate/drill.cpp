#include "sim/report/answer.hpp"
#include "simulate/commands.hpp"
#include "simulate/formats.hpp"
#include "simulate/simulation.hpp"

namespace koord::simulate {
namespace {

struct DrillOptions {
  Inputs inputs;
  Reporting reporting;
  std::string label;
};

ExitCode drill(const DrillOptions& options) {
  const Inputs& inputs = options.inputs;
  const sim::Scenario scenario = inputs.scenario();
  auto& written = make_lasting<Written>(Written::read(inputs));
  const auto& stage = make_lasting<sim::Stage>(std::move(written.inventory), inputs.path());
  auto& base = make_lasting<sim::Experiment>(stage.cluster, written.config, written.options, scenario);
  Output out = Output::to_file(options.reporting.file);

  run_to_the_end(base);
  const sim::Drill drill = sim::run_drill(base.run.world(), written.config, written.options, options.label);
  if (options.reporting.format == "junit") {
    sim::write_junit(out, drill, stage.catalog);
  } else {
    options.reporting.write(
        out, "DrillResult", [&](doc::Writer& writer) { sim::write_answer(writer, drill, base); },
        [&] { return sim::page_of(drill, base); }, std::array{sim::Picture{"Before any loss", &base.run}});
  }
  out.finish();
  return exit_code_of(drill.harmful() == 0);
}

}  // namespace

void define_drill(cli::Command command) {
  static DrillOptions options;
  options.inputs.add_to(command);
  command.option("--each", "LABEL", options.label, "Lose the nodes of each value of this label in turn").required();
  options.reporting.add_to(command, {"junit"});
  command.action([] { return drill(options); });
}

}  // namespace koord::simulate
