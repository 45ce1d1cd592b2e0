#include "health/commands.hpp"
#include "health/monitor/history_file.hpp"
#include "health/monitor/state_file.hpp"
#include "health/reports/change_list.hpp"

namespace koord::health {
namespace {

struct HistoryOptions {
  std::string state_path;
  std::string format = "text";
};

ExitCode run_history_command(const HistoryOptions& options) {
  const std::vector<StatusChange> history = read_history(options.state_path);
  // A slip in the path, or a lack of permission, must not pass for a quiet node.
  if (history.empty()) StateFile(options.state_path).load_existing();
  Output out = Output::to_stdout();
  if (options.format == "json") write_history_json(out, history);
  if (options.format == "text") write_history_table(out, history);
  out.finish();
  return ExitCode::good;
}

}  // namespace

void define_history(cli::Command command) {
  const auto options = std::make_shared<HistoryOptions>();
  command.option("--state", "FILE", options->state_path, "The state of a job or daemon").required();
  command.option("-o,--output", "FORMAT", options->format, "The form of the list").one_of({"text", "json"});
  command.examples({"koordctl health history --state /run/koordctl/health.json"});
  command.action([options] { return run_history_command(*options); });
}

}  // namespace koord::health
