#pragma once

#include <memory>

#include "sim/engine/api/api_server.hpp"
#include "sim/engine/api/ownership.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// How many of some pods are in which phase.
struct PodCounts {
  /// Those for which is_active() holds; of those, the ones on a node; and of those, the ready ones.
  std::int64_t active = 0, on_nodes = 0, ready = 0;
  std::int64_t terminating = 0;

  /// `change` is +1 or -1.
  void count(Phase phase, int change);
  void follow(const PodEvent& event);
  bool operator==(const PodCounts&) const = default;
};

/// A pod that a controller wants, and does not have.
struct MissingPod {
  PodId pod;
  std::string reason;
  /// Admission refuses it. Otherwise its controller waits for another pod.
  bool is_refused = true;
};

/// What a controller would write to its objects' status, beyond what their pods show.
struct ControllerStatus {
  /// Of each ReplicaSet of a Deployment.
  std::vector<std::pair<const kube::Workload*, std::int64_t>> replicas;
  /// Of a Job: the pods and indexes that failed in this run, and whether it has failed.
  std::int64_t failed_pods = 0;
  std::vector<std::string_view> failed_indexes;
  bool has_failed = false;
  /// Of a Job: for each pod that replaces a failed one, how often its index has failed.
  std::map<PodId, std::int64_t> index_failures;
};

/// Writes down the steps of a rollout. A step is one round: pods are made, placed, and old ones removed.
class RolloutLog {
 public:
  void note_created(std::int64_t pods) { step_.created += pods; }
  /// Ends a step, unless nothing has happened since the last.
  void end_step(std::int64_t removed, const PodCounts& old_pods, const PodCounts& new_pods);
  const std::vector<Rollout::Step>& steps() const { return steps_; }
  /// Pods of the new template that ran before the first step were not placed in it.
  void start_with(const PodCounts& new_pods) { placed_before_ = new_pods.on_nodes; }

 private:
  std::vector<Rollout::Step> steps_;
  Rollout::Step step_;
  std::int64_t placed_before_ = 0;
};

/// The controller of one workload. It keeps its own counts of its pods, and holds no pointer into a run, so that a copy
/// can go on in a fork of that run.
class Controller {
 public:
  /// Counts the pods as they are now.
  Controller(const Ownership::Owner& owner, const ApiServer& api);
  virtual ~Controller() = default;
  virtual std::unique_ptr<Controller> clone() const = 0;

  /// Hears of each change to one of its pods, those that sync() makes included.
  void pod_changed(const PodEvent& event, ApiServer& api);
  /// A node has joined, left or become unreachable. Only a controller that watches_nodes() hears of it.
  virtual void node_changed(NodeId, const ApiServer&) {}
  virtual bool watches_nodes() const { return false; }
  /// A Job's activeDeadlineSeconds are over.
  virtual void pass_deadline() {}

  /// Makes and deletes pods, as far as it can before the scheduler has placed the new ones. Returns whether it wants
  /// another turn even if none of its pods changes.
  virtual bool sync(ApiServer& api) = 0;
  /// It acts as soon as one of its pods is bound, not in the next round, so that its next pod joins the same queue.
  virtual bool syncs_on_bind() const { return false; }
  /// The last sync met a refusal, so a quota with more room may let it go on.
  virtual bool was_refused() const { return false; }
  /// After a sync: whether a pod of its own that was evicted is still in the API server, for its finalizer.
  virtual bool keeps_finalizer_on(PodId, const ApiServer&) const { return false; }

  /// At rest: what it still wants, and why it does not have it.
  virtual std::vector<MissingPod> missing_pods(const ApiServer&) const { return {}; }
  /// At rest: how far it got in replacing its pods. Nothing if it had none to replace.
  virtual std::optional<Rollout> rollout() const { return std::nullopt; }
  /// What `kubectl rollout status` would say, where that applies.
  virtual std::optional<bool> is_rolled_out() const { return std::nullopt; }
  virtual ControllerStatus status() const { return {}; }

  const Ownership::Owner& owner() const { return owner_; }
  /// The pods of its newest template, and the others.
  const PodCounts& updated() const { return updated_; }
  const PodCounts& outdated() const { return outdated_; }
  /// Whether all its counts agree with a recount.
  virtual bool counts_agree(const ApiServer& api) const;

 protected:
  /// As pod_changed(). It may report a pod as lost, and must change nothing else in `api`.
  virtual void follow(const PodEvent& event, ApiServer& api) = 0;

  const kube::Workload& workload() const { return *owner_.workload; }
  /// With the steps of `log`, and one more for what has happened since its last.
  Rollout rollout_so_far(RolloutLog log, std::int64_t max_surge, std::int64_t max_unavailable) const;

 private:
  std::pair<PodCounts, PodCounts> recount(const ApiServer& api) const;

  const Ownership::Owner& owner_;
  PodCounts updated_, outdated_;
};

// One for each kind of owner. The pods that exist are taken as they are now.
std::unique_ptr<Controller> deployment_controller(const Ownership::Owner& owner, const ApiServer& api);
std::unique_ptr<Controller> replica_set_controller(const Ownership::Owner& owner, const ApiServer& api);
std::unique_ptr<Controller> stateful_set_controller(const Ownership::Owner& owner, const ApiServer& api);
std::unique_ptr<Controller> daemon_set_controller(const Ownership::Owner& owner, const ApiServer& api);
std::unique_ptr<Controller> job_controller(const Ownership::Owner& owner, const ApiServer& api);
std::unique_ptr<Controller> other_controllers(const Ownership::Owner& owner, const ApiServer& api);

}  // namespace koord::sim
