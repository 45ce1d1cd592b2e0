#include "health/publisher.hpp"

#include <algorithm>
#include <ctime>

#include "base/log.hpp"
#include "base/timestamp.hpp"
#include "doc/writer.hpp"

namespace koord::health {

Publisher::Publisher(const net::KubeOptions& kube, Duration heartbeat, bool taint)
    : api_(kube.api()),
      node_name_(kube.node_name()),
      node_path_(kube.node_path()),
      heartbeat_(heartbeat),
      taint_(taint),
      random_(std::random_device()()) {}

Duration Publisher::jittered(Duration duration) {
  return std::chrono::duration_cast<Duration>(duration * std::uniform_real_distribution(0.75, 1.0)(random_));
}

void Publisher::publish(const SettledVerdict& verdict) {
  // Until then, what an earlier process published is the better guess.
  if (!verdict.decided) return;
  const NodeCondition wanted = NodeCondition::of(verdict, std::time(nullptr));
  const bool closed = !verdict.reason_to_close().empty();
  const std::string summary = fmt::format("{} {}", wanted.headline(), closed);
  if (Clock::now() < next_attempt_ || (summary == published_ && Clock::now() < next_heartbeat_)) return;
  try {
    write(wanted, closed);
  } catch (const Error&) {
    published_.clear();
    back_off_ = std::min<Duration>(std::max<Duration>(2 * back_off_, std::chrono::seconds(5)), heartbeat_);
    next_attempt_ = Clock::now() + jittered(back_off_);
    throw;
  }
  published_ = summary;
  back_off_ = {};
}

void Publisher::write(NodeCondition wanted, bool closed) {
  const doc::Document node = api_.get(node_path_ + "?resourceVersion=0");
  const std::optional<NodeCondition> present = NodeCondition::find_in(node.root());
  const bool changed = !present || present->status != wanted.status || present->headline() != wanted.headline();
  if (present && present->truth() == wanted.truth()) wanted.transition = present->transition;

  // A process that has just started carries on the rhythm of the last one.
  const Duration period = jittered(heartbeat_);
  Duration age = std::chrono::seconds(
      present ? std::clamp<std::int64_t>(wanted.heartbeat - present->heartbeat, -1, INT32_MAX) : 0);
  if (changed || !published_.empty() || age < Duration::zero() || age >= period) {
    write_condition(wanted);
    age = {};
  }
  next_heartbeat_ = Clock::now() + period - age;
  if (changed && (present || wanted.status != Status::ok)) write_event(wanted);
  if (taint_) write_taint(node, closed);
}

void Publisher::write_condition(const NodeCondition& condition) {
  // A strategic patch merges conditions by type, so the kubelet's stay.
  api_.patch(
      node_path_ + "/status", net::Patch::strategic, doc::json_text([&](doc::Writer& json) {
        json.begin_object().key("status").begin_object().key("conditions").begin_array().begin_object();
        json.member("type", condition_type).member("status", condition.truth()).member("reason", condition.reason());
        json.member("message", condition.message).member("lastHeartbeatTime", timestamp_text(condition.heartbeat));
        json.member("lastTransitionTime", timestamp_text(condition.transition)).end().end().end().end();
      }));
}

void Publisher::write_taint(doc::Document node, bool wanted) {
  constexpr int conflict = 409, most_attempts = 5;
  for (int attempt = 1; has_health_taint(node.root()) != wanted; ++attempt) {
    // Taints can only be replaced as a whole. The version makes sure that we drop nobody else's.
    const std::string patch = doc::json_text([&](doc::Writer& json) {
      json.begin_object().key("metadata").begin_object();
      json.member("resourceVersion", node.root()["metadata"]["resourceVersion"].string()).end();
      json.key("spec").begin_object().key("taints").begin_array();
      for (const doc::Field taint : node.root()["spec"]["taints"].items()) {
        if (taint["key"].string("") != taint_key) json.value(taint.value());
      }
      if (wanted) json.begin_object().member("key", taint_key).member("effect", "NoSchedule").end();
      json.end().end().end();
    });
    try {
      api_.patch(node_path_, net::Patch::merge, patch);
      return;
    } catch (const net::ApiError& error) {
      if (error.status() != conflict || attempt == most_attempts) throw;
    }
    node = api_.get(node_path_);
  }
}

void Publisher::write_event(const NodeCondition& condition) {
  const std::string now = timestamp_text(condition.heartbeat);
  const std::string event = doc::json_text([&](doc::Writer& json) {
    json.begin_object().key("metadata").begin_object().member("generateName", "koordctl-health-").end();
    // The kubelet too gives the name for the UID, and `kubectl describe node` looks for that.
    json.key("involvedObject").begin_object().member("kind", "Node").member("name", node_name_);
    json.member("uid", node_name_).end();
    json.key("source").begin_object().member("component", "koordctl-health").member("host", node_name_).end();
    json.member("type", condition.status == Status::ok ? "Normal" : "Warning").member("reason", condition.reason());
    json.member("message", condition.message).member("firstTimestamp", now).member("lastTimestamp", now);
    json.member("count", 1).end();
  });
  try {
    api_.create("/api/v1/namespaces/default/events", event);
  } catch (const Error& error) {
    log::warning("the condition is published, but not its event: {}", error.what());
  }
}

}  // namespace koord::health
