#pragma once

#include <set>

#include "base/duration.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/framework/waiting_pods.hpp"

namespace koord::sim {

class World;

/// State that plugins share for a whole run, across profiles: counters, the volume binder, the device manager.
/// It is made from the World on first use, as `T(world)`, and hears of each pod that moves after that.
class SharedState {
 public:
  virtual ~SharedState() = default;
  /// The pod has come to the node, which the Cluster already shows. A NodeTrial's changes are not announced.
  virtual void pod_added(PodId, NodeId) {}
  /// The pod has left the node: it was unreserved, evicted or deleted.
  virtual void pod_removed(PodId, NodeId) {}
  /// The API server has the pod from now on, or no longer. It is on no node.
  virtual void pod_created(PodId) {}
  virtual void pod_deleted(PodId) {}
  /// The PreFilter plugins of some profile are about to see the pod.
  virtual void attempt_begins(PodId) {}
  /// The pod was held back at PreEnqueue, found no node, or lost the one that it waited on. `cause` is its message
  /// without DefaultPreemption's part. A pod that is withdrawn will not be tried again.
  virtual void pod_failed(PodId, std::string_view /*cause*/, bool /*is_withdrawn*/) {}
  /// For a run that goes on from this one. Null for state that can be made afresh from where the pods are.
  virtual std::unique_ptr<SharedState> carry_to(World&) const { return nullptr; }
};

struct Event {
  PodId pod;
  bool is_warning;
  std::string reason;
  std::string message;
  Duration time;
};

struct Eviction {
  PodId victim;
  PodId preemptor;
  NodeId node;
};

/// Decides among equally good nodes, where upstream picks at random.
struct TieBreak {
  std::uint64_t seed = 0;
  /// The node that wins any tie that it is in: by PodId, or empty.
  std::vector<NodeId> preferred;
};

/// The changing state of one run, which all profiles share: what a real scheduler has in its cache and its queue.
class World {
 public:
  World(Cluster cluster, const TieBreak& ties) : cluster_(std::move(cluster)), ties_(ties) {}
  /// Goes on from a finished run: with its pods and what they hold, and without its events and notes.
  World(const World& earlier, const TieBreak& ties);
  World(const World&) = delete;

  const Catalog& catalog() const { return cluster_.catalog(); }
  const Cluster& cluster() const { return cluster_; }
  /// Puts a pod that is on no node on this one, without asking any plugin.
  void place(PodId pod, NodeId node);
  /// Takes a pod off its node, if it is on one.
  void remove(PodId pod);
  /// Removes the node's pods, and then the node. Like the next three, it is for the time between attempts.
  void remove_node(NodeId node);
  void add_node(NodeId node) { cluster_.add_node(node); }
  void cordon(NodeId node) { cluster_.cordon(node); }
  void make_unreachable(NodeId node) { cluster_.make_unreachable(node); }
  void note_change(NodeId node) { cluster_.note_change(node); }
  /// Whether a NodeTrial is showing some node otherwise than it is.
  bool is_in_trial() const { return trials_ > 0; }
  void set_aside(NodeId node, Amounts amounts, int sign) { cluster_.set_aside(node, amounts, sign); }
  /// A pod that is deleted must be off its node first.
  void set_exists(PodId pod, bool exists);
  /// Removes a victim; one that is waiting at Permit is rejected too.
  void evict(PodId victim, PodId preemptor, std::string_view plugin);
  const std::vector<Eviction>& evictions() const { return evictions_; }

  /// The run's one T, which is a SharedState.
  template <typename T>
  T& shared() {
    if (const SharedState* known = find_shared(typeid(T))) return const_cast<T&>(static_cast<const T&>(*known));
    auto made = std::make_unique<T>(*this);
    return static_cast<T&>(*shared_.emplace_back(typeid(T), std::move(made)).second);
  }
  /// Null if nothing has used it.
  template <typename T>
  const T* shared_if_made() const {
    return static_cast<const T*>(find_shared(typeid(T)));
  }

