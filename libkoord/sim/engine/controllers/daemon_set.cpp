// Follows pkg/controller/daemon: daemon_controller.go and update.go.
#include <set>

#include "kube/controllers/owners.hpp"
#include "sim/engine/controllers/controller.hpp"

namespace koord::sim {
namespace {

class DaemonSetController : public Controller {
 public:
  DaemonSetController(const Ownership::Owner& owner, const ApiServer& api)
      : Controller(owner, api),
        spec_(std::make_shared<kube::PodSpec>(kube::daemon_spec(workload()))),
        nodes_(api.catalog().node_count()) {
    for (const PodId id : owner.groups.front().pods) {
      const kube::Pod& pod = api.catalog().pod(id);
      const NodeId node = target_of(id, api);
      if (node == no_node) continue;
      OnNode& here = nodes_[node];
      if (is_active(api.phase(id))) keep_the_older(place_of(id, api), id, api);
      if (pod.planned || (here.next == no_pod && is_active(api.phase(id)) && !pod.extras().is_outdated)) here.next = id;
    }
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      OnNode& here = nodes_[node];
      here.rank = api.races().rank_of_node(node, workload());
      // Without a surge, a node has one pod in all.
      if (workload().rollout.max_surge.number == 0 && here.old_pod != no_pod && here.new_pod != no_pod) {
        PodId& younger = is_older(here.new_pod, here.old_pod, api) ? here.old_pod : here.new_pod;
        duplicates_.push_back(std::exchange(younger, no_pod));
      }
      node_changed(node, api);
    }
    rolls_out_ = !workload().rollout.on_delete && outdated().active > 0;
    log_.start_with(updated());
  }
  std::unique_ptr<Controller> clone() const override { return std::make_unique<DaemonSetController>(*this); }

  bool watches_nodes() const override { return true; }

  void node_changed(NodeId node, const ApiServer& api) override {
    const Cluster& cluster = api.world().cluster();
    const kube::Node& object = api.catalog().node(node);
    OnNode& here = nodes_[node];
    const bool is_present = cluster.nodes().test(node);
    if (here.should_run) --desired_;
    here.should_run = is_present && kube::daemon_should_run(workload(), *spec_, object) &&
                      !cluster.added_taints_forbid(node, spec_->tolerations);
    if (here.should_run) ++desired_;
    here.may_stay = is_present && kube::daemon_may_stay(workload(), *spec_, object) &&
                    !(cluster.unreachable().test(node) && !here.should_run);
    classify(node, api);
  }

  bool sync(ApiServer& api) override {
    for (const PodId pod : std::exchange(duplicates_, {})) {
      if (is_active(api.phase(pod))) api.remove(pod, Deleter::controller);
    }
    std::int64_t removed = remove_old_pods(in(State::misplaced), api);
    // Those that are still misplaced have a new pod.
    for (const NodeId node : in(State::misplaced)) api.remove(nodes_[node].new_pod, Deleter::controller);
    removed += remove_old_pods(in(State::replaced), api);
    const bool updates = !workload().rollout.on_delete;
    if (updates) removed += remove_old_pods(in(State::unwanted, updated().ready + outdated().ready - desired_), api);
    if (updates && max_surge() == 0) removed += make_way(api);
    if (rolls_out_) log_.end_step(removed, outdated(), updated());

    refusal_.clear();
    create_on(in(State::empty), api);
    if (updates && max_surge() > 0) {
      create_on(in(State::old_unready), api);
      create_on(in(State::old_ready, max_surge() - count(State::surging)), api);
    }
    return false;
  }

  bool was_refused() const override { return !refusal_.empty(); }

  std::vector<MissingPod> missing_pods(const ApiServer&) const override {
    std::vector<MissingPod> missing;
    if (!was_refused()) return missing;
    for (const NodeId node : in(State::empty)) missing.push_back({nodes_[node].next, refusal_});
    if (missing.empty()) missing.push_back({refused_pod_, refusal_});
    return missing;
  }

  std::optional<Rollout> rollout() const override {
    if (!rolls_out_) return std::nullopt;
    return rollout_so_far(log_, max_surge(), max_surge() > 0 ? 0 : max_unavailable());
  }

  std::optional<bool> is_rolled_out() const override {
    if (workload().rollout.on_delete) return std::nullopt;
    return std::ranges::all_of(by_state_, [](const auto& entry) { return entry.second.empty(); });
  }

  bool counts_agree(const ApiServer& api) const override {
    const DaemonSetController fresh(owner(), api);
    const auto has_same_state = [](const OnNode& left, const OnNode& right) { return left.state == right.state; };
    return Controller::counts_agree(api) && fresh.desired_ == desired_ &&
           std::ranges::equal(fresh.nodes_, nodes_, has_same_state);
  }

 private:
  enum class State : std::uint8_t {
    settled,      // it has a ready pod of the new template, or needs none
    empty,        // it needs a pod
    misplaced,    // it has a pod that may not stay
    unwanted,     // it has a ready old pod that gets no successor, and goes once there are enough ready ones without it
    old_ready,    // it has only an old pod
    old_unready,  // the same, and that one is not ready
    new_unready,  // it has only a new pod, which is not ready
    surging,      // it has both, and only the old one is ready
    replaced,     // it has both, and the old one can go
  };

  struct OnNode {
    PodId old_pod = no_pod, new_pod = no_pod;
    /// The pod that would be made.
    PodId next = no_pod;
    bool should_run = false, may_stay = false;
    State state = State::settled;
    std::uint64_t rank = 0;
  };

  static NodeId target_of(PodId pod, const ApiServer& api) {
    return api.catalog().find_node(kube::daemon_target(api.catalog().pod(pod)));
  }

