// Follows pkg/controller/deployment: sync.go, rolling.go and recreate.go.
#include <cmath>

#include "sim/engine/controllers/replica_set.hpp"

namespace koord::sim {
namespace {

class DeploymentController : public Controller {
 public:
  DeploymentController(const Ownership::Owner& owner, const ApiServer& api) : Controller(owner, api) {
    for (const Ownership::Group& group : owner.groups) {
      if (group.workload->meta.name == workload().update_revision) new_set_ = sets_.size();
      sets_.emplace_back(group, api);
    }
    const kube::Workload::Rollout& strategy = workload().rollout;
    max_surge_ = strategy.recreates ? 0 : strategy.max_surge.rounded_up(wanted());
    max_unavailable_ = strategy.recreates ? wanted() : strategy.max_unavailable.rounded_down(wanted());
    if (max_surge_ == 0 && max_unavailable_ == 0) max_unavailable_ = 1;
    max_unavailable_ = std::min(max_unavailable_, wanted());
    rolls_out_ = !workload().is_paused && (old_replicas() > 0 || outdated().active > 0);
    log_.start_with(updated());
  }
  std::unique_ptr<Controller> clone() const override { return std::make_unique<DeploymentController>(*this); }

  bool sync(ApiServer& api) override {
    const bool is_first = !std::exchange(has_synced_, true);
    if (is_first && (workload().is_paused || is_scaling_event())) scale();
    const bool may_roll = !workload().is_paused && new_set_;
    // Upstream's first pass makes the new ReplicaSet, so the surge is tried while all old pods still run.
    const bool scaled_down = may_roll && !is_first && scale_down_old_sets();
    std::int64_t removed = 0;
    for (ReplicaSet& set : sets_) removed += set.delete_surplus(api, owner());
    if (rolls_out_) log_.end_step(removed, outdated(), updated());

    const bool scaled_up = may_roll && scale_new_set();
    for (std::size_t at = 0; at < sets_.size(); ++at) {
      sets_[at].delete_surplus(api, owner());
      const std::int64_t created = sets_[at].create_missing(api);
      if (at == new_set_) log_.note_created(created);
    }
    return rolls_out_ && (is_first || scaled_down || scaled_up);
  }

  bool was_refused() const override { return std::ranges::any_of(sets_, &ReplicaSet::was_refused); }

  std::vector<MissingPod> missing_pods(const ApiServer&) const override {
    std::vector<MissingPod> missing;
    for (const ReplicaSet& set : sets_) set.add_missing_pods(missing);
    return missing;
  }

  std::optional<Rollout> rollout() const override {
    if (!rolls_out_) return std::nullopt;
    return rollout_so_far(log_, max_surge_, max_unavailable_);
  }

  std::optional<bool> is_rolled_out() const override { return outdated().active == 0 && updated().ready >= wanted(); }

  ControllerStatus status() const override {
    ControllerStatus status;
    for (const ReplicaSet& set : sets_) status.replicas.emplace_back(&set.object(), set.replicas);
    return status;
  }

  bool counts_agree(const ApiServer& api) const override {
    return Controller::counts_agree(api) &&
           std::ranges::all_of(sets_, [&](const ReplicaSet& set) { return set.counts_agree(api); });
  }

 private:
  void follow(const PodEvent& event, ApiServer& api) override {
    const std::uint32_t group = sets_.size() == 1 ? 0 : api.ownership().group_of(event.pod);
    sets_[group].follow(event, api);
  }

  std::int64_t wanted() const { return workload().replicas; }

  std::int64_t all_replicas() const {
    std::int64_t total = 0;
    for (const ReplicaSet& set : sets_) total += set.replicas;
    return total;
  }
  std::int64_t old_replicas() const { return all_replicas() - (new_set_ ? sets_[*new_set_].replicas : 0); }

  bool is_scaling_event() const {
    return std::ranges::any_of(sets_, [&](const ReplicaSet& set) {
      return set.replicas > 0 && set.object().desired_replicas.value_or(wanted()) != wanted();
    });
  }

