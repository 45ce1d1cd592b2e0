#include "health/monitor/publisher.hpp"

#include <algorithm>
#include <ctime>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "doc/writer.hpp"

namespace koord::health {

Publisher::Publisher(const net::KubeAccess& kube, Duration heartbeat, std::optional<TaintLimit> taint_limit)
    : api_(kube.api()),
      node_name_(kube.node_name()),
      node_path_(kube.node_path()),
      heartbeat_(heartbeat),
      back_off_(heartbeat) {
  if (taint_limit) taint_.emplace(api_, kube, *taint_limit, heartbeat);
}

void Publisher::publish(const SettledVerdict& verdict) {
  // Until it is decided, what an earlier process published is the better guess.
  if (!verdict.decided || back_off_.is_waiting()) return;
  const NodeCondition condition = NodeCondition::of(verdict, std::time(nullptr));
  const bool is_condition_due = published_summary_ != condition.summary || Clock::now() >= next_heartbeat_;
  if (!is_condition_due && !(taint_ && taint_->is_due(verdict.closes_node()))) return;
  doc::Document node;
  bool has_changed = false;
  try {
    node = api_.get(node_path_ + "?resourceVersion=0");
    if (is_condition_due) has_changed = renew_condition(node, condition);
  } catch (const Error&) {
    published_summary_.reset();
    back_off_.note_failure();
    throw;
  }
  published_summary_ = condition.summary;
  back_off_.note_success();
  if (taint_) keep_taint(node, verdict, has_changed);
}

void Publisher::keep_taint(const doc::Document& node, const SettledVerdict& verdict, bool has_condition_changed) {
  const bool has_role_changed = taint_->last_wanted() == !verdict.closes_node();
  const TaintKeeper::Outcome outcome = taint_->keep(node, verdict.closes_node());
  // Said once, and not at each attempt or each run from cron.
  if (outcome == TaintKeeper::Outcome::withheld && (has_condition_changed || has_role_changed)) {
    log::warning("the node is not tainted: {}", taint_->reason_to_withhold());
    write_event("Warning", "TaintWithheld", taint_->reason_to_withhold());
  }
  // The event of the condition explains a taint that comes or goes with it.
  if (has_condition_changed) return;
  if (outcome == TaintKeeper::Outcome::added) write_event("Warning", "TaintAdded", verdict.reason_to_close());
  if (outcome == TaintKeeper::Outcome::removed) write_event("Normal", "TaintRemoved", "no check keeps pods away");
}

bool Publisher::renew_condition(doc::Document& node, NodeCondition wanted) {
  const std::optional<NodeCondition> present = NodeCondition::find_in(node.root());
  const bool has_changed = !present || present->status != wanted.status || present->summary != wanted.summary;
  if (present && present->api_status() == wanted.api_status()) wanted.last_transition = present->last_transition;

  // A process that has just started carries on the rhythm of the last one.
  const Duration period = jittered(heartbeat_);
  const std::int64_t seconds = present ? wanted.last_heartbeat - present->last_heartbeat : 0;
  const Duration age = std::chrono::seconds(std::clamp<std::int64_t>(seconds, -1, INT32_MAX));
  const bool is_fresh_from_last_process = !published_summary_ && age >= Duration::zero() && age < period;
  if (is_fresh_from_last_process && !has_changed) {
    next_heartbeat_ = Clock::now() + period - age;
  } else {
    node = write_condition(wanted);
    next_heartbeat_ = Clock::now() + period;
  }
  if (has_changed && (present || wanted.status != Status::ok)) {
    write_event(wanted.status == Status::ok ? "Normal" : "Warning", wanted.reason(), wanted.message());
  }
  return has_changed;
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

void Publisher::write_event(std::string_view type, std::string_view reason, const std::string& message) {
  const std::string now = timestamp_text(std::time(nullptr));
  const std::string event = doc::json_text([&](doc::Writer& json) {
    json.begin_object().key("metadata").begin_object().member("generateName", "koordctl-health-").end();
    // The kubelet too gives the name for the UID, and `kubectl describe node` looks for that.
    json.key("involvedObject").begin_object().member("kind", "Node").member("name", node_name_);
    json.member("uid", node_name_).end();
    json.key("source").begin_object().member("component", "koordctl-health").member("host", node_name_).end();
    json.member("type", type).member("reason", reason);
    json.member("message", shortened(printable(message), longest_event_message));
    json.member("firstTimestamp", now).member("lastTimestamp", now).member("count", 1).end();
  });
  try {
    api_.create("/api/v1/namespaces/default/events", event);
  } catch (const Error& error) {
    log::warning("the verdict is published, but not its event: {}", error.what());
  }
}

}  // namespace koord::health
