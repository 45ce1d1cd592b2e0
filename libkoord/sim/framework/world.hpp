#pragma once

#include <set>

#include "base/duration.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/framework/status.hpp"

namespace koord::sim {

class World;

/// State that plugins share for a whole run, across profiles: counters, the volume binder, the device manager.
/// It is made from the World on first use, as `T(world)`, and hears of each pod that moves after that.
class SharedState {
 public:
  virtual ~SharedState() = default;
  /// `change` is +1 when the pod has come to the node, and -1 when it has left.
  virtual void pod_moved(PodId, NodeId, int /*change*/) {}
  /// The pod was held at the gate, found no node, or lost the one that it waited on. A withdrawn one does not come
  /// back.
  virtual void pod_failed(PodId, std::string_view /*message*/, bool /*is_withdrawn*/) {}
  /// For a run that goes on from this one. Null for state that can be made afresh from where the pods are.
  virtual std::unique_ptr<SharedState> carry_to(World&) const { return nullptr; }
};

/// A pod that holds its node while Permit plugins make up their minds.
struct WaitingPod {
  struct Wait {
    std::string_view plugin;
    Duration timeout;
  };

  PodId pod;
  NodeId node;
  Duration since;
  /// The plugins that have yet to allow it.
  std::vector<Wait> waits;
  std::optional<Status> rejection;
  std::string_view rejected_by;

  void allow(std::string_view plugin) {
    std::erase_if(waits, [&](const Wait& wait) { return wait.plugin == plugin; });
  }
  /// `plugin` must outlive the run.
  void reject(std::string_view plugin, std::string message) {
    if (is_decided()) return;
    rejection = Status::unschedulable(std::move(message));
    rejected_by = plugin;
  }
  bool is_decided() const { return rejection || waits.empty(); }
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

/// How ties fall.
struct TieBreak {
  std::uint64_t seed = 0;
  /// By PodId, or empty.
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
  void place(PodId pod, NodeId node);
  void remove(PodId pod);
  /// With its pods. Only before the first attempt, as plugins count the nodes once.
  void remove_node(NodeId node);
  /// Removes a victim; one that is waiting at Permit is rejected too.
  void evict(PodId victim, PodId preemptor, std::string_view plugin);
  const std::vector<Eviction>& evictions() const { return evictions_; }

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
  std::deque<WaitingPod>& waiting_pods() { return waiting_; }
  WaitingPod* waiting_pod(PodId pod);
  /// Has a pod that failed tried again without waiting for the cluster to change.
  void activate(PodId pod) { activated_.push_back(pod); }
  std::vector<PodId> take_activated() { return std::exchange(activated_, {}); }
  /// Has a queued or failed pod tried before all others. The caller must see to it that the run ends.
  void hasten(PodId pod) { hastened_.push_back(pod); }
  std::vector<PodId> take_hastened() { return std::exchange(hastened_, {}); }
  void announce_failure(PodId pod, std::string_view message, bool is_withdrawn);

  /// Since the start of the run. Scheduling takes no time: it passes only while pods wait at Permit.
  Duration now() const { return now_; }
  void advance_to(Duration time) { now_ = time; }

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

 private:
  friend class NodeTrial;

  const SharedState* find_shared(std::type_index type) const;

  Cluster cluster_;
  const TieBreak& ties_;
  std::vector<std::pair<std::type_index, std::unique_ptr<SharedState>>> shared_;
  std::map<PodId, NodeId> nominations_;
  std::deque<WaitingPod> waiting_;
  std::vector<PodId> activated_, hastened_;
  std::vector<Eviction> evictions_;
  Duration now_{};
  std::vector<Event> events_;
  std::map<PodId, kube::Labels> annotations_;
  std::set<std::string, std::less<>> texts_;
  kube::Notes notes_ = catalog().inventory().notes.with_same_acceptance();
};

}  // namespace koord::sim
