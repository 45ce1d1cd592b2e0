#pragma once

#include "health/model/node_condition.hpp"
#include "health/sources/back_off.hpp"
#include "net/kube_access.hpp"

namespace koord::health {

/// Keeps the Node's condition, and optionally its taint, in step with the verdict. Between changes it contacts the API
/// server only for a heartbeat. One thread at a time.
class Publisher {
 public:
  Publisher(const net::KubeAccess& kube, Duration heartbeat, bool keeps_taint);

  /// Throws an Error if the API server fails it, and then does nothing for a while.
  void publish(const SettledVerdict& verdict);

 private:
  /// What is worth a write when it changes.
  struct Published {
    std::string summary;
    bool closes_node = false;

    bool operator==(const Published&) const = default;
  };

  void write(NodeCondition wanted, bool closes_node);
  /// Returns the Node as it then is.
  doc::Document write_condition(const NodeCondition& condition);
  void write_taint(doc::Document node, bool wanted);
  void write_event(const NodeCondition& condition);

  net::ApiClient api_;
  const std::string node_name_;
  const std::string node_path_;
  const Duration heartbeat_;
  const bool keeps_taint_;
  /// Unset until the Node is known to say it.
  std::optional<Published> published_;
  Deadline next_heartbeat_;
  BackOff back_off_;
};

}  // namespace koord::health
