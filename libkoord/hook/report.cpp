#include "hook/report.hpp"

#include "base/table.hpp"
#include "base/text.hpp"
#include "doc/writer.hpp"

namespace koord::hook {
namespace {

using Outcome = Change::Outcome;

constexpr std::string_view outcome_names[] = {"planned", "applied", "gone", "refused"};

bool is_document(const Change& change) { return change.where.kind == Location::Kind::terway_file; }

std::string shown(const Change& change, const Content& content) {
  if (!content) return is_document(change) ? "(no file)" : "?";
  if (is_document(change)) return counted(content->size(), "byte");
  if (change.where.file.starts_with("memory.") && host::parse_number(host::Knob::memory, *content) == host::unlimited) {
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

void write_changes(Output& out, const std::vector<const Change*>& changes, const Machine& machine) {
  const Change& first = *changes.front();
  out.print("{}  {}\n", paint(out, Colour::bold, first.subject),
            paint(out, Colour::dim, first.where.cgroup.empty() ? machine.path(first.where) : first.where.cgroup));
  Table table;
  for (const Change* change : changes) {
    std::vector<Table::Cell> row = {change->where.file};
    if (!machine.is_imagined) row.insert(row.end(), {{shown(*change, change->from), Colour::red}, "->"});
    row.insert(row.end(), {{shown(*change, change->to), Colour::green}, change->gate + ": " + change->reason});
    if (change->outcome == Outcome::refused) row.emplace_back("REFUSED: " + change->error, Colour::red);
    if (change->outcome == Outcome::gone) row.emplace_back("(gone meanwhile)", Colour::dim);
    table.add(std::move(row));
  }
  table.write(out, "  ");
  if (is_document(first)) write_document_diff(out, first);
}

void write_environment(Output& out, const Plan& plan) {
  if (plan.environment.empty()) return;
  out.print("{}\n", paint(out, Colour::bold, "Set by hook serve when a container is created"));
  Table table;
  for (const auto& [subject, wish] : plan.environment) {
    table.add({subject,
               {wish.value.name + "=" + wish.value.value, Colour::green},
               fmt::format("{}: {}", wish.gate, wish.reason)});
  }
  table.write(out, "  ");
}

std::string summary(const Plan& plan, const Machine& machine) {
  if (plan.changes.empty()) return "Nothing to change.";
  if (machine.is_imagined) return counted(plan.changes.size(), "value") + " would be set.";
  if (plan.count(Outcome::planned) > 0) return counted(plan.changes.size(), "change") + " to make.";
  const std::size_t refused = plan.count(Outcome::refused);
  return fmt::format("{} made{}.", counted(plan.count(Outcome::applied), "change"),
                     refused > 0 ? fmt::format(", {} refused", refused) : "");
}

void write_change(doc::Writer& json, const Change& change, const Machine& machine) {
  const auto write_content = [&](std::string_view key, const Content& content) {
    content ? json.member(key, is_document(change) ? *content : trim(*content)) : json.key(key).null();
  };
  json.begin_object().member("path", machine.path(change.where));
  write_content("from", change.from);
  write_content("to", change.to);
  json.member("gate", change.gate).member("reason", change.reason).member("subject", change.subject);
  json.member("status", outcome_names[static_cast<int>(change.outcome)]);
  if (!change.error.empty()) json.member("error", change.error);
  json.end();
}

}  // namespace

void write_plan_table(Output& out, const Plan& plan, const Machine& machine) {
  std::map<std::string, std::vector<const Change*>> by_place;
  for (const Change& change : plan.changes) {
    by_place[change.where.cgroup.empty() ? machine.path(change.where) : change.where.cgroup].push_back(&change);
  }
  for (const auto& [place, changes] : by_place) write_changes(out, changes, machine);
  write_environment(out, plan);
  out.print("{}\n", summary(plan, machine));
}

void write_plan_json(Output& out, const Plan& plan, const Machine& machine) {
  const std::unique_ptr<doc::Writer> writer = doc::json_writer(out);
  doc::Writer& json = writer->begin_object().member("apiVersion", doc::api_version);
  json.key("host").begin_object(true).member("cgroups", machine.tree.mode()).member("driver", machine.layout.driver());
  json.member("assumed", machine.is_imagined).end();
  json.key("changes").begin_array();
  for (const Change& change : plan.changes) write_change(json, change, machine);
  json.end().key("environment").begin_array();
  for (const auto& [subject, wish] : plan.environment) {
    json.begin_object(true).member("subject", subject).member("name", wish.value.name);
    json.member("value", wish.value.value).member("gate", wish.gate).member("reason", wish.reason).end();
  }
  json.end().key("notes").begin_array();
  for (const Note& note : plan.notes) {
    json.begin_object(true).member("kind", note.kind_name()).member("subject", note.subject);
    json.member("gate", note.gate).member("message", note.message).end();
  }
  json.end().end();
}

std::string change_text(const Change& change, const Machine& machine) {
  return fmt::format("{}: {}: {} -> {} ({}: {})", change.subject, machine.path(change.where),
                     shown(change, change.from), shown(change, change.to), change.gate, change.reason);
}

}  // namespace koord::hook
