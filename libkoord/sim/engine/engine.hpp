#pragma once

#include "sim/autoscaler/autoscaler.hpp"
#include "sim/engine/controllers/controller_manager.hpp"
#include "sim/engine/controllers/evictions.hpp"
#include "sim/engine/controllers/taint_eviction.hpp"
#include "sim/engine/kubelet/kubelets.hpp"
#include "sim/engine/pending_pods.hpp"
#include "sim/engine/settled_input.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

class ReservationLedger;

/// The clock goes no further.
constexpr std::chrono::seconds longest_run = std::chrono::hours(100 * 365 * 24);

/// Nodes that were taken out of use together.
struct NodeLoss {
  Loss kind;
  std::vector<NodeId> nodes;
  /// Those that were on them, but for DaemonSets' and static ones.
  std::vector<PodId> pods;
  std::vector<ExceededBudget> exceeded_budgets;
};

/// A control plane with its nodes. A question makes events happen, and calls run() to see what comes of them.
///
/// A run goes in rounds: evictions, controllers, the scheduler until it is idle, and kubelets. Only when a round brings
/// nothing new does the autoscaler act, and after that the clock move on to the next timer.
class Engine final : ApiServer::Watcher, Scheduler::Listener {
 public:
  /// The input and the config must outlive it.
  Engine(const SettledInput& input, const Config& config, RunOptions options);
  /// A fork of a run that is at rest, and that must outlive it. The pods that were pending there are not tried again,
  /// and what it reports is only what happens from here on.
  Engine(const Engine& earlier, RunOptions options);
  Engine(const Engine&) = delete;

  // Events.
  /// Cordons the nodes and then drains them in turn, as kubectl does; or takes them away at once, with their pods.
  void lose_nodes(std::span<const NodeId> nodes, Loss kind);
  /// For a planned node. Its static pods start with it.
  void add_node(NodeId node);
  /// The autoscaler cannot get the planned ones among these nodes, as when their zone is down.
  void rule_out_new_nodes(std::span<const NodeId> nodes);
  /// For a question that chooses the nodes itself: no autoscaler acts in this run or its forks.
  void keep_nodes_fixed();
  /// Takes the running pods off their nodes, so that the scheduler places them too. Only before the first run().
  void place_afresh();

  enum class Until {
    rest,   // nothing more can happen
    pause,  // only timers are left, and the last try of the pods that keep failing
  };
  void run(Until until = Until::rest);

  /// The pods of each round reach the scheduler in any order, by the seed: bare pods too, and with either Arrival.
  void shuffle_arrivals() { shuffles_arrivals_ = true; }

  // For a run that keeps time. Its caller moves the clock from event to event, and runs the autoscaler.
  /// Call it before the first run_at(). The observer hears of each change of a pod, and must outlive the engine.
  void keep_time(ApiServer::Watcher& observer);
  bool keeps_time() const { return observer_ != nullptr; }
  /// Keeps a pending or a planned pod from the scheduler until submit(). Only before the first run_at().
  void hold(PodId pod);
  void submit(PodId pod);
  void end_pod(PodId pod, Deleter deleter);
  /// Sets the clock, for the events that come before run_at().
  void advance_to(Duration time) { scheduler_.world().advance_to(time); }
  /// Runs until nothing more can happen at this time.
  void run_at(Duration time);
  /// The next of its own timers: those of the scheduler, of taints and of Reservations.
  std::optional<Duration> next_timer();

  // For the search for capacity.
  /// The pods for which this holds are scheduled before all others of their round.
  void schedule_first(std::function<bool(PodId)> test) { goes_first_ = std::move(test); }
  /// Keeps these planned pods, and their controller, out of run().
  void withhold(std::span<const PodId> pods);
  /// Makes some of those and places them, without evicting any pod or trying any other again.
  void place_withheld(std::span<const PodId> pods);

  /// What a run reads of them may be set until it starts.
  RunOptions& options() { return options_; }
  const RunOptions& options() const { return options_; }
  const SettledInput& input() const { return input_; }
  const Config& config() const { return config_; }
  const Catalog& catalog() const { return input_.catalog; }
  const Cluster& cluster() const { return scheduler_.cluster(); }
  Scheduler& scheduler() { return scheduler_; }
  const Scheduler& scheduler() const { return scheduler_; }
  const ApiServer& api() const { return api_; }
  const Kubelets& kubelets() const { return kubelets_; }
  const Evictions& evictions() const { return evictions_; }
  ControllerManager& controllers() { return controllers_; }
  const ControllerManager& controllers() const { return controllers_; }
  /// Null if the nodes are fixed.
  Autoscaler* autoscaler() { return autoscaler_ ? &*autoscaler_ : nullptr; }
  const Autoscaler* autoscaler() const { return autoscaler_ ? &*autoscaler_ : nullptr; }

