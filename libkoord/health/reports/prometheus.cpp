#include <set>

#include "base/text.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

/// One byte that is not UTF-8, or an escape other than these, makes node_exporter drop the whole file.
std::string label_value(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '\\' || letter == '"') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

void write_heading(Output& out, std::string_view name, std::string_view help) {
  out.print("# HELP koordctl_health_{0} {1}\n# TYPE koordctl_health_{0} gauge\n", name, help);
}

void write_readings(Output& out, const Result& result) {
  const double per_base_unit = result.unit == Unit::percent ? 100 : result.unit == Unit::milliseconds ? 1000 : 1;
  std::set<std::string> subjects;
  for (const Reading& reading : result.readings) {
    const std::string subject = label_value(reading.subject);
    if (!reading.value || !subjects.insert(subject).second) continue;
    out.print("koordctl_health_check_value{{check=\"{}\",subject=\"{}\"}} {:.6g}\n", result.name, subject,
              *reading.value / per_base_unit);
  }
}

}  // namespace

void write_prometheus(Output& out, const Report& report) {
  write_heading(out, "status", "1 for the status of the node as a whole.");
  for (const Status status : all_statuses) {
    out.print("koordctl_health_status{{status=\"{}\"}} {:d}\n", status_name(status), status == report.status());
  }
  write_heading(out, "check_status", "1 for the status of each check.");
  for (const Result& result : report.results) {
    for (const Status status : all_statuses) {
      out.print("koordctl_health_check_status{{check=\"{}\",status=\"{}\"}} {:d}\n", result.name, status_name(status),
                status == result.status());
    }
  }
  write_heading(out, "check_value", "What each check measured: a ratio from 0 to 1, seconds, or a count.");
  for (const Result& result : report.results) write_readings(out, result);
  write_heading(out, "last_run_timestamp_seconds", "When the checks ran.");
  out.print("koordctl_health_last_run_timestamp_seconds {}\n", report.time);
}

}  // namespace koord::health
