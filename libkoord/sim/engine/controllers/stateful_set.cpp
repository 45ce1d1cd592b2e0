// Follows pkg/controller/statefulset/stateful_set_control.go, with MaxUnavailableStatefulSet off.
#include <fmt/core.h>

#include <set>

#include "kube/controllers/owners.hpp"
#include "kube/release/behaviour.hpp"
#include "sim/engine/controllers/controller.hpp"

namespace koord::sim {
namespace {

using Ordinal = std::int64_t;

class StatefulSetController : public Controller {
 public:
  StatefulSetController(const Ownership::Owner& owner, const ApiServer& api) : Controller(owner, api) {
    heeds_max_unavailable_ = api.catalog().release().has(kube::Behaviour::stateful_set_max_unavailable);
    for (const PodId id : owner.groups.front().pods) {
      const kube::Pod& pod = api.catalog().pod(id);
      const std::optional<Ordinal> ordinal = kube::ordinal_of(pod.meta, workload());
      if (!ordinal) continue;
      Replica& replica = replicas_[*ordinal];
      if (api.phase(id) != Phase::absent) replica.pod = id;
      if (pod.planned || replica.next == no_pod) replica.next = id;
    }
    for (const auto& [ordinal, replica] : replicas_) classify(ordinal, api);
    rolls_out_ = !workload().rollout.on_delete && !to_update_.empty();
    log_.start_with(updated());
  }
  std::unique_ptr<Controller> clone() const override { return std::make_unique<StatefulSetController>(*this); }

  bool sync(ApiServer& api) override {
    refusals_.clear();
    while (make_replicas(api) && delete_condemned(api) && delete_next_outdated(api)) {
    }
    return false;
  }

  bool syncs_on_bind() const override { return true; }
  bool was_refused() const override { return !refusals_.empty(); }

  std::vector<MissingPod> missing_pods(const ApiServer& api) const override {
    std::vector<MissingPod> missing;
    for (const Ordinal ordinal : not_ready_) {
      const Replica& replica = replicas_.at(ordinal);
      if (replica.pod != no_pod && is_active(api.phase(replica.pod))) continue;
      if (const auto refusal = refusals_.find(ordinal); refusal != refusals_.end()) {
        missing.push_back({replica.next, refusal->second});
      } else if (replica.pod != no_pod && api.phase(replica.pod) == Phase::terminating) {
        missing.push_back(
            {replica.next, "its StatefulSet does not create it until the pod of its name is gone", false});
      } else {
        missing.push_back({replica.next, "its StatefulSet does not create it until the pod before it runs", false});
      }
    }
    return missing;
  }

  std::optional<Rollout> rollout() const override {
    if (!rolls_out_) return std::nullopt;
    return rollout_so_far(log_, 0, max_unavailable());
  }

  std::optional<bool> is_rolled_out() const override {
    if (workload().rollout.on_delete) return std::nullopt;
    return not_ready_.empty() && to_update_.empty();
  }

  bool counts_agree(const ApiServer& api) const override {
    const StatefulSetController fresh(owner(), api);
    return Controller::counts_agree(api) && fresh.not_ready_ == not_ready_ && fresh.to_make_ == to_make_ &&
           fresh.to_update_ == to_update_ && fresh.condemned_ == condemned_;
  }

 private:
  struct Replica {
    PodId pod = no_pod;   // the one that exists
    PodId next = no_pod;  // the one that would be made
  };

  void follow(const PodEvent& event, ApiServer& api) override {
    const std::optional<Ordinal> ordinal = kube::ordinal_of(api.catalog().pod(event.pod).meta, workload());
    if (!ordinal) return;
    replicas_[*ordinal].pod = event.to == Phase::absent ? no_pod : event.pod;
    classify(*ordinal, api);
  }

  /// Puts the ordinal into the sets that it belongs in, and takes it out of the others.
  void classify(Ordinal ordinal, const ApiServer& api) {
    const auto include_if = [&](std::set<Ordinal>& set, bool belongs) {
      if (belongs) {
        set.insert(ordinal);
      } else {
        set.erase(ordinal);
      }
    };
    const PodId pod = replicas_.at(ordinal).pod;
    const Phase phase = pod != no_pod ? api.phase(pod) : Phase::absent;
    const Ordinal index = ordinal - workload().first_ordinal;
    const bool is_wanted = index >= 0 && index < workload().replicas;
    include_if(not_ready_, is_wanted && phase != Phase::ready);
    include_if(to_make_, is_wanted && (phase == Phase::absent || phase == Phase::finished));
    include_if(to_update_, is_wanted && index >= workload().rollout.partition && is_active(phase) &&
                               api.catalog().pod(pod).extras().is_outdated);
    include_if(condemned_, !is_wanted && phase != Phase::absent);
  }