  const std::vector<NodeLoss>& losses() const { return losses_; }
  /// The cordoned nodes whose turn has not come, as a pod of an earlier one cannot be evicted.
  const std::deque<NodeId>& undrained_nodes() const { return undrained_; }
  bool is_draining() const { return !evictions_.awaited().empty() || !undrained_.empty(); }
  /// Those that the scheduler has failed to place.
  std::size_t pending_count() const { return pending_.size(); }
  /// Those of `pods` that are pending because no node took them, sorted.
  std::vector<PodId> unschedulable_among(std::vector<PodId> pods) const;
  /// Whether the pod was pending or new at some time in this run.
  bool has_tried(PodId pod) const { return has_tried_[pod]; }
  /// Those pods, in the input's order.
  std::vector<PodId> tried_pods() const;
  std::size_t tried_count() const { return tried_.size(); }
  /// The pods that a controller wants and lacks, and the manifests' Pods that admission refuses.
  std::vector<MissingPod> missing_pods() const;
  /// How many pods were made in this run, by OwnerId.
  const std::map<OwnerId, std::int64_t>& pods_created() const { return pods_created_; }

  struct ReadinessChange {
    PodId pod;
    bool is_ready;
  };
  /// Each time in this run that a pod became ready, or stopped being so, in order.
  const std::vector<ReadinessChange>& readiness_changes() const { return readiness_changes_; }

 private:
  void pod_changed(const PodEvent& event) override;
  void pod_bound(PodId pod) override;
  void pod_preempted(PodId victim) override;

  void pass_to_retries(const PodEvent& event);
  /// For a change that may let a pending pod fit.
  void cluster_changed();
  ReservationLedger* find_reservations();
  void start();
  bool can_drain_next_node() const { return !undrained_.empty() && !evictions_.is_retrying(); }
  void drain_next_node();
  void create_planned_pod(PodId pod);
  /// Makes the pods of each turn, places them and ends them. One that does not get to run stays, and is not tried
  /// again.
  void run_one_after_another(const std::vector<kube::PodsOfATurn>& turns);
  void collect_garbage();
  /// Returns whether the input had any.
  bool end_terminating_pods();
  void note_tried(PodId pod);
  /// Hands the new pods that name a node to its kubelet, and returns the others.
  std::vector<PodId> take_new_pods();
  bool is_changing() const;
  bool has_work() const;
  void run_round(bool tries_all_pending);
  void write_budget_statuses();
  void schedule(std::vector<PodId> pods, Scheduler::Retries retries = Scheduler::Retries::those_due);
  void put_new_daemons_first();
  /// One loop of the autoscaler, for these pods or for all that are pending. Each returns whether it added a node.
  bool scale_up_for(const std::vector<PodId>& pods);
  bool scale_up(Until until);
  void note_fixed_nodes();
  bool is_waiting() const;
  bool fire_next_timer();
  void evict_for_taints(std::int64_t seconds);
  void check_counts() const;

  const SettledInput& input_;
  const Config& config_;
  RunOptions options_;
  Scheduler scheduler_;
  ApiServer api_;
  Kubelets kubelets_;
  Evictions evictions_{api_};
  ControllerManager controllers_;
  PendingPods pending_;
  /// Null unless a profile has Koordinator's Reservation plugin.
  ReservationLedger* reservations_ = find_reservations();
  std::optional<Autoscaler> autoscaler_;
  bool is_asked_for_fixed_nodes_ = false;
  ApiServer::Watcher* observer_ = nullptr;

  /// Pods for the scheduler's next round, and those that joined the round that it is in.
  std::vector<PodId> unscheduled_, joined_;
  std::vector<NodeLoss> losses_;
  std::deque<NodeId> undrained_;
  std::vector<PodId> tried_;
  std::vector<bool> has_tried_, is_withheld_;
  std::map<OwnerId, std::int64_t> pods_created_;
  std::vector<ReadinessChange> readiness_changes_;
  std::vector<MissingPod> refused_pods_;
  std::function<bool(PodId)> goes_first_;
  /// The timers: pods of the input that are terminating, and those that tolerate a taint for a while.
  std::vector<PodId> terminating_;
  std::vector<TaintEviction> taint_evictions_;
  bool has_started_ = false;
  bool shuffles_arrivals_ = false;
  /// What runs after the release has had its turn.
  bool is_release_over_ = false;
};

}  // namespace koord::sim
