#pragma once

#include <random>

#include "common/kube_options.hpp"
#include "health/jobs.hpp"
#include "health/node_condition.hpp"

namespace koord::health {

/// Keeps the Node's condition, and optionally its taint, in step with the verdict. Between changes it contacts the API
/// server only for a heartbeat. One thread at a time.
class Publisher {
 public:
  Publisher(const net::KubeOptions& kube, Duration heartbeat, bool taint);

  /// Throws an Error if the API server fails it, and then does nothing for a while.
  void publish(const SettledVerdict& verdict);

 private:
  void write(NodeCondition wanted, bool closed);
  void write_condition(const NodeCondition& condition);
  void write_taint(doc::Document node, bool wanted);
  void write_event(const NodeCondition& condition);
  /// Between 75% and 100% of it, so that nodes which started together drift apart.
  Duration jittered(Duration duration);

  net::ApiClient api_;
  const std::string node_name_, node_path_;
  const Duration heartbeat_;
  const bool taint_;
  std::minstd_rand random_;
  std::string published_;  // what the Node is known to say
  Deadline next_heartbeat_, next_attempt_;
  Duration back_off_{};
};

}  // namespace koord::health