  /// A pod that has its node counts as older than one that waits for it.
  static bool is_older(PodId left, PodId right, const ApiServer& api) {
    const auto rank = [&](PodId pod) {
      const std::int64_t created = api.catalog().pod(pod).meta.created;
      return std::pair(api.phase(pod) == Phase::pending, created > 0 ? created : INT64_MAX);
    };
    return rank(left) < rank(right);
  }

  void keep_the_older(PodId& kept, PodId pod, const ApiServer& api) {
    if (kept == no_pod || is_older(pod, kept, api)) std::swap(kept, pod);
    if (pod != no_pod) duplicates_.push_back(pod);
  }

  PodId& place_of(PodId pod, const ApiServer& api) {
    OnNode& here = nodes_[target_of(pod, api)];
    return api.catalog().pod(pod).extras().is_outdated ? here.old_pod : here.new_pod;
  }

  void follow(const PodEvent& event, ApiServer& api) override {
    const NodeId node = target_of(event.pod, api);
    if (node == no_node) return;
    PodId& place = place_of(event.pod, api);
    if (is_active(event.to)) {
      place = event.pod;
    } else if (place == event.pod) {
      place = no_pod;
    }
    classify(node, api);
  }

  State state_of(const OnNode& here, const ApiServer& api) const {
    const bool has_old = here.old_pod != no_pod, has_new = here.new_pod != no_pod;
    if (!has_old && !has_new) return here.should_run && here.next != no_pod ? State::empty : State::settled;
    if (!here.may_stay) return State::misplaced;
    const bool is_old_ready = has_old && api.phase(here.old_pod) == Phase::ready;
    const bool is_new_ready = has_new && api.phase(here.new_pod) == Phase::ready;
    if (!has_old) return is_new_ready ? State::settled : State::new_unready;
    if (has_new) return is_old_ready && !is_new_ready ? State::surging : State::replaced;
    // No surge can come to a node that has got a NoSchedule taint.
    if (!here.should_run && max_surge() > 0) return is_old_ready ? State::unwanted : State::misplaced;
    return is_old_ready ? State::old_ready : State::old_unready;
  }

  void classify(NodeId node, const ApiServer& api) {
    OnNode& here = nodes_[node];
    const State state = state_of(here, api);
    if (state == here.state) return;
    if (here.state != State::settled) by_state_[here.state].erase({here.rank, node});
    here.state = state;
    if (state != State::settled) by_state_[state].emplace(here.rank, node);
  }

  std::int64_t count(State state) const { return by_state_.contains(state) ? std::ssize(by_state_.at(state)) : 0; }

  /// The first `most` nodes in that state. It is a copy, as acting on a node changes its state.
  std::vector<NodeId> in(State state, std::int64_t most = INT64_MAX) const {
    const std::int64_t taken = std::clamp<std::int64_t>(most, 0, count(state));
    if (taken == 0) return {};
    std::vector<NodeId> nodes;
    for (auto entry = by_state_.at(state).begin(); std::ssize(nodes) < taken; ++entry) nodes.push_back(entry->second);
    return nodes;
  }

  std::int64_t max_surge() const {
    const kube::CountOrPercent& surge = workload().rollout.max_surge;
    return surge.number == 0 ? 0 : std::max<std::int64_t>(1, surge.rounded_up(desired_));
  }
  std::int64_t max_unavailable() const {
    return std::max<std::int64_t>(1, workload().rollout.max_unavailable.rounded_up(desired_));
  }

  std::int64_t remove_old_pods(const std::vector<NodeId>& nodes, ApiServer& api) {
    std::int64_t removed = 0;
    for (const NodeId node : nodes) {
      if (nodes_[node].old_pod == no_pod) continue;
      api.remove(nodes_[node].old_pod, Deleter::controller);
      ++removed;
    }
    return removed;
  }

  /// Without a surge, an old pod goes before its successor comes. One that is not ready always may.
  std::int64_t make_way(ApiServer& api) {
    const std::int64_t unready = remove_old_pods(in(State::old_unready), api);
    const std::int64_t unavailable = count(State::empty) + count(State::new_unready) + count(State::surging);
    return unready + remove_old_pods(in(State::old_ready, max_unavailable() - unavailable), api);
  }

  void create_on(const std::vector<NodeId>& nodes, ApiServer& api) {
    for (const NodeId node : nodes) {
      const OnNode& here = nodes_[node];
      if (was_refused()) return;
      if (!here.should_run || here.next == no_pod || api.phase(here.next) != Phase::absent) continue;
      if (std::optional<std::string> refusal = api.create(here.next, &workload().pod)) {
        refusal_ = std::move(*refusal);
        refused_pod_ = here.next;
      } else {
        log_.note_created(1);
      }
    }
  }

  /// The template's, with the tolerations that every daemon gets.
  std::shared_ptr<const kube::PodSpec> spec_;
  std::vector<OnNode> nodes_;  // by NodeId
  /// Pods of the input beyond those that their nodes may keep.
  std::vector<PodId> duplicates_;
  /// The nodes by their rank, without the settled ones.
  std::map<State, std::set<std::pair<std::uint64_t, NodeId>>> by_state_;
  /// The nodes that should run a pod.
  std::int64_t desired_ = 0;
  std::string refusal_;
  PodId refused_pod_ = no_pod;
  bool rolls_out_ = false;
  RolloutLog log_;
};

}  // namespace

std::unique_ptr<Controller> daemon_set_controller(const Ownership::Owner& owner, const ApiServer& api) {
  return std::make_unique<DaemonSetController>(owner, api);
}

}  // namespace koord::sim
