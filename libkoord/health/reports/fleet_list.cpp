#include "health/reports/fleet_list.hpp"

#include <algorithm>

#include "base/table.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "doc/writer.hpp"

namespace koord::health {
namespace {

Colour colour_of(FleetStatus status) {
  switch (status) {
    case FleetStatus::critical:
    case FleetStatus::silent: return Colour::red;
    case FleetStatus::unknown:
    case FleetStatus::warning: return Colour::yellow;
    case FleetStatus::ok: return Colour::green;
  }
  return Colour::none;
}

std::string heartbeat_age_text(std::int64_t seconds) {
  for (const auto& [span, symbol] : {std::pair{86400, 'd'}, {3600, 'h'}, {60, 'm'}}) {
    if (seconds >= 2 * span) return fmt::format("{}{} ago", seconds / span, symbol);
  }
  return fmt::format("{}s ago", std::max<std::int64_t>(seconds, 0));
}

}  // namespace

void write_table(Output& out, const Fleet& fleet, bool lists_all) {
  Table table({"NODE", "STATUS", "HEARD", "TAINTED", "MESSAGE"});
  bool has_rows = false;
  for (const FleetNode& node : fleet.nodes) {
    if (!lists_all && !node.needs_attention()) continue;
    table.add({node.name,
               {std::string(status_name(node.status)), colour_of(node.status)},
               node.condition ? heartbeat_age_text(fleet.time - node.condition->last_heartbeat) : "never",
               node.is_tainted ? "yes" : "no",
               node.message()});
    has_rows = true;
  }
  if (has_rows) {
    table.write(out);
    out.write('\n');
  }
  std::vector<std::string> counts;
  for (const FleetStatus status : all_fleet_statuses) {
    if (fleet.count(status) > 0) counts.push_back(fmt::format("{} {}", fleet.count(status), status_name(status)));
  }
  out.print("{}: {}\n", counted(fleet.nodes.size(), "node"), join(counts, ", "));
}

void write_json(Output& out, const Fleet& fleet, bool lists_all) {
  const auto json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).member("status", status_name(fleet.status()));
  json->key("counts").begin_object(true);
  for (const FleetStatus status : all_fleet_statuses) {
    if (fleet.count(status) > 0) json->member(status_name(status), fleet.count(status));
  }
  json->end().key("nodes").begin_array();
  for (const FleetNode& node : fleet.nodes) {
    if (!lists_all && !node.needs_attention()) continue;
    json->begin_object(true).member("name", node.name).member("status", status_name(node.status));
    if (node.condition) json->member("lastHeartbeatTime", timestamp_text(node.condition->last_heartbeat));
    json->member("tainted", node.is_tainted).member("message", node.message()).end();
  }
  json->end().end();
}

}  // namespace koord::health
