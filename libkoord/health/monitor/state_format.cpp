#include "health/monitor/state_format.hpp"

#include "base/text.hpp"
#include "health/reports/change_list.hpp"
#include "host/proc_text.hpp"

namespace koord::health {
namespace {

Status decode_status(const doc::Field& field) {
  for (const Status status : all_statuses) {
    if (field.string() == status_name(status)) return status;
  }
  field.fail("is not a status");
}

std::uint64_t decode_counter(const doc::Field& field) {
  const std::optional<std::uint64_t> counter = host::parse_counter(field.value().text());
  if (!counter) field.fail("is not a counter");
  return *counter;
}

Duration decode_nanoseconds(const doc::Field& field) {
  constexpr std::int64_t longest = INT64_MAX / 4;  // so that sums cannot overflow
  return Duration(field.integer_in(-longest, longest));
}

std::optional<LogPosition> decode_log_position(const doc::Field& field) {
  if (!field) return std::nullopt;
  return LogPosition{.sequence = field["sequence"] ? std::optional(decode_counter(field["sequence"])) : std::nullopt,
                     .stamp = decode_nanoseconds(field["stamp"])};
}

LogMemory decode_log_memory(const doc::Field& field) {
  LogMemory memory{.acknowledged = decode_log_position(field["acknowledged"])};
  if (field["readAt"]) {
    memory.cursor = {.position = decode_log_position(field["position"]),
                     .read_at = decode_nanoseconds(field["readAt"]),
                     .clock_lag = decode_nanoseconds(field["clockLag"])};
  }
  for (const doc::Field item : field["lasting"].items()) {
    memory.lasting.push_back({decode_log_position(item["position"]).value_or(LogPosition()),
                              decode_nanoseconds(item["loggedAt"]), item["text"].text()});
  }
  for (const std::string& device : field["podDevices"].strings()) memory.pod_devices.insert(device);
  return memory;
}

void encode_log_position(doc::Writer& json, std::string_view key, const std::optional<LogPosition>& position) {
  if (!position) return;
  json.key(key).begin_object();
  if (position->sequence) json.member("sequence", *position->sequence);
  json.member("stamp", position->stamp.count()).end();
}

void encode_log_memory(doc::Writer& json, const LogMemory& memory) {
  if (!memory.cursor) return;
  json.key("kernelLog").begin_object();
  encode_log_position(json, "position", memory.cursor->position);
  json.member("readAt", memory.cursor->read_at.count()).member("clockLag", memory.cursor->clock_lag.count());
  encode_log_position(json, "acknowledged", memory.acknowledged);
  json.array_member("podDevices", memory.pod_devices).key("lasting").begin_array();
  for (const LastingMessage& message : memory.lasting) {
    json.begin_object();
    encode_log_position(json, "position", message.position);
    json.member("loggedAt", message.logged_at.count()).member("text", message.text).end();
  }
  json.end().end();
}

Findings decode_findings(const doc::Field& field) {
  Findings findings;
  for (const doc::Field entry : field.members()) {
    Finding& finding = findings[std::string(entry.key())];
    finding = {.status = decode_status(entry["status"]), .is_silenced = entry["silenced"].boolean(false)};
    for (const doc::Field subject : entry["subjects"].members())
      finding.subjects.emplace(subject.key(), decode_status(subject));
  }
  return findings;
}

void encode_findings(doc::Writer& json, std::string_view key, const Findings& findings) {
  if (findings.empty()) return;
  json.key(key).begin_object();
  for (const auto& [check, finding] : findings) {
    json.key(check).begin_object().member("status", status_name(finding.status));
    json.member("silenced", finding.is_silenced).key("subjects").begin_object();
    for (const auto& [subject, status] : finding.subjects) json.member(subject, status_name(status));
    json.end().end();
  }
  json.end();
}

StatusChange decode_change(const doc::Field& field) {
  return {.time = field["time"].timestamp(),
          .check = field["check"].text(),
          .was = decode_status(field["was"]),
          .status = decode_status(field["status"]),
          .closes_node = field["closesNode"].boolean(false),
          .is_silenced = field["silenced"].boolean(false),
          .message = field["message"].text()};
}

Logbook decode_logbook(const doc::Field& root) {
  Logbook logbook{.findings = decode_findings(root["findings"]), .told = decode_findings(root["told"])};
  for (const doc::Field entry : root["silences"].members())
    logbook.silences.emplace(entry.key(), Silence::decode(entry));
  return logbook;
}

void encode_logbook(doc::Writer& json, const Logbook& logbook) {
  if (!logbook.silences.empty()) {
    json.key("silences").begin_object();
    for (const auto& [check, silence] : logbook.silences) silence.encode(json.key(check));
    json.end();
  }
  encode_findings(json, "findings", logbook.findings);
  encode_findings(json, "told", logbook.told);
}

}  // namespace

bool is_document_of(const doc::Field& root, std::string_view kind) {
  return root["apiVersion"].string("") == doc::api_version && root["kind"].string("") == kind;
}

bool looks_like_damaged(std::string_view text, std::string_view kind) {
  constexpr std::size_t longest_zeroed = 256 << 10;  // more is rather a disk image
  if (text.size() <= longest_zeroed && text.find_first_not_of('\0') == std::string_view::npos) return true;
  const std::string start = fmt::format(R"({{"apiVersion":"{}","kind":"{}")", doc::api_version, kind);
  return text.starts_with(start) || start.starts_with(trim(text));
}

State decode_state(const doc::Field& root) {
  State state{.boot_id = root["bootID"].text(),
              .kernel_log = decode_log_memory(root["kernelLog"]),
              .logbook = decode_logbook(root)};
  for (const doc::Field entry : root["samples"].members()) {
    Sample& sample = state.samples[std::string(entry.key())];
    sample.since_boot = Duration(entry["nanosecondsSinceBoot"].integer_in(0, INT64_MAX));
    for (const doc::Field subject : entry["counters"].members()) {
      sample.counters[std::string(subject.key())] = doc::decode_each(subject, decode_counter);
    }
  }
  for (const doc::Field entry : root["trends"].members()) {
    state.trends[std::string(entry.key())] = {
        .settled = entry["settled"] ? std::optional(decode_status(entry["settled"])) : std::nullopt,
        .recent = doc::decode_each(entry["recent"], decode_status),
        .culprits = entry["culprits"].strings(),
        .message = entry["message"].text()};
  }
  return state;
}

void encode_state(doc::Writer& json, const State& state) {
  json.begin_object().member("apiVersion", doc::api_version).member("kind", state_kind).member("bootID", state.boot_id);
  json.key("samples").begin_object();
  for (const auto& [name, sample] : state.samples) {
    json.key(name).begin_object().member("nanosecondsSinceBoot", sample.since_boot.count());
    json.key("counters").begin_object();
    for (const auto& [subject, counters] : sample.counters) json.array_member(subject, counters);
    json.end().end();
  }
  json.end().key("trends").begin_object();
  for (const auto& [name, trend] : state.trends) {
    json.key(name).begin_object();
    if (trend.settled) json.member("settled", status_name(*trend.settled));
    json.key("recent").begin_array();
    for (const Status status : trend.recent) json.value(status_name(status));
    json.end().array_member("culprits", trend.culprits).member("message", trend.message).end();
  }
  json.end();
  encode_log_memory(json, state.kernel_log);
  encode_logbook(json, state.logbook);
  json.end();
}

std::vector<StatusChange> decode_history(const doc::Field& root) {
  return doc::decode_each(root["changes"], decode_change);
}

void encode_history(doc::Writer& json, const std::vector<StatusChange>& history) {
  json.begin_object().member("apiVersion", doc::api_version).member("kind", history_kind);
  write_changes_member(json, history);
  json.end();
}

}  // namespace koord::health
