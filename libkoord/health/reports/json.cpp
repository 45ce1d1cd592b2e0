#include <cmath>

#include "base/timestamp.hpp"
#include "doc/writer.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

void write_number(doc::Writer& json, std::string_view key, std::optional<double> number) {
  constexpr double largest_exact = 1e15;
  json.key(key);
  if (!number) {
    json.null();
  } else if (std::abs(*number) < largest_exact && *number == std::trunc(*number)) {
    json.value(static_cast<std::int64_t>(*number));
  } else {
    json.value(std::round(*number * 1e4) / 1e4);
  }
}

void write_result(doc::Writer& json, const Result& result) {
  const Reading* measured = result.measured();
  json.begin_object().member("name", result.name).member("status", status_name(result.status()));
  write_number(json, "value", measured != nullptr ? measured->value : std::nullopt);
  json.member("unit", unit_symbol(result.unit)).member("message", result.message()).key("readings").begin_array();
  for (const Reading& reading : result.readings) {
    json.begin_object(true).member("subject", reading.subject).member("status", status_name(reading.status));
    write_number(json, "value", reading.value);
    if (reading.limits.warning) write_number(json, "warning", reading.limits.warning);
    if (reading.limits.critical) write_number(json, "critical", reading.limits.critical);
    json.member("message", reading.text).end();
  }
  json.end().end();
}

}  // namespace

void write_json(Output& out, const Report& report, bool on_one_line) {
  const auto json = on_one_line ? doc::compact_json_writer(out) : doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).member("status", status_name(report.status()));
  json->member("time", timestamp_text(report.time)).key("checks").begin_array();
  for (const Result& result : report.results) write_result(*json, result);
  json->end().end();
  if (on_one_line) out.write('\n');
}

}  // namespace koord::health
