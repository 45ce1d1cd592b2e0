#include "hook/apply/journal.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "hook/gates/desired.hpp"
#include "hook/plan/oom_scores.hpp"
#include "koordinator/words.hpp"

namespace koord::hook {
namespace {

constexpr std::string_view journal_kind = "HookJournal";
constexpr std::string_view journal_version = "koordctl/v2";
/// Its entries have no `pod`.
constexpr std::string_view first_journal_version = "koordctl/v1";

constexpr koordinator::Word<Location::Kind> entry_types[] = {
    {Location::Kind::cgroup_file, "cgroup"},   {Location::Kind::cookies, "cookies"},
    {Location::Kind::oom_scores, "oomScores"}, {Location::Kind::kernel_switch, "switch"},
    {Location::Kind::terway_file, "terway"},   {Location::Kind::directory, "directory"}};

bool is_cache_directory(std::string_view path) {
  const std::vector<std::string_view> names = split(path, "/");
  return path.starts_with('/') && host::cleaned_path(path) && host::is_safe_name(names.back()) &&
         names[names.size() - 2] == hami_caches_directory;
}

bool is_ours_to_write(const Location& where) {
  switch (where.kind) {
    case Location::Kind::cgroup_file:
      return host::is_safe_path(where.cgroup) && (host::cgroup_file_named(where.file, host::CgroupVersion::v1) ||
                                                  host::cgroup_file_named(where.file, host::CgroupVersion::v2));
    case Location::Kind::cookies: return host::is_safe_path(where.cgroup) && where.file == "cgroup.procs";
    case Location::Kind::oom_scores: return host::is_safe_path(where.cgroup) && where.file == oom_score_file;
    case Location::Kind::kernel_switch: return switch_at(where).has_value();
    case Location::Kind::directory: return host::is_safe_path(where.cgroup) && is_cache_directory(where.file);
    case Location::Kind::terway_file: break;
  }
  return where.file == terway_global_file || where.file == terway_pod_file;
}

Content decode_content(const doc::Field& field, Location::Kind kind) {
  const bool is_always_there = kind == Location::Kind::cgroup_file || kind == Location::Kind::kernel_switch ||
                               kind == Location::Kind::oom_scores;
  if (!field && !is_always_there) return std::nullopt;
  const std::string_view text = field.string();
  if (kind == Location::Kind::directory && (text.size() != 4 || text.find_first_not_of("01234567") != text.npos)) {
    field.fail("is not a mode such as 0755");
  }
  return std::string(text);
}

/// The first version names a pod only in the subject's text: "pod NAMESPACE/NAME", perhaps with ", ..." after it.
std::string pod_in_first_version(std::string_view subject) {
  constexpr std::string_view prefix = "pod ";
  if (!subject.starts_with(prefix)) return "";
  subject.remove_prefix(prefix.size());
  return std::string(subject.substr(0, subject.find(',')));
}

void write_content(doc::Writer& json, const Content& content) {
  if (content) {
    json.value(*content);
  } else {
    json.null();
  }
}

}  // namespace

bool JournalEntry::holds_ours(const TargetNode& target, const Location& where, const Content& content) const {
  return std::ranges::any_of(ours, [&](const Content& value) {
    if ((where.kind == Location::Kind::cookies && !value) || target.same(where, value, content)) return true;
    return value && content && target.cgroup_file_at(where) == host::CgroupFile::quota &&
           target.is_rounded_by_systemd(where.cgroup, *value, *content);
  });
}

Journal parse_journal(std::string_view bytes, const std::string& file_name) {
  const doc::Document document = doc::parse_json(bytes, file_name);
  const doc::Field version = document.root()["apiVersion"];
  const bool is_first_version = version.string() == first_journal_version;
  if (!is_first_version && version.string() != journal_version) {
    version.fail("is not known to this release", "use the koordctl that wrote it");
  }
  document.root()["kind"].choice({journal_kind});

  Journal journal;
  for (const doc::Field entry : document.root()["entries"].items()) {
    const std::optional<Location::Kind> kind = koordinator::parse_word(entry["type"].string(), entry_types);
    if (!kind) entry["type"].fail("is not a type of entry");
    const Location where{*kind, entry["cgroup"].text(), std::string(entry["file"].string())};
    if (!is_ours_to_write(where)) entry.fail("names something that the hooks never write");
    const auto content = [&](const doc::Field& field) { return decode_content(field, *kind); };
    const std::string subject = entry["subject"].text();
    journal[where] = {.before = content(entry["before"]),
                      .ours = doc::decode_each(entry["ours"], content),
                      .subject = {subject, is_first_version ? pod_in_first_version(subject) : entry["pod"].text()},
                      .hook = entry["gate"].text()};
  }
  return journal;
}

std::string journal_text(const Journal& journal) {
  Output out = Output::to_memory();
  const std::unique_ptr<doc::Writer> writer = doc::json_writer(out);
  doc::Writer& json = writer->begin_object().member("apiVersion", journal_version).member("kind", journal_kind);
  json.key("entries").begin_array();
  for (const auto& [where, entry] : journal) {
    json.begin_object(true).member("type", koordinator::word_for(where.kind, entry_types));
    if (!where.cgroup.empty()) json.member("cgroup", where.cgroup);
    json.member("file", where.file).key("before");
    write_content(json, entry.before);
    json.key("ours").begin_array(true);
    for (const Content& content : entry.ours) write_content(json, content);
    json.end();
    if (!entry.subject.pod.empty()) json.member("pod", entry.subject.pod);
    json.member("subject", entry.subject.text).member("gate", entry.hook).end();
  }
  json.end().end();
  return out.take();
}

void forget_what_has_gone(Journal& journal, const TargetNode& target) {
  std::erase_if(journal, [&](const auto& item) { return !target.exists(item.first); });
}

}  // namespace koord::hook
