#include "base/prometheus.hpp"

#include <set>

#include "base/text.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

/// Prometheus wants ratios and seconds.
double in_base_unit(double value, Unit unit) {
  if (unit == Unit::percent) return value / 100;
  return unit == Unit::milliseconds ? value / 1000 : value;
}

void write_value_samples(PrometheusWriter& metrics, const Result& result) {
  // Two subjects may look alike once they are made printable, and no series may come twice.
  std::set<std::string> written;
  for (const Reading& reading : result.readings) {
    if (!reading.value) continue;
    const bool is_new = written.insert(printable(reading.subject)).second;
    if (!is_new) continue;
    metrics.sample({{"check", result.name}, {"subject", reading.subject}}, in_base_unit(*reading.value, result.unit));
  }
}

}  // namespace

void write_prometheus(Output& out, const Report& report) {
  PrometheusWriter metrics(out, "koordctl_health_");
  metrics.begin_metric("status", "1 for the status of the node as a whole.");
  for (const Status status : all_statuses) metrics.sample({{"status", status_name(status)}}, status == report.status());
  metrics.begin_metric("check_status", "1 for the status of each check.");
  for (const Result& result : report.results) {
    for (const Status status : all_statuses) {
      metrics.sample({{"check", result.name}, {"status", status_name(status)}}, status == result.status());
    }
  }
  metrics.begin_metric("check_value", "What each check measured: a ratio from 0 to 1, seconds, or a count.");
  for (const Result& result : report.results) write_value_samples(metrics, result);
  metrics.begin_metric("check_closes_node", "1 for a check that keeps new pods away while it is critical.");
  for (const Result& result : report.results) metrics.sample({{"check", result.name}}, result.closes_node);
  metrics.begin_metric("check_silence_end_timestamp_seconds", "When the silence ends, for each check that has one.");
  for (const Result& result : report.results) {
    if (result.silence) metrics.sample({{"check", result.name}}, result.silence->until);
  }
  metrics.metric("last_run_timestamp_seconds", "When the checks ran.", report.time);
}

}  // namespace koord::health
