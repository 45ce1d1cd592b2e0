#include <cmath>

#include "base/timestamp.hpp"
#include "doc/writer.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

void write_number(doc::Writer& json, double number) {
  constexpr double largest_exact = 1e15;
  if (std::abs(number) < largest_exact && number == std::trunc(number)) {
    json.value(static_cast<std::int64_t>(number));
  } else {
    json.value(number);
  }
}

/// What we work out ourselves gets four decimals.
void write_rounded_number(doc::Writer& json, double number) {
  if (number == std::trunc(number)) {
    write_number(json, number);
  } else {
    json.value(std::round(number * 1e4) / 1e4);
  }
}

void write_value_member(doc::Writer& json, const Reading* reading) {
  json.key("value");
  if (reading == nullptr || !reading->value) {
    json.null();
  } else if (reading->command_unit) {
    write_number(json, *reading->value);
  } else {
    write_rounded_number(json, *reading->value);
  }
}

void write_reading(doc::Writer& json, const Reading& reading) {
  json.begin_object(true).member("subject", reading.subject).member("status", status_name(reading.status));
  write_value_member(json, &reading);
  if (reading.thresholds.warning) write_rounded_number(json.key("warning"), *reading.thresholds.warning);
  if (reading.thresholds.critical) write_rounded_number(json.key("critical"), *reading.thresholds.critical);
  json.member("message", reading.text).end();
}

void write_result(doc::Writer& json, const Result& result) {
  const Reading* measured = result.measured();
  json.begin_object().member("name", result.name).member("status", status_name(result.status()));
  write_value_member(json, measured);
  const bool has_command_unit = measured != nullptr && measured->command_unit;
  json.member("unit", has_command_unit ? std::string_view(*measured->command_unit) : unit_symbol(result.unit));
  json.member("message", result.message()).member("closesNode", result.closes_node);
  if (result.silence) result.silence->encode(json.key("silence"));
  json.key("readings").begin_array();
  for (const Reading& reading : result.readings) write_reading(json, reading);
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
