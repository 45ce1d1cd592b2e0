#include "sim/report/answer.hpp"
#include "simulate/commands.hpp"
#include "simulate/formats.hpp"
#include "simulate/simulation.hpp"

namespace koord::simulate {
namespace {

struct CapacityOptions {
  Inputs inputs;
  Reporting reporting;
  std::string copies_file, node_file;
  std::int64_t at_least = 1;
};

template <typename Answer>
void report_capacity(Output& out, const Reporting& reporting, std::string_view kind, const Answer& answer,
                     bool is_good) {
  const auto make_page = [&] {
    sim::Page page = sim::page_of(answer);
    page.is_good = is_good;
    return page;
  };
  reporting.write(
      out, kind, [&](doc::Writer& writer) { sim::write_answer(writer, answer); }, make_page,
      std::array{sim::Picture{"", &answer.last.experiment->run}});
  out.finish();
}

void report_new_nodes(Output& out, const Reporting& reporting, const sim::NewNodes& nodes) {
  if (!reporting.is_text()) return report_capacity(out, reporting, "NewNodesResult", nodes, nodes.is_enough());
  sim::print_page(out, sim::opening_of(nodes), false);
  out.write('\n');
  sim::print_run(out, *nodes.last.experiment, {}, reporting.format == "wide");
  out.finish();
}

ExitCode measure_capacity(const CapacityOptions& options) {
  if (options.copies_file.empty() && options.node_file.empty())
    throw Error::bad_input("give --copies-of FILE or --add-node TEMPLATE");
  const Inputs& inputs = options.inputs;
  const sim::Scenario scenario = inputs.scenario();
  const auto& written = make_lasting<Written>(Written::read(inputs));
  const sim::Question question{written.inventory, inputs.path(), written.config, written.options, scenario};
  Output out = Output::to_file(options.reporting.file);
  if (options.copies_file.empty()) {
    const auto& nodes =
        make_lasting<sim::NewNodes>(sim::count_new_nodes(question, options.node_file, inputs.loading(false)));
    report_new_nodes(out, options.reporting, nodes);
    return exit_code_of(nodes.is_enough());
  }
  const auto& copies =
      make_lasting<sim::Copies>(sim::count_copies(question, options.copies_file, inputs.loading(false)));
  const bool is_enough = std::cmp_greater_equal(copies.count, options.at_least);
  report_capacity(out, options.reporting, "CapacityResult", copies, is_enough);
  return exit_code_of(is_enough);
}

}  // namespace

void define_capacity(cli::Command command) {
  static CapacityOptions options;
  options.inputs.add_to(command);
  const cli::Option copies =
      command.option("--copies-of", "FILE", options.copies_file, "Count how many more of this Pod or workload fit");
  command.option("--at-least", "N", options.at_least, "Exit with 1 if fewer copies fit")
      .between(0, kube::most_pods)
      .needs(copies);
  command.option("--add-node", "TEMPLATE", options.node_file, "Find the fewest such Nodes with which everything fits")
      .excludes(copies);
  options.reporting.add_to(command);
  command.action([] { return measure_capacity(options); });
}

}  // namespace koord::simulate