  /// Returns whether the pod was made.
  bool make_replica(Ordinal ordinal, ApiServer& api) {
    const Replica& replica = replicas_.at(ordinal);
    if (replica.pod != no_pod) api.remove(replica.pod, Deleter::controller);
    const kube::Pod& next = api.catalog().pod(replica.next);
    if (std::optional<std::string> refusal = api.create(replica.next, next.planned ? &next : &workload().pod)) {
      refusals_[ordinal] = std::move(*refusal);
      return false;
    }
    if (!next.extras().is_outdated) log_.note_created(1);
    return true;
  }

  /// This and the next two return whether the controller goes on to its next task.
  bool make_replicas(ApiServer& api) {
    if (workload().starts_in_order) {
      if (not_ready_.empty()) return true;
      const Ordinal first = *not_ready_.begin();
      if (to_make_.contains(first)) make_replica(first, api);
      return false;
    }
    // Upstream makes them in batches of 1, 2, 4 and so on, over all ordinals, and stops after a batch with a refusal.
    Ordinal end_of_batch = INT64_MAX;
    for (const Ordinal ordinal : std::vector(to_make_.begin(), to_make_.end())) {
      if (ordinal >= end_of_batch) {
        refusals_[ordinal] = refusals_.begin()->second;
      } else if (!make_replica(ordinal, api)) {
        const auto index = static_cast<std::uint64_t>(ordinal - workload().first_ordinal);
        end_of_batch = workload().first_ordinal + static_cast<Ordinal>(std::bit_ceil(index + 2) - 1);
      }
    }
    return refusals_.empty();
  }

  bool delete_condemned(ApiServer& api) {
    for (const Ordinal ordinal : std::vector(condemned_.rbegin(), condemned_.rend())) {
      const PodId pod = replicas_.at(ordinal).pod;
      const bool is_terminating = api.phase(pod) == Phase::terminating;
      if (workload().starts_in_order && (is_terminating || waits_for_a_lower_pod(ordinal, api))) return false;
      if (is_terminating) continue;
      api.remove(pod, Deleter::controller);
      if (workload().deletes_claims_when_scaled) delete_claims(pod, api);
    }
    return true;
  }

  /// In order, a pod that is not ready may go only if it is the first such pod.
  bool waits_for_a_lower_pod(Ordinal ordinal, const ApiServer& api) const {
    const auto is_unready = [&](Ordinal other) { return api.phase(replicas_.at(other).pod) != Phase::ready; };
    return is_unready(ordinal) && *std::ranges::find_if(condemned_, is_unready) != ordinal;
  }

  void delete_claims(PodId id, ApiServer& api) const {
    const kube::Meta& pod = api.catalog().pod(id).meta;
    for (const kube::Workload::ClaimTemplate& model : workload().claim_templates) {
      const std::string name = fmt::format("{}-{}", model.name, pod.name);
      if (const kube::VolumeClaim* claim = api.catalog().inventory().volume_claims.find(pod.ns, name))
        api.remove(*claim);
    }
  }

  /// The highest ordinal goes first, once all above it are ready.
  bool delete_next_outdated(ApiServer& api) {
    if (workload().rollout.on_delete || to_update_.empty()) return false;
    if (heeds_max_unavailable_) return delete_outdated_within_limit(api);
    const Ordinal next = *to_update_.rbegin();
    if (!not_ready_.empty() && *not_ready_.rbegin() > next) return false;
    api.remove(replicas_.at(next).pod, Deleter::controller);
    log_.end_step(1, outdated(), updated());
    return true;
  }

  /// The highest ordinals go first, as many at once as may be unavailable.
  bool delete_outdated_within_limit(ApiServer& api) {
    const std::int64_t count = std::min(max_unavailable() - std::ssize(not_ready_), std::ssize(to_update_));
    if (count <= 0) return false;
    for (const Ordinal ordinal : std::vector(to_update_.rbegin(), std::next(to_update_.rbegin(), count))) {
      api.remove(replicas_.at(ordinal).pod, Deleter::controller);
    }
    log_.end_step(count, outdated(), updated());
    return true;
  }

  std::int64_t max_unavailable() const {
    if (!heeds_max_unavailable_) return 1;
    return std::max<std::int64_t>(1, workload().rollout.max_unavailable.rounded_down(workload().replicas));
  }

  bool heeds_max_unavailable_ = false;
  std::map<Ordinal, Replica> replicas_;
  /// Of the wanted ordinals: those without a ready pod, those without a live one, and those with one to replace.
  std::set<Ordinal> not_ready_, to_make_, to_update_;
  /// Ordinals that have a pod and are not wanted.
  std::set<Ordinal> condemned_;
  std::map<Ordinal, std::string> refusals_;
  bool rolls_out_ = false;
  RolloutLog log_;
};

}  // namespace

std::unique_ptr<Controller> stateful_set_controller(const Ownership::Owner& owner, const ApiServer& api) {
  return std::make_unique<StatefulSetController>(owner, api);
}

}  // namespace koord::sim
