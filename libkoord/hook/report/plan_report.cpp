#include "hook/report/plan_report.hpp"

#include "base/log.hpp"
#include "base/table.hpp"
#include "base/text.hpp"
#include "doc/writer.hpp"
#include "hook/report/value_text.hpp"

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

/// Something that `hook serve` gives a container when the runtime creates it.
struct CreationItem {
  Subject subject;
  std::string kind;
  std::string text;
  std::string why;
};

std::vector<CreationItem> creation_items(const Plan& plan) {
  const auto why = [](const auto& desired) { return fmt::format("{}: {}", desired.hook, desired.reason); };
  std::vector<CreationItem> items;
  for (const auto& [subject, variable] : plan.environment) {
    items.push_back({subject, "variable", variable.value.name + "=" + variable.value.value, why(variable)});
  }
  for (const auto& [subject, mount] : plan.mounts) {
    const std::string_view emptied = mount.value.is_empty_dir ? " (emptied, mode 0777)" : "";
    const std::string text = fmt::format("{}{} at {}", mount.value.source, emptied, mount.value.destination);
    items.push_back({subject, "mount", text, why(mount)});
  }
  for (const auto& [subject, device] : plan.devices)
    items.push_back({subject, "device", device.value.path, why(device)});
  return items;
}

using Row = std::vector<Table::Cell>;

/// All that happens to one pod, or to one subject that is no pod.
struct Section {
  /// By the part of the pod that they are about. The pod's own come first.
  std::map<std::string, std::vector<Row>> rows;
  std::vector<const Change*> documents;
};

class PlanTable {
 public:
  PlanTable(const TargetNode& target, bool shows_paths) : target_(target), shows_paths_(shows_paths) {}

  void add(const Change& change) {
    std::string from = readable_value(change.where, change.from, target_);
    std::string to = readable_value(change.where, change.to, target_);
    if (from == to) {
      from = raw_value(change.where, change.from);
      to = raw_value(change.where, change.to);
    }
    Row& row = add_row(change.subject, setting_name(change.where, target_), target_.is_assumed ? "" : from, to,
                       change.hook + ": " + change.reason);
    if (shows_paths_) row.emplace_back(path_text(change), Colour::dim);
    if (change.status == Change::Status::refused) row.emplace_back("REFUSED: " + change.error, Colour::red);
    if (change.status == Change::Status::gone) row.emplace_back("(gone meanwhile)", Colour::dim);
    if (is_document(change)) section_of(change.subject).documents.push_back(&change);
  }

  void add(const CreationItem& item) { add_row(item.subject, item.kind + " at creation", "", item.text, item.why); }

  void write(Output& out) const {
    for (const auto& [key, section] : sections_) {
      out.print("{}\n", paint(out, Colour::bold, key.second));
      Table table;
      for (const auto& [part, rows] : section.rows) {
        for (Row row : rows) {
          if (key.first) row.insert(row.begin(), part.empty() ? "whole pod" : part);
          table.add(std::move(row));
        }
      }
      table.write(out, "  ");
      for (const Change* change : section.documents) write_document_diff(out, *change);
    }
  }

 private:
  Section& section_of(const Subject& subject) { return sections_[{!subject.pod.empty(), subject.owner()}]; }

  Row& add_row(const Subject& subject, std::string setting, const std::string& from, std::string to, std::string why) {
    const std::string values = from.empty() ? std::move(to) : fmt::format("{} -> {}", from, to);
    Row row = {std::move(setting), {values, Colour::green}, std::move(why)};
    return section_of(subject).rows[subject.part()].emplace_back(std::move(row));
  }

  std::string path_text(const Change& change) const {
    const std::string from = target_.is_assumed ? "" : raw_value(change.where, change.from) + " -> ";
    return fmt::format("{}: {}{}", target_.path(change.where), from, raw_value(change.where, change.to));
  }

  const TargetNode& target_;
  const bool shows_paths_;
  std::map<std::pair<bool, std::string>, Section> sections_;  // by whether it is a pod, and its heading
};

void write_devices(doc::Writer& json, const Plan& plan) {
  json.key("devices").begin_array();
  for (const auto& [subject, device] : plan.devices) {
    json.begin_object(true).member("subject", subject.text).member("path", device.value.path);
    json.member("gate", device.hook).member("reason", device.reason).end();
  }
  json.end();
}

void write_mounts(doc::Writer& json, const Plan& plan) {
  json.key("mounts").begin_array();
  for (const auto& [subject, mount] : plan.mounts) {
    json.begin_object(true).member("subject", subject.text).member("source", mount.value.source);
    json.member("destination", mount.value.destination).member("emptied", mount.value.is_empty_dir);
    json.member("gate", mount.hook).member("reason", mount.reason).end();
  }
  json.end();
}

std::string summary(const Plan& plan, const TargetNode& target) {
  if (plan.changes.empty())
    return creation_items(plan).empty() ? "Nothing to change." : "Nothing to change in what runs.";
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

void write_plan_table(Output& out, const Plan& plan, const TargetNode& target, bool shows_paths) {
  PlanTable table(target, shows_paths);
  for (const Change& change : plan.changes) table.add(change);
  for (const CreationItem& item : creation_items(plan)) table.add(item);
  table.write(out);
  out.print("{}\n", summary(plan, target));
}

void write_plan_json(Output& out, const Plan& plan, const TargetNode& target) {
  const std::unique_ptr<doc::Writer> writer = doc::json_writer(out);
  doc::Writer& json = writer->begin_object().member("apiVersion", doc::api_version);
  json.key("host").begin_object(true).member("cgroups", target.tree.mode()).member("driver", target.layout.driver());
  json.member("assumed", target.is_assumed).end();
  json.key("changes").begin_array();
  for (const Change& change : plan.changes) write_change(json, change, target);
  json.end();
  write_creation_and_notes(json, plan);
  json.end();
}

void write_creation_table(Output& out, const Plan& plan) {
  const std::vector<CreationItem> items = creation_items(plan);
  if (items.empty()) return;
  out.print("\n{}\n", paint(out, Colour::bold, "Given by hook serve when a container is created"));
  Table table;
  for (const CreationItem& item : items) table.add({item.subject.part(), item.kind, item.text, item.why});
  table.write(out, "  ");
}

void write_creation_and_notes(doc::Writer& json, const Plan& plan) {
  json.key("environment").begin_array();
  for (const auto& [subject, variable] : plan.environment) {
    json.begin_object(true).member("subject", subject.text).member("name", variable.value.name);
    json.member("value", variable.value.value).member("gate", variable.hook).member("reason", variable.reason).end();
  }
  json.end();
  if (!plan.mounts.empty()) write_mounts(json, plan);
  if (!plan.devices.empty()) write_devices(json, plan);
  json.key("notes").begin_array();
  for (const Diagnostic& diagnostic : plan.diagnostics) {
    json.begin_object(true).member("kind", diagnostic.kind_name()).member("subject", diagnostic.subject);
    json.member("gate", diagnostic.hook).member("message", diagnostic.message).end();
  }
  json.end();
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
                     raw_value(change.where, change.from), raw_value(change.where, change.to), change.hook,
                     change.reason);
}

}  // namespace koord::hook
