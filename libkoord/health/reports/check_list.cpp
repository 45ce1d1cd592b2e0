#include "health/reports/check_list.hpp"

#include "base/table.hpp"
#include "doc/writer.hpp"

namespace koord::health {
namespace {

std::string threshold_text(const ConfiguredCheck& check, std::optional<double> threshold) {
  if (!threshold) return "-";
  return (check.thresholds.low_is_bad ? "<" : ">") + value_text(*threshold, check.kind->unit);
}

}  // namespace

void write_table(Output& out, const Config& config) {
  Table table({"CHECK", "WARNING", "CRITICAL", "CLOSES NODE", "MEASURES"});
  for (const ConfiguredCheck& check : config) {
    table.add({check.name, threshold_text(check, check.thresholds.warning),
               threshold_text(check, check.thresholds.critical), check.closes_node ? "yes" : "no",
               std::string(check.kind->summary)});
  }
  table.write(out);
}

void write_json(Output& out, const Config& config) {
  const auto json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).key("checks").begin_array();
  for (const ConfiguredCheck& check : config) {
    json->begin_object(true).member("name", check.name).member("unit", unit_symbol(check.kind->unit));
    if (check.thresholds.warning) json->member("warning", *check.thresholds.warning);
    if (check.thresholds.critical) json->member("critical", *check.thresholds.critical);
    json->member("lowIsBad", check.thresholds.low_is_bad).member("closesNode", check.closes_node);
    json->member("summary", check.kind->summary).end();
  }
  json->end().end();
}

}  // namespace koord::health
