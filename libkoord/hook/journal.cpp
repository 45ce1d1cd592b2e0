#include "hook/journal.hpp"

#include <fmt/core.h>

#include "doc/field.hpp"
#include "doc/writer.hpp"
#include "hook/state.hpp"
#include "hook/wishes.hpp"

namespace koord::hook {
namespace {

using doc::Field;
using Kind = Location::Kind;

constexpr std::string_view kind_names[] = {"cgroup", "cookies", "switch", "terway"};

bool is_ours_to_write(const Location& where) {
  switch (where.kind) {
    case Kind::cgroup_file:
      return host::is_safe_path(where.cgroup) && (host::knob_named(where.file, host::CgroupVersion::v1) ||
                                                  host::knob_named(where.file, host::CgroupVersion::v2));
    case Kind::cookies: return host::is_safe_path(where.cgroup) && where.file == "cgroup.procs";
    case Kind::kernel_switch: return switch_named(where.file).has_value();
    case Kind::terway_file: break;
  }
  return where.file == terway_global_file || where.file == terway_pod_file;
}

void write_content(doc::Writer& json, const Content& content) { content ? json.value(*content) : json.null(); }

}  // namespace

Journal parse_journal(std::string_view bytes, const std::string& file_name) {
  const doc::Document document = parse_state_file(bytes, file_name, "HookJournal");
  Journal journal;
  for (const Field entry : document.root()["entries"].items()) {
    const int kind = entry["type"].choice({kind_names[0], kind_names[1], kind_names[2], kind_names[3]});
    const Location where{static_cast<Kind>(kind), entry["cgroup"].text(), std::string(entry["file"].string())};
    if (!is_ours_to_write(where)) entry.fail("names something that the hooks never write");
    const bool may_be_absent = where.kind == Kind::terway_file || where.kind == Kind::cookies;
    const auto content = [&](const Field& field) {
      return field || !may_be_absent ? Content(field.string()) : Content();
    };
    journal[where] = {content(entry["before"]), doc::decode_each(entry["ours"], content), entry["subject"].text(),
                      entry["gate"].text()};
  }
  return journal;
}

std::string journal_text(const Journal& journal) {
  return state_file_text("HookJournal", [&](doc::Writer& json) {
    json.key("entries").begin_array();
    for (const auto& [where, entry] : journal) {
      json.begin_object(true).member("type", kind_names[static_cast<int>(where.kind)]);
      if (!where.cgroup.empty()) json.member("cgroup", where.cgroup);
      write_content(json.member("file", where.file).key("before"), entry.before);
      json.key("ours").begin_array(true);
      for (const Content& content : entry.ours) write_content(json, content);
      json.end().member("subject", entry.subject).member("gate", entry.gate).end();
    }
    json.end();
  });
}

}  // namespace koord::hook
