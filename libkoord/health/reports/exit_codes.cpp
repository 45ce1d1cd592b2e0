#include "health/reports/exit_codes.hpp"

namespace koord::health {

ExitCode exit_code_for(const Report& report, Status fail_on) {
  // By readings, as a check that is unknown for one subject may have a warning for another.
  for (const Result& result : report.results) {
    if (result.is_silenced()) continue;
    for (const Reading& reading : result.readings) {
      if (reading.status == Status::critical || reading.status == fail_on) return ExitCode::bad_verdict;
    }
  }
  return report.status() == Status::unknown ? ExitCode::could_not_run : ExitCode::good;
}

ExitCode exit_code_for(const Fleet& fleet, Status fail_on) {
  const auto has = [&](FleetStatus status) { return fleet.count(status) > 0; };
  if (has(FleetStatus::critical) || has(FleetStatus::silent)) return ExitCode::bad_verdict;
  if (fail_on == Status::warning && has(FleetStatus::warning)) return ExitCode::bad_verdict;
  return has(FleetStatus::unknown) ? ExitCode::could_not_run : ExitCode::good;
}

int npd_exit_of(ExitCode code) {
  if (code == ExitCode::good) return 0;
  return code == ExitCode::bad_verdict ? 1 : npd_exit_unknown;
}

}  // namespace koord::health
