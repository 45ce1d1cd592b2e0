#include "hook/report/plan_report.hpp"

#include "base/log.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "doc/writer.hpp"

namespace koord::hook {
namespace {

std::string_view status_name(Change::Status status) {
  switch (status) {
    case Change::Status::planned: return "planned";
    case Change::Status::applied: return "applied";
    case Change::Status::gone: return "gone";
    case Change::Status::refused: break;
  }
  return "refused";
}

bool is_document(const Change& change) { return change.where.kind == Location::Kind::terway_file; }

std::string shown(const Change& change, const Content& content) {
  if (!content && change.where.kind == Location::Kind::directory) return "(no directory)";
  if (!content) return is_document(change) ? "(no file)" : "?";
  if (is_document(change)) return counted(content->size(), "byte");
  if (change.where.file.starts_with("memory.") &&
      host::parse_number(host::CgroupFile::memory, *content) == host::unlimited) {
    return "max";
  }
  return trim(*content).empty() ? "(empty)" : std::string(trim(*content));
}

/// Terway's files have a line, or a pod, for each setting.
std::set<std::string_view> parts_of(const Content& content) {
  if (!content) return {};
  const bool is_json = content->size() >= 4 && content->starts_with('{') && content->ends_with("}}}");
  const std::string_view text = *content;
  const auto parts = is_json ? split(text.substr(1, text.size() - 4), "}},") : split(trim(text), "\n");
  return {parts.begin(), parts.end()};
}

void write_document_diff(Output& out, const Change& change) {
  const std::set<std::string_view> before = parts_of(change.from), after = parts_of(change.to);
  for (const std::string_view part : before) {
    if (!after.contains(part)) out.print("    {}\n", paint(out, Colour::red, fmt::format("- {}", part)));
  }
  for (const std::string_view part : after) {
    if (!before.contains(part)) out.print("    {}\n", paint(out, Colour::green, fmt::format("+ {}", part)));
  }
}

/// The changes of one place are listed together.
std::string place_of(const Change& change, const TargetNode& target) {
  const bool is_in_cgroup =
      change.where.kind == Location::Kind::cgroup_file || change.where.kind == Location::Kind::cookies;
  return is_in_cgroup ? change.where.cgroup : target.path(change.where);
}

void write_changes(Output& out, const std::vector<const Change*>& changes, const TargetNode& target) {
  const Change& first = *changes.front();
  out.print("{}  {}\n", paint(out, Colour::bold, first.subject.text), paint(out, Colour::dim, place_of(first, target)));
  Table table;
  for (const Change* change : changes) {
    std::vector<Table::Cell> row = {change->where.file};
    if (!target.is_assumed) row.insert(row.end(), {{shown(*change, change->from), Colour::red}, "->"});
    row.insert(row.end(), {{shown(*change, change->to), Colour::green}, change->hook + ": " + change->reason});
    if (change->status == Change::Status::refused) row.emplace_back("REFUSED: " + change->error, Colour::red);
    if (change->status == Change::Status::gone) row.emplace_back("(gone meanwhile)", Colour::dim);
    table.add(std::move(row));
  }
  table.write(out, "  ");
  if (is_document(first)) write_document_diff(out, first);
}

void write_environment(Output& out, const Plan& plan) {
  if (plan.environment.empty() && plan.mounts.empty()) return;
  out.print("{}\n", paint(out, Colour::bold, "Set by hook serve when a container is created"));
  Table table;
  for (const auto& [subject, variable] : plan.environment) {
    table.add({subject,
               {variable.value.name + "=" + variable.value.value, Colour::green},
               fmt::format("{}: {}", variable.hook, variable.reason)});
  }
  for (const auto& [subject, mount] : plan.mounts) {
    const std::string text =
        fmt::format("{}{} at {}", mount.value.source, mount.value.is_empty_dir ? " (emptied, mode 0777)" : "",
                    mount.value.destination);
    table.add({subject, {"mount " + text, Colour::green}, fmt::format("{}: {}", mount.hook, mount.reason)});
  }
  table.write(out, "  ");
}

void write_mounts(doc::Writer& json, const Plan& plan) {
  json.key("mounts").begin_array();
  for (const auto& [subject, mount] : plan.mounts) {
    json.begin_object(true).member("subject", subject).member("source", mount.value.source);
    json.member("destination", mount.value.destination).member("emptied", mount.value.is_empty_dir);
    json.member("gate", mount.hook).member("reason", mount.reason).end();
  }
  json.end();
}

std::string summary(const Plan& plan, const TargetNode& target) {
  if (plan.changes.empty()) return "Nothing to change.";
  if (target.is_assumed) return counted(plan.changes.size(), "value") + " would be set.";
  if (plan.count(Change::Status::planned) > 0) return counted(plan.changes.size(), "change") + " to make.";
  const std::size_t refused = plan.count(Change::Status::refused);
  return fmt::format("{} made{}.", counted(plan.count(Change::Status::applied), "change"),
                     refused > 0 ? fmt::format(", {} refused", refused) : "");
}

void write_change(doc::Writer& json, const Change& change, const TargetNode& target) {
  const auto write_content = [&](std::string_view key, const Content& content) {
    if (content) {
      json.member(key, is_document(change) ? *content : trim(*content));
    } else {
      json.key(key).null();
    }
  };
  json.begin_object().member("path", target.path(change.where));
  write_content("from", change.from);
  write_content("to", change.to);
  json.member("gate", change.hook).member("reason", change.reason).member("subject", change.subject.text);
  json.member("status", status_name(change.status));
  if (!change.error.empty()) json.member("error", change.error);
  json.end();
}

}  // namespace

void write_plan_table(Output& out, const Plan& plan, const TargetNode& target) {
  std::map<std::string, std::vector<const Change*>> by_place;
  for (const Change& change : plan.changes) {
    by_place[place_of(change, target)].push_back(&change);
  }
  for (const auto& [place, changes] : by_place) write_changes(out, changes, target);
  write_environment(out, plan);
  out.print("{}\n", summary(plan, target));
}

void write_plan_json(Output& out, const Plan& plan, const TargetNode& target) {
  const std::unique_ptr<doc::Writer> writer = doc::json_writer(out);
  doc::Writer& json = writer->begin_object().member("apiVersion", doc::api_version);
  json.key("host").begin_object(true).member("cgroups", target.tree.mode()).member("driver", target.layout.driver());
  json.member("assumed", target.is_assumed).end();
  json.key("changes").begin_array();
  for (const Change& change : plan.changes) write_change(json, change, target);
  json.end().key("environment").begin_array();
  for (const auto& [subject, variable] : plan.environment) {
    json.begin_object(true).member("subject", subject).member("name", variable.value.name);
    json.member("value", variable.value.value).member("gate", variable.hook).member("reason", variable.reason).end();
  }
  json.end();
  if (!plan.mounts.empty()) write_mounts(json, plan);
  json.key("notes").begin_array();
  for (const Diagnostic& diagnostic : plan.diagnostics) {
    json.begin_object(true).member("kind", diagnostic.kind_name()).member("subject", diagnostic.subject);
    json.member("gate", diagnostic.hook).member("message", diagnostic.message).end();
  }
  json.end().end();
}

void log_diagnostics(const Plan& plan, const TargetNode& target) {
  for (const Diagnostic& diagnostic : plan.diagnostics) diagnostic.log();
  for (const Change& change : plan.changes) {
    if (change.status != Change::Status::refused) continue;
    log::error("{}: cannot write {}: {}", change.subject.text, target.path(change.where), change.error);
  }
}

std::string change_text(const Change& change, const TargetNode& target) {
  return fmt::format("{}: {}: {} -> {} ({}: {})", change.subject.text, target.path(change.where),
                     shown(change, change.from), shown(change, change.to), change.hook, change.reason);
}

}  // namespace koord::hook
