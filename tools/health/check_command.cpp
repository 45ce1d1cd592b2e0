#include <cstdio>

#include "base/log.hpp"
#include "base/stop_signals.hpp"
#include "health/commands.hpp"
#include "health/monitor.hpp"
#include "health/reports/reports.hpp"
#include "health/sources/command_run.hpp"

namespace koord::health {
namespace {

struct Options {
  MonitorOptions monitor;
  std::string format = "text";
  std::string output_file;
  std::string fail_on = "critical";
  bool quiet = false;
  bool watch = false;

  bool is_plugin() const { return format == "nagios" || format == "npd"; }
};

void write_report(const Options& options, const Report& report) {
  const bool to_file = !options.output_file.empty() && options.output_file != "-";
  // A file that was not renewed would go on telling of the last problem.
  if (options.quiet && !to_file && report.status() <= Status::ok) return;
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

ExitCode exit_code_for(const Options& options, const Report& report) {
  const Status failing = options.fail_on == "warning" ? Status::warning : Status::critical;
  for (const Result* problem : report.problems()) {
    for (const Reading& reading : problem->readings) {
      if (reading.status >= failing && reading.status != Status::unknown) return ExitCode::bad_verdict;
    }
  }
  return report.status() == Status::unknown ? ExitCode::could_not_run : ExitCode::good;
}

int plugin_exit_code_for(const Options& options, const Report& report) {
  constexpr int nagios_codes[] = {3, 0, 1, 3, 2}, npd_unknown = 2;
  if (options.format == "nagios") return nagios_codes[static_cast<int>(report.status())];
  const ExitCode code = exit_code_for(options, report);
  return code == ExitCode::could_not_run || report.status() == Status::skipped ? npd_unknown : static_cast<int>(code);
}

ExitCode check_once(const Options& options, std::optional<int>& plugin_exit_code) {
  end_commands_on_signals();
  Monitor monitor(options.monitor, Monitor::Mode::once);
  const Report report = monitor.sweep();
  try {
    write_report(options, report);
  } catch (const Error&) {
    monitor.record();  // a disk too full for the report is news for the cluster
    throw;
  }
  const bool recorded = monitor.record();
  if (options.is_plugin()) plugin_exit_code = plugin_exit_code_for(options, report);
  const ExitCode code = exit_code_for(options, report);
  return code == ExitCode::good && !recorded ? ExitCode::could_not_run : code;
}

ExitCode watch(const Options& options) {
  Monitor monitor(options.monitor, Monitor::Mode::repeating);
  const StopSignals stop(StopSignals::Hangup::stops);
  log::show_timestamps();
  bool has_written = false;
  for (Deadline next = Clock::now(); !stop.wait_until(next); monitor.record()) {
    next = Clock::now() + options.monitor.interval;
    try {
      write_report(options, monitor.sweep());
      has_written = true;
    } catch (const Error& error) {
      // A disk that fills up may be cleared again, but a wrong path or a closed pipe stays so.
      if (options.output_file.empty() || options.output_file == "-" || !has_written) throw;
      log::error("{}", error.what());
    }
  }
  return ExitCode::good;
}

}  // namespace

int report_failure_as_plugin(std::string_view format, std::string_view why) {
  std::printf("%s%s\n", format == "nagios" ? "HEALTH UNKNOWN: " : "", without_bars(why).c_str());
  return format == "nagios" ? 3 : 2;
}

void define_check(cli::Command command, std::optional<int>& plugin_exit_code) {
  const auto options = std::make_shared<Options>();
  command.option("-o,--output", "FORMAT", options->format, "The form of the report")
      .one_of({"text", "json", "nagios", "npd", "prometheus"});
  command.option("--output-file", "FILE", options->output_file, "Write the report here, atomically");
  command.flag("-q,--quiet", options->quiet, "Print nothing while all is well");
  command.option("--fail-on", "STATUS", options->fail_on, "The status that gives exit code 1")
      .one_of({"warning", "critical"});
  command.flag("--watch", options->watch, "Repeat every --interval until interrupted");
  options->monitor.add_flags(command);
  command.footer(
      "Examples:\n"
      "  koordctl health\n"
      "  koordctl health --only load5,freeMemory -o json\n"
      "  koordctl health --quiet --state /run/koordctl/health.json");
  command.action([options, &plugin_exit_code] {
    try {
      return options->watch ? watch(*options) : check_once(*options, plugin_exit_code);
    } catch (const Error& error) {
      if (options->is_plugin()) plugin_exit_code = report_failure_as_plugin(options->format, error.what());
      throw;
    }
  });
}

}  // namespace koord::health
