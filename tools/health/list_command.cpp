#include "health/commands.hpp"
#include "health/reports/check_list.hpp"

namespace koord::health {
namespace {

struct ListOptions {
  std::string config_path;
  std::string format = "text";
};

ExitCode run_list_command(const ListOptions& options) {
  const Config config = load_config(options.config_path);
  Output out = Output::to_stdout();
  if (options.format == "json") write_json(out, config);
  if (options.format == "text") write_table(out, config);
  out.finish();
  return ExitCode::good;
}

}  // namespace

void define_list(cli::Command command) {
  const auto options = std::make_shared<ListOptions>();
  command.option("--config", "FILE", options->config_path, "Show the checks as this config sets them up");
  command.option("-o,--output", "FORMAT", options->format, "The form of the list").one_of({"text", "json"});
  command.examples({"koordctl health list --config thresholds.yaml"});
  command.action([options] { return run_list_command(*options); });
}

}  // namespace koord::health
