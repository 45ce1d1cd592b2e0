#include <cstdio>

#include "health/commands.hpp"
#include "health/model/plugin_protocol.hpp"
#include "health/monitor/runs.hpp"
#include "health/monitor_options.hpp"
#include "health/reports/exit_codes.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

struct CheckCommandOptions {
  MonitorOptions monitor;
  OutputOptions output;
  FailOnOption fail_on;
  bool watch = false;
};

ExitCode run_check_command(const CheckCommandOptions& options, std::optional<int>& plugin_exit_code) {
  if (options.watch) {
    watch(options.monitor, options.output);
    return ExitCode::good;
  }
  const SingleRun run = check_once(options.monitor, options.output);
  const ExitCode code = exit_code_for(run.report, options.fail_on.status());
  if (options.output.format == "nagios") plugin_exit_code = plugin_exit_of(run.report.status());
  if (options.output.format == "npd") plugin_exit_code = npd_exit_of(code);
  return code == ExitCode::good && !run.is_delivered ? ExitCode::could_not_run : code;
}

}  // namespace

int report_failure_as_plugin(std::string_view format, std::string_view why) {
  Output out = Output::to_memory();
  if (format == "nagios") write_nagios_failure(out, why);
  if (format == "npd") write_npd_failure(out, why);
  // Not through an Output, which throws: standard output may be what failed.
  std::fputs(out.take().c_str(), stdout);
  std::fflush(stdout);
  return format == "nagios" ? plugin_exit_of(Status::unknown) : npd_exit_unknown;
}

void define_check(cli::Command command, std::optional<int>& plugin_exit_code) {
  const auto options = std::make_shared<CheckCommandOptions>();
  command.flag("--watch", options->watch, "Repeat every --interval until interrupted");
  cli::Command output = command.group("Verdict and output");
  output.option("-o,--output", "FORMAT", options->output.format, "The form of the report").one_of(report_formats);
  output.option("--output-file", "FILE", options->output.file, "Write the report here, whole or not at all");
  output.option("--also", "FORMAT=FILE", options->output.also, "Also write the whole report to this file");
  output.flag("-q,--quiet", options->output.quiet, "Print nothing while all is well");
  output.flag("--on-change", options->output.on_change, "Print only what changed since the last run");
  options->fail_on.add_to(output);
  add_monitor_options(command, options->monitor);
  command.examples({"koordctl health", "koordctl health --on-change --state /run/koordctl/health.json"});
  command.action([options, &plugin_exit_code] {
    try {
      return run_check_command(*options, plugin_exit_code);
    } catch (const Error& error) {
      if (options->output.format == "nagios" || options->output.format == "npd") {
        plugin_exit_code = report_failure_as_plugin(options->output.format, error.what());
      }
      throw;
    }
  });
}

}  // namespace koord::health
