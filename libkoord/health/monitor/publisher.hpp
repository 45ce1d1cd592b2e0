#pragma once

#include "health/model/node_condition.hpp"
#include "health/monitor/taint_keeper.hpp"

namespace koord::health {

/// Keeps the Node's condition, and optionally its taint, in step with the verdict. Between changes it contacts the API
/// server only for a heartbeat, or to try again for a taint. One thread at a time.
class Publisher {
 public:
  /// Without a `taint_limit`, it leaves the taint alone.
  Publisher(const net::KubeAccess& kube, Duration heartbeat, std::optional<TaintLimit> taint_limit);
  Publisher(const Publisher&) = delete;

  /// Throws an Error if the API server fails it, and then does not try the same for a while. A taint that fails holds
  /// up no condition.
  void publish(const SettledVerdict& verdict);

 private:
  /// Returns whether its status or summary changed. `node` is kept up to date.
  bool renew_condition(doc::Document& node, NodeCondition wanted);
  /// Returns the Node as it then is.
  doc::Document write_condition(const NodeCondition& condition);
  void keep_taint(const doc::Document& node, const SettledVerdict& verdict, bool has_condition_changed);
  void write_event(std::string_view type, std::string_view reason, const std::string& message);

  net::ApiClient api_;
  const std::string node_name_;
  const std::string node_path_;
  const Duration heartbeat_;
  /// Unset until the Node is known to say it.
  std::optional<std::string> published_summary_;
  Deadline next_heartbeat_;
  BackOff back_off_;
  std::optional<TaintKeeper> taint_;
};

}  // namespace koord::health
