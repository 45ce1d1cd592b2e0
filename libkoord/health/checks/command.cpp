#include <sys/wait.h>

#include "base/text.hpp"
#include "health/sources/command_run.hpp"
#include "health/sweep.hpp"

namespace koord::health {
namespace {

/// The first line is "TEXT | 'label'=VALUE[UNIT];... ...". Of the performance data, the first value is kept.
Reading read_output(std::string_view output) {
  const std::string_view line = trim(output).substr(0, trim(output).find('\n'));
  const std::size_t bar = line.find('|'), equals = line.find('=', bar);
  Reading reading{.text = std::string(trim(line.substr(0, bar)))};
  if (equals == std::string_view::npos) return reading;
  const std::string_view value = line.substr(equals + 1);
  reading.value = parse_real(value.substr(0, value.find_first_not_of("-.0123456789")));
  return reading;
}

Readings run(Sweep& sweep, const Settings& settings) {
  constexpr Status by_exit_code[] = {Status::ok, Status::warning, Status::critical, Status::unknown};
  const std::string& program = settings.command.front();
  const Duration left = sweep.deadline() - Clock::now();
  const Expected<CommandRun> done =
      run_command(settings.command, Clock::now() + std::min(left, settings.timeout.value_or(left)));
  if (!done) return unknown("cannot run " + done.error().text());
  if (!done->wait_status) return unknown(program + " took too long, and was killed");
  if (!WIFEXITED(*done->wait_status))
    return unknown(fmt::format("{} died of signal {}", program, WTERMSIG(*done->wait_status)));

  const int code = WEXITSTATUS(*done->wait_status);
  const bool conventional = code < std::ssize(by_exit_code);
  Reading reading = read_output(done->output);
  reading.status = conventional ? by_exit_code[code] : Status::unknown;
  if (reading.text.empty() || !conventional) {
    reading.text = fmt::format("{} exited with {}{}{}", program, code, reading.text.empty() ? "" : ": ", reading.text);
  }
  return {reading};
}

}  // namespace

extern const Check command_check = {.name = "command",
                                    .summary = "A command of yours, in the Monitoring Plugins convention",
                                    .unit = Unit::number,
                                    .keys = "command timeout",
                                    .waits = true,
                                    .run = run};

}  // namespace koord::health
