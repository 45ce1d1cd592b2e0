#include <cstdio>

#include "health/commands.hpp"
#include "health/model/plugin_protocol.hpp"
#include "health/monitor/outputs.hpp"
#include "health/monitor/runs.hpp"
#include "health/monitor_options.hpp"
#include "health/reports/exit_codes.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

struct CheckCommandOptions {
  MonitorOptions monitor;
  std::string format = "text";
  std::string output_file;
  FailOnOption fail_on;
  bool quiet = false;
  bool watch = false;

  bool writes_to_file() const { return !output_file.empty() && output_file != "-"; }
};

void write_report(const CheckCommandOptions& options, const Report& report) {
  const bool to_file = options.writes_to_file();
  // A file that was not renewed would go on telling of the last problem.
  if (options.quiet && !to_file && !is_problem(report.status())) return;
  Output out = to_file ? Output::to_file(options.output_file) : Output::to_stdout();
  if (options.format == "text") {
    constexpr std::string_view clear_screen = "\x1b[H\x1b[J";
    if (options.watch && !options.quiet && out.wants_colour()) out.write(clear_screen);
    write_table(out, report);
  }
  if (options.format == "json") write_json(out, report, options.watch && !to_file);
  if (options.format == "nagios") write_nagios(out, report);
  if (options.format == "npd") write_npd(out, report);
  if (options.format == "prometheus") write_prometheus(out, report);
  out.finish();
}

ExitCode run_check_command(const CheckCommandOptions& options, std::optional<int>& plugin_exit_code) {
  if (options.writes_to_file()) declare_output(options.output_file);
  const WriteReport write = [&](const Report& report) { write_report(options, report); };
  if (options.watch) {
    watch(options.monitor, write, options.writes_to_file());
    return ExitCode::good;
  }
  const SingleRun run = check_once(options.monitor, write);
  const ExitCode code = exit_code_for(run.report, options.fail_on.status());
  if (options.format == "nagios") plugin_exit_code = plugin_exit_of(run.report.status());
  if (options.format == "npd") plugin_exit_code = npd_exit_of(code);
  return code == ExitCode::good && run.failed_to_publish ? ExitCode::could_not_run : code;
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
  command.option("-o,--output", "FORMAT", options->format, "The form of the report")
      .one_of({"text", "json", "nagios", "npd", "prometheus"});
  command.option("--output-file", "FILE", options->output_file, "Write the report here, atomically");
  command.flag("-q,--quiet", options->quiet, "Print nothing while all is well");
  options->fail_on.add_to(command);
  command.flag("--watch", options->watch, "Repeat every --interval until interrupted");
  add_monitor_options(command, options->monitor);
  command.footer(
      "Examples:\n"
      "  koordctl health\n"
      "  koordctl health --only load5,freeMemory -o json\n"
      "  koordctl health --quiet --state /run/koordctl/health.json");
  command.action([options, &plugin_exit_code] {
    try {
      return run_check_command(*options, plugin_exit_code);
    } catch (const Error& error) {
      if (options->format == "nagios" || options->format == "npd") {
        plugin_exit_code = report_failure_as_plugin(options->format, error.what());
      }
      throw;
    }
  });
}

}  // namespace koord::health
