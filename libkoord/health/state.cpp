#include "health/state.hpp"

#include <sys/stat.h>

#include "base/log.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "host/proc_text.hpp"
#include "host/root.hpp"

namespace koord::health {
namespace {

using doc::Field;

constexpr std::string_view kind = "HealthState";

Status decode_status(const Field& field) {
  for (const Status status : all_statuses) {
    if (field.string() == status_name(status)) return status;
  }
  field.fail("is not a status");
}

std::uint64_t decode_counter(const Field& field) {
  const std::optional<std::uint64_t> counter = host::parse_counter(field.value().text());
  if (!counter) field.fail("is not a counter");
  return *counter;
}

State decode_state(const Field& root) {
  State state{.boot_id = root["bootID"].text()};
  for (const Field entry : root["samples"].members()) {
    Sample& sample = state.samples[std::string(entry.key())];
    sample.since_boot = Duration(entry["nanosecondsSinceBoot"].integer_in(0, INT64_MAX));
    for (const Field subject : entry["counters"].members()) {
      sample.counters[std::string(subject.key())] = doc::decode_each(subject, decode_counter);
    }
  }
  for (const Field entry : root["trends"].members()) {
    state.trends[std::string(entry.key())] = {
        .settled = entry["settled"] ? std::optional(decode_status(entry["settled"])) : std::nullopt,
        .recent = doc::decode_each(entry["recent"], decode_status),
        .culprits = entry["culprits"].strings(),
        .message = entry["message"].text()};
  }
  return state;
}

/// Whether `text` starts as save_state() starts a file, though it may be cut short.
bool looks_like_ours(std::string_view text) {
  const std::string start = fmt::format(R"({{"apiVersion":"{}","kind":"{}")", doc::api_version, kind);
  return text.starts_with(start) || start.starts_with(trim(text));
}

}  // namespace

State load_state(const std::string& path, const std::string& boot_id) {
  const State fresh{.boot_id = boot_id};
  const Expected<std::string> text = host::read_file(path);
  if (!text && text.error().number != ENOENT) log::warning("the saved state is not used: {}", text.error().text());
  if (!text) return fresh;
  bool ours = looks_like_ours(*text);
  try {
    const doc::Document document = doc::parse_json(*text, path);
    ours = document.root()["apiVersion"].string("") == doc::api_version && document.root()["kind"].string("") == kind;
    if (ours) return document.root()["bootID"].text() == boot_id ? decode_state(document.root()) : fresh;
  } catch (const Error& error) {
    if (ours) log::warning("the saved state is damaged, and is replaced: {}", error.what());
  }
  if (ours) return fresh;
  throw Error::bad_input("this is not a state file of this release, so it is left alone", {.file = path},
                         "remove it, or give --state another path");
}

void save_state(const std::string& path, const State& state) {
  // /run is empty after each boot.
  if (const std::size_t slash = path.rfind('/'); slash != std::string::npos)
    ::mkdir(path.substr(0, slash).c_str(), 0755);
  Output out = Output::to_file(path, 0644);
  const auto json = doc::compact_json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).member("kind", kind).member("bootID", state.boot_id);
  json->key("samples").begin_object();
  for (const auto& [name, sample] : state.samples) {
    json->key(name).begin_object().member("nanosecondsSinceBoot", sample.since_boot.count());
    json->key("counters").begin_object();
    for (const auto& [subject, counters] : sample.counters) json->array_member(subject, counters);
    json->end().end();
  }
  json->end().key("trends").begin_object();
  for (const auto& [name, trend] : state.trends) {
    json->key(name).begin_object();
    if (trend.settled) json->member("settled", status_name(*trend.settled));
    json->key("recent").begin_array();
    for (const Status status : trend.recent) json->value(status_name(status));
    json->end().array_member("culprits", trend.culprits).member("message", trend.message).end();
  }
  json->end().end();
  out.write('\n');
  out.finish();
}

}  // namespace koord::health
