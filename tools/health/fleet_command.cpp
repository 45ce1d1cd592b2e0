#include "common/kube_options.hpp"
#include "health/commands.hpp"
#include "health/reports/exit_codes.hpp"
#include "health/reports/fleet_list.hpp"
#include "health/sources/fleet_source.hpp"

namespace koord::health {
namespace {

struct FleetOptions {
  FleetQuery query;
  std::string format = "text";
  FailOnOption fail_on;
  bool lists_all = false;
};

ExitCode run_fleet_command(const FleetOptions& options) {
  const Fleet fleet = read_fleet(options.query);
  Output out = Output::to_stdout();
  if (options.format == "json") write_json(out, fleet, options.lists_all);
  if (options.format == "text") write_table(out, fleet, options.lists_all);
  out.finish();
  return exit_code_for(fleet, options.fail_on.status());
}

}  // namespace

void define_fleet(cli::Command command) {
  const auto options = std::make_shared<FleetOptions>();
  FleetQuery& query = options->query;
  const cli::Option files =
      command.option("-f,--file", "PATH", query.files, "Read the Nodes from here, not from the API server");
  command.option("-l,--selector", "SELECTOR", query.selector, "Only the nodes with these labels").excludes(files);
  command.option("--silent-after", "DURATION", query.silent_after, "A node not heard from for this long is silent");
  command.flag("--all", options->lists_all, "List the healthy nodes too");
  options->fail_on.add_to(command);
  command.option("-o,--output", "FORMAT", options->format, "The form of the list").one_of({"text", "json"});
  cli::add_cluster_options(command, query.kube);
  command.has_own_manual_page();
  command.examples({"koordctl health fleet -l pool=gpu --all"});
  command.action([options] { return run_fleet_command(*options); });
}

}  // namespace koord::health