  /// A change of `replicas` reaches the ReplicaSets that have pods, before any new template does.
  void scale() {
    std::vector<ReplicaSet*> active;
    for (ReplicaSet& set : sets_) {
      if (set.replicas > 0) active.push_back(&set);
    }
    if (active.empty() && !sets_.empty()) active.push_back(&sets_[new_set_.value_or(sets_.size() - 1)]);
    if (active.size() == 1) {
      active.front()->replicas = wanted();
    } else if (new_set_ && is_saturated(sets_[*new_set_])) {
      for (ReplicaSet* set : active) set->replicas = set == &sets_[*new_set_] ? wanted() : 0;
    } else if (!active.empty() && !workload().rollout.recreates) {
      scale_in_proportion(active);
    }
  }

  bool is_saturated(const ReplicaSet& set) const {
    return set.replicas == wanted() && set.object().desired_replicas == wanted() && set.counts().ready == wanted();
  }

  /// `active` is oldest first.
  void scale_in_proportion(std::vector<ReplicaSet*> active) {
    const std::int64_t before = all_replicas();
    const std::int64_t allowed = wanted() > 0 ? wanted() + max_surge_ : 0;
    const std::int64_t change = allowed - before;
    if (change == 0) return;
    // The largest first. Among equals, the newest grows first and the oldest shrinks first.
    if (change > 0) std::ranges::reverse(active);
    std::ranges::stable_sort(active, std::greater(), &ReplicaSet::replicas);
    std::int64_t left = change;
    for (ReplicaSet* set : active) {
      const std::int64_t allowed_then =
          set->object().max_replicas.value_or(0) > 0 ? *set->object().max_replicas : before;
      const double size =
          static_cast<double>(set->replicas) * static_cast<double>(allowed) / static_cast<double>(allowed_then);
      const std::int64_t share = std::llround(size) - set->replicas;
      if (left == 0) break;
      const std::int64_t granted = change > 0 ? std::min(share, left) : std::max(share, left);
      set->replicas += granted;
      left -= granted;
    }
    active.front()->replicas = std::max<std::int64_t>(0, active.front()->replicas + left);
  }

  /// Returns whether its number changed.
  bool scale_new_set() {
    ReplicaSet& set = sets_[*new_set_];
    const std::int64_t before = set.replicas;
    if (workload().rollout.recreates) {
      const bool old_pods_are_gone = old_replicas() == 0 && outdated().active + outdated().terminating == 0;
      if (old_pods_are_gone) set.replicas = wanted();
    } else {
      const std::int64_t room = std::max<std::int64_t>(0, wanted() + max_surge_ - all_replicas());
      set.replicas = std::min(wanted(), set.replicas + room);
    }
    return set.replicas != before;
  }

  /// Returns whether any was scaled down.
  bool scale_down_old_sets() {
    const std::int64_t before = old_replicas();
    if (before == 0) return false;
    if (workload().rollout.recreates) {
      shrink_old_sets(before, [](const ReplicaSet& set) { return set.replicas; });
      return true;
    }
    const ReplicaSet& new_set = sets_[*new_set_];
    const std::int64_t min_available = wanted() - max_unavailable_;
    const std::int64_t most = all_replicas() - min_available - (new_set.replicas - new_set.counts().ready);
    if (most <= 0) return false;
    // Pods that are not ready go first, as that costs no availability.
    shrink_old_sets(most, [](const ReplicaSet& set) { return set.replicas - set.counts().ready; });
    shrink_old_sets(updated().ready + outdated().ready - min_available,
                    [](const ReplicaSet& set) { return set.replicas; });
    return old_replicas() != before;
  }

  /// By `total` at most, oldest first, and each by `limit_of(set)` at most.
  template <typename Limit>
  void shrink_old_sets(std::int64_t total, Limit limit_of) {
    for (std::size_t at = 0; at < sets_.size() && total > 0; ++at) {
      if (at == new_set_) continue;
      const std::int64_t count = std::clamp<std::int64_t>(limit_of(sets_[at]), 0, total);
      sets_[at].replicas -= count;
      total -= count;
    }
  }

  /// Oldest first.
  std::vector<ReplicaSet> sets_;
  /// The one with the Deployment's template. There is none while it is paused, or if a quota refused it.
  std::optional<std::size_t> new_set_;
  std::int64_t max_surge_ = 0, max_unavailable_ = 0;
  bool rolls_out_ = false;
  bool has_synced_ = false;
  RolloutLog log_;
};

}  // namespace

std::unique_ptr<Controller> deployment_controller(const Ownership::Owner& owner, const ApiServer& api) {
  return std::make_unique<DeploymentController>(owner, api);
}

}  // namespace koord::sim
