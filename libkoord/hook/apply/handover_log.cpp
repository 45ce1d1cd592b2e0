#include "hook/apply/handover_log.hpp"

#include <fcntl.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "hook/apply/state_file.hpp"
#include "host/root.hpp"
#include "koordinator/words.hpp"

namespace koord::hook {
namespace {

constexpr std::string_view handovers_file = "hook-handovers.jsonl";
constexpr koordinator::Word<host::CgroupFile> handed_files[] = {
    {host::CgroupFile::shares, "shares"},        {host::CgroupFile::quota, "quota"},
    {host::CgroupFile::period, "period"},        {host::CgroupFile::memory, "memory"},
    {host::CgroupFile::memory_and_swap, "swap"}, {host::CgroupFile::cpus, "cpus"}};

Handover::Value decode_handed_value(const doc::Field& field) {
  const std::optional<host::CgroupFile> file = koordinator::parse_word(field.key(), handed_files);
  if (!file) field.fail("is not a value that a runtime sets");
  const auto content = [](const doc::Field& text) { return text ? Content(text.text()) : std::nullopt; };
  return {*file,
          content(field["before"]),
          std::string(field["given"].string()),
          content(field["orElse"]),
          field["gate"].text(),
          "an answer of an earlier daemon",
          field["resize"].boolean(false)};
}

Handover decode_handover(const doc::Field& line) {
  if (line["apiVersion"].string() != doc::api_version) {
    line["apiVersion"].fail("is not known to this release", "use the koordctl that wrote it");
  }
  Handover handover{line["pod"].text(), line["podCgroup"].text(), line["container"].text(), line["cgroup"].text()};
  if (!host::is_safe_path(host::child_path(handover.pod_cgroup, handover.cgroup_name))) line.fail("names no cgroup");
  for (const doc::Field value : line["values"].members()) handover.values.push_back(decode_handed_value(value));
  return handover;
}

std::optional<doc::Document> whole_line(std::string_view line, const std::string& path) {
  if (!line.starts_with("{\"apiVersion\"")) return std::nullopt;
  try {
    return doc::parse_json(line, path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<Handover> HandoverLog::read() const {
  const std::string directory = memory_directory_of(paths_);
  if (directory.empty()) return {};
  const std::string path = host::child_path(directory, handovers_file);
  const Expected<std::string> text = host::read_file(path);
  if (!text && text.error().number == ENOENT) return {};
  if (!text) throw Error::could_not_run("cannot read " + text.error().text());
  std::vector<Handover> handovers;
  for (const std::string_view line : split(*text, "\n")) {
    if (const auto document = whole_line(line, path)) handovers.push_back(decode_handover(document->root()));
  }
  return handovers;
}

void HandoverLog::append(const Handover& handover) {
  if (!file_ && !has_warned_) open();
  add_line(handover);
  write_at_end(lines_.take());
}

void HandoverLog::replace(const std::vector<Handover>& handovers) {
  for (const Handover& handover : handovers) add_line(handover);
  if (!file_) open();
  // If we are killed before it is cut, old lines remain, and entering one into the journal twice does no harm.
  size_ = 0;
  write_at_end(lines_.take());
  if (file_ && ::ftruncate(file_.get(), size_) != 0) warn(errno_text(errno));
}

void HandoverLog::add_line(const Handover& handover) {
  doc::Writer& json = *json_;
  json.begin_object().member("apiVersion", doc::api_version).member("pod", handover.pod);
  json.member("podCgroup", handover.pod_cgroup).member("container", handover.container);
  json.member("cgroup", handover.cgroup_name).key("values").begin_object();
  for (const Handover::Value& value : handover.values) {
    json.key(koordinator::word_for(value.file, handed_files)).begin_object();
    if (value.before) json.member("before", *value.before);
    if (value.or_else) json.member("orElse", *value.or_else);
    if (value.is_resize) json.member("resize", true);
    json.member("given", value.given).member("gate", value.hook).end();
  }
  json.end().end();
  lines_.write('\n');
}

void HandoverLog::open() {
  try {
    const std::string path = host::child_path(make_memory_directory(paths_), handovers_file);
    file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644));
    if (!file_) warn(SystemError{errno, path}.text());
  } catch (const Error& error) {
    warn(error.what());
  }
}

void HandoverLog::write_at_end(std::string_view lines) {
  if (!file_) return;
  const ssize_t written = ::pwrite(file_.get(), lines.data(), lines.size(), size_);
  if (written == static_cast<ssize_t>(lines.size())) {
    size_ += written;
  } else {
    warn(errno_text(written < 0 ? errno : ENOSPC));
  }
}

void HandoverLog::warn(std::string_view why) {
  if (std::exchange(has_warned_, true)) return;
  log::warning("cannot keep {}, so a kill may leave a new container's values out of the journal: {}", handovers_file,
               why);
}

}  // namespace koord::hook
