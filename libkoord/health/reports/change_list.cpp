#include "health/reports/change_list.hpp"

#include "base/timestamp.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

void write_change_rows(Output& out, const std::vector<StatusChange>& changes) {
  Table table({"TIME", "CHECK", "WAS", "STATUS", "MESSAGE"});
  for (const StatusChange& change : changes) {
    table.add({timestamp_text(change.time), change.check, std::string(status_name(change.was)),
               status_cell(change.status, change.is_silenced), change.message});
  }
  table.write(out);
}

}  // namespace

void write_changes_member(doc::Writer& json, const std::vector<StatusChange>& changes) {
  json.key("changes").begin_array();
  for (const StatusChange& change : changes) {
    json.begin_object(true).member("time", timestamp_text(change.time)).member("check", change.check);
    json.member("was", status_name(change.was)).member("status", status_name(change.status));
    json.member("closesNode", change.closes_node).member("silenced", change.is_silenced);
    json.member("message", change.message).end();
  }
  json.end();
}

void write_news_table(Output& out, const std::vector<StatusChange>& news, const Report& report) {
  write_change_rows(out, news);
  write_verdict_lines(out, report);
}

void write_news_json(Output& out, const std::vector<StatusChange>& news, const Report& report, bool on_one_line) {
  const auto json = on_one_line ? doc::compact_json_writer(out) : doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).member("status", status_name(report.status()));
  json->member("time", timestamp_text(report.time));
  write_changes_member(*json, news);
  json->end();
  if (on_one_line) out.write('\n');
}

void write_history_table(Output& out, const std::vector<StatusChange>& history) {
  if (history.empty()) {
    out.write("no change has been recorded\n");
  } else {
    write_change_rows(out, history);
  }
}

void write_history_json(Output& out, const std::vector<StatusChange>& history) {
  const auto json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version);
  write_changes_member(*json, history);
  json->end();
}

}  // namespace koord::health
