#include "health/monitor/publisher.hpp"

#include <algorithm>
#include <ctime>

#include "base/log.hpp"
#include "base/timestamp.hpp"
#include "doc/writer.hpp"

namespace koord::health {

Publisher::Publisher(const net::KubeAccess& kube, Duration heartbeat, bool keeps_taint)
    : api_(kube.api()),
      node_name_(kube.node_name()),
      node_path_(kube.node_path()),
      heartbeat_(heartbeat),
      keeps_taint_(keeps_taint),
      back_off_(heartbeat) {}

void Publisher::publish(const SettledVerdict& verdict) {
  // Until then, what an earlier process published is the better guess.
  if (!verdict.decided) return;
  const NodeCondition condition = NodeCondition::of(verdict, std::time(nullptr));
  const Published wanted{condition.summary, verdict.closes_node()};
  if (back_off_.is_waiting() || (published_ == wanted && Clock::now() < next_heartbeat_)) return;
  try {
    write(condition, wanted.closes_node);
  } catch (const Error&) {
    published_.reset();
    back_off_.note_failure();
    throw;
  }
  published_ = wanted;
  back_off_.note_success();
}

void Publisher::write(NodeCondition wanted, bool closes_node) {
  doc::Document node = api_.get(node_path_ + "?resourceVersion=0");
  const std::optional<NodeCondition> present = NodeCondition::find_in(node.root());
  const bool has_changed = !present || present->status != wanted.status || present->summary != wanted.summary;
  if (present && present->api_status() == wanted.api_status()) wanted.last_transition = present->last_transition;

  // A process that has just started carries on the rhythm of the last one.
  const Duration period = jittered(heartbeat_);
  const std::int64_t seconds = present ? wanted.last_heartbeat - present->last_heartbeat : 0;
  const Duration age = std::chrono::seconds(std::clamp<std::int64_t>(seconds, -1, INT32_MAX));
  const bool is_fresh_from_last_process = !published_ && age >= Duration::zero() && age < period;
  if (is_fresh_from_last_process && !has_changed) {
    next_heartbeat_ = Clock::now() + period - age;
  } else {
    node = write_condition(wanted);
    next_heartbeat_ = Clock::now() + period;
  }
  if (has_changed && (present || wanted.status != Status::ok)) write_event(wanted);
  if (keeps_taint_) write_taint(node, closes_node);
}

doc::Document Publisher::write_condition(const NodeCondition& condition) {
  const std::string patch = doc::json_text([&](doc::Writer& json) {
    json.begin_object().key("status").begin_object().key("conditions").begin_array().begin_object();
    json.member("type", condition_type).member("status", condition.api_status()).member("reason", condition.reason());
    json.member("message", condition.message()).member("lastHeartbeatTime", timestamp_text(condition.last_heartbeat));
    json.member("lastTransitionTime", timestamp_text(condition.last_transition)).end().end().end().end();
  });
  // A strategic patch merges conditions by type, so the kubelet's stay.
  return api_.patch(node_path_ + "/status", net::Patch::strategic, patch);
}

void Publisher::write_taint(doc::Document node, bool wanted) {
  constexpr int forbidden = 403;
  constexpr int conflict = 409;
  constexpr int most_attempts = 5;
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
      if (error.status() == forbidden) {
        throw Error::could_not_run(error.message(),
                                   "a role must grant patch on nodes; under NodeRestriction, a kubelet's own "
                                   "credentials may never change taints");
      }
      if (error.status() != conflict || attempt == most_attempts) throw;
    }
    node = api_.get(node_path_);
  }
}

void Publisher::write_event(const NodeCondition& condition) {
  const std::string now = timestamp_text(condition.last_heartbeat);
  const std::string event = doc::json_text([&](doc::Writer& json) {
    json.begin_object().key("metadata").begin_object().member("generateName", "koordctl-health-").end();
    // The kubelet too gives the name for the UID, and `kubectl describe node` looks for that.
    json.key("involvedObject").begin_object().member("kind", "Node").member("name", node_name_);
    json.member("uid", node_name_).end();
    json.key("source").begin_object().member("component", "koordctl-health").member("host", node_name_).end();
    json.member("type", condition.status == Status::ok ? "Normal" : "Warning").member("reason", condition.reason());
    json.member("message", condition.message()).member("firstTimestamp", now).member("lastTimestamp", now);
    json.member("count", 1).end();
  });
  try {
    api_.create("/api/v1/namespaces/default/events", event);
  } catch (const Error& error) {
    log::warning("the condition is published, but not its event: {}", error.what());
  }
}

}  // namespace koord::health