  /// `no_node` deletes the nomination.
  void nominate(PodId pod, NodeId node);
  NodeId nominated_node(PodId pod) const;
  std::vector<PodId> nominated_to(NodeId node) const;
  const std::map<PodId, NodeId>& nominations() const { return nominations_; }

  /// A decision on one of them takes effect when the current attempt is over.
  WaitingPods& waiting_pods() { return waiting_; }
  /// Null if the pod is not waiting at Permit.
  WaitingPod* waiting_pod(PodId pod) { return waiting_.find(pod); }
  /// Upstream's Activate: a pod that failed is tried again, without waiting for the cluster to change.
  void activate(PodId pod) { activated_.push_back(pod); }
  /// Koordinator's NextPod: a queued or failed pod is tried before all others. The caller must see to it that the run
  /// ends.
  void schedule_next(PodId pod) { next_pods_.push_back(pod); }

  // For the Scheduler, which acts on those requests after each attempt.
  std::vector<PodId> take_activated() { return std::exchange(activated_, {}); }
  std::vector<PodId> take_next_pods() { return std::exchange(next_pods_, {}); }
  /// Each calls that method of each SharedState: attempt_begins() and pod_failed().
  void announce_attempt(PodId pod);
  void announce_failure(PodId pod, std::string_view cause, bool is_withdrawn);

  /// Since the start of the run. An attempt takes no time, so the clock moves only from timer to timer.
  Duration now() const { return now_; }
  void advance_to(Duration time) { now_ = time; }
  /// The same in seconds since 1970: a run starts at the newest time in its input.
  std::int64_t present() const {
    return catalog().inventory().newest_timestamp + std::chrono::floor<std::chrono::seconds>(now_).count();
  }
  /// As kube::Pod::start_time. Only a run that keeps time notes the starts of its own pods.
  std::int64_t start_time(PodId pod) const {
    return start_times_.empty() ? catalog().pod(pod).start_time : start_times_[pod];
  }
  void note_start(PodId pod);

  /// Among equally good nodes, the one with the lowest rank wins.
  class Ranking {
   public:
    Ranking(const Catalog& catalog, std::uint64_t salt, NodeId preferred)
        : catalog_(catalog), salt_(salt), preferred_(preferred) {}
    std::uint64_t operator()(NodeId node) const {
      return node == preferred_ ? 0 : Hash::mix(salt_, catalog_.node_hash(node)) | 1;
    }

   private:
    const Catalog& catalog_;
    std::uint64_t salt_;
    NodeId preferred_;
  };
  Ranking ranking_for(PodId pod) const;

  // For the result.
  void record_event(PodId pod, bool is_warning, std::string reason, std::string message);
  const std::vector<Event>& events() const { return events_; }
  /// What PreBind would patch onto the pod.
  void annotate(PodId pod, std::string_view key, std::string_view value) { annotations_[pod].set(key, value); }
  const std::map<PodId, kube::Labels>& annotations() const { return annotations_; }
  /// Those of this run alone. They accept what the input's notes accept.
  kube::Notes& notes() { return notes_; }
  const kube::Notes& notes() const { return notes_; }

  /// A copy that lives as long as the run, as a Rejection's reason must.
  std::string_view keep(std::string_view text);
  bool keeps(std::string_view text) const { return texts_.contains(text); }

 private:
  friend class NodeTrial;

  const SharedState* find_shared(std::type_index type) const;

  Cluster cluster_;
  int trials_ = 0;
  const TieBreak& ties_;
  std::vector<std::pair<std::type_index, std::unique_ptr<SharedState>>> shared_;
  std::map<PodId, NodeId> nominations_;
  WaitingPods waiting_;
  std::vector<PodId> activated_, next_pods_;
  std::vector<Eviction> evictions_;
  Duration now_{};
  std::vector<std::int64_t> start_times_;  // by PodId, once any is noted
  std::vector<Event> events_;
  std::map<PodId, kube::Labels> annotations_;
  std::set<std::string, std::less<>> texts_;
  kube::Notes notes_ = catalog().inventory().notes.with_same_acceptance();
};

}  // namespace koord::sim
