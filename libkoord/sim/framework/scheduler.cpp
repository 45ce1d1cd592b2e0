#include "sim/framework/scheduler.hpp"

#include <fmt/core.h>

#include <utility>

#include "sim/framework/binding_cycle.hpp"
#include "sim/framework/feature_gate_gaps.hpp"
#include "sim/framework/retry_queue.hpp"

namespace koord::sim {
namespace {

using Fate = Outcome::Fate;

/// For one pod.
constexpr std::size_t most_records = 8;

Fate fate_of_failure(const Status& status) { return status.code == Code::error ? Fate::error : Fate::unschedulable; }

}  // namespace

Scheduler::Scheduler(Cluster cluster, const Config& config, const RunOptions& options, Listener& listener)
    : world_(std::move(cluster), options.ties), config_(config), options_(options), listener_(listener) {}

Scheduler::Scheduler(const World& earlier, const Config& config, const RunOptions& options, Listener& listener)
    : world_(earlier, options.ties), config_(config), options_(options), listener_(listener) {}

std::vector<std::unique_ptr<Handle>> Scheduler::make_handles() {
  std::vector<std::unique_ptr<Handle>> handles;
  handles.reserve(config_.profiles.size());
  for (const Profile& profile : config_.profiles) {
    handles.push_back(std::make_unique<Handle>(world_, config_, profile, options_.extenders));
  }
  return handles;
}

Handle* Scheduler::handle_for(PodId pod) const {
  for (const std::unique_ptr<Handle>& handle : handles_) {
    if (handle->profile().scheduler_name == catalog().class_of(pod).spec->scheduler_name) return handle.get();
  }
  return nullptr;
}

Attempt Scheduler::new_attempt(PodId pod, AttemptRecord* record) {
  ++attempts_;
  return {.id = pod,
          .pod = catalog().pod(pod),
          .pod_class = catalog().class_of(pod),
          .serial = attempts_,
          .record = record,
          .runs_post_filters = preempts_};
}

const Outcome* Scheduler::outcome_of(PodId pod) const {
  return slots_[pod] != no_slot && outcomes_[slots_[pod]].pod == pod ? &outcomes_[slots_[pod]] : nullptr;
}

void Scheduler::reset_outcome(PodId pod) {
  if (slots_[pod] == no_slot) {
    slots_[pod] = outcomes_.size();
    outcomes_.emplace_back();
  }
  outcome(pod) = {.pod = pod};
}

void Scheduler::schedule(std::span<const PodId> pods) {
  for (const PodId pod : pods) reset_outcome(pod);
  std::vector<PodId> admitted;
  for (const PodId pod : pods) {
    if (outcome_of(pod) == nullptr || !admit(pod)) continue;
    if (options_.arrival == Arrival::together) {
      admitted.push_back(pod);
    } else {
      queue_.add(pod);
      run_active_pods();
    }
  }
  queue_.add_all(std::move(admitted));
  do {
    run_active_pods();
  } while (retry_parked_pods() || time_out_next_waiting_pod());

  non_preempting_.clear();
  for (const PodId pod : queue_.take_parked()) {
    world_.nominate(pod, no_node);
    world_.announce_failure(pod, outcome(pod).cause(), true);
  }
}

void Scheduler::enqueue(PodId pod) {
  reset_outcome(pod);
  if (admit(pod)) queue_.add(pod);
}

void Scheduler::forget(PodId pod) {
  if (slots_[pod] == no_slot) return;
  outcome(pod).pod = no_pod;
  world_.nominate(pod, no_node);
  if (queue_.remove(pod)) world_.announce_failure(pod, "", /*is_withdrawn=*/true);
  if (WaitingPod* waiting = world_.waiting_pod(pod)) waiting->rejection = Status::unschedulable("removed");
}

namespace {

/// The names of the schedulers that have placed a pod of the dump.
struct SchedulersAtWork {
  explicit SchedulersAtWork(const Catalog& catalog) {
    for (const kube::Pod& pod : catalog.inventory().pods) {
      if (!pod.meta.is_raw() && !pod.node_name.empty()) names.insert(pod.spec->scheduler_name);
    }
  }

  std::set<std::string_view> names;
};

}  // namespace

/// Whether the pod is this scheduler's to place. If not, its outcome says why.
bool Scheduler::admit(PodId id) {
  const kube::Pod& pod = catalog().pod(id);
  const kube::PodExtras& extras = pod.extras();
  if (handle_for(id) == nullptr) {
    std::string message = fmt::format("no profile has schedulerName \"{}\"", pod.spec->scheduler_name);
    // That scheduler has had its say on a pod that is pending in the dump.
    const bool is_new = pod.meta.is_raw() || !pod.node_name.empty();
    if (is_new && catalog().derived<SchedulersAtWork>().names.contains(pod.spec->scheduler_name)) {
      world_.notes().gap("foreign-scheduler", {}, message + ", and the dump shows that such a scheduler places pods",
                         "give --config a profile of that name");
    } else {
      world_.notes().warn("no-profile",
                          message + ", so its pods stay pending: give that scheduler's configuration with --config");
    }
    outcome(id).fate = Fate::ignored;
    outcome(id).message = std::move(message);
    return false;
  }
  report_gaps(id);
  if (!extras.nominated_node.empty()) {
    const NodeId node = catalog().find_node(extras.nominated_node);
    if (node != no_node && cluster().nodes().test(node)) world_.nominate(id, node);
  }
  return true;
}

/// What is not modelled matters only once there is a pod to place.
void Scheduler::report_gaps(PodId pod) {
  report_feature_gate_gaps(pod, world_);
  if (has_admitted_any_) return;
  has_admitted_any_ = true;
  report_topology_label_gap(world_);
  for (const std::unique_ptr<Handle>& handle : handles_) handle->run_before_first_pod();
}

void Scheduler::run_active_pods() {
  for (PodId pod = queue_.pop(); pod != no_pod; pod = queue_.pop()) {
    try_pod(pod);
    if (options_.on_recorded && !outcome(pod).attempts.empty()) {
      options_.on_recorded(outcome(pod));
      outcome(pod).attempts.clear();
    }
    store_records(pod);
    finish_decided_pods();
    activate_requested_pods();
    for (const PodId next : world_.take_next_pods()) queue_.move_to_front(next);
  }
}

/// Leaves the pod bound, waiting at Permit, or failed.
void Scheduler::try_pod(PodId pod) {
  Handle& handle = *handle_for(pod);
  for (const Handle::Slot& slot : handle.plugins_at(Point::pre_enqueue)) {
    Status status = slot.plugin->pre_enqueue(pod);
    if (status.ok()) continue;
    const bool is_gated = !catalog().class_of(pod).spec->scheduling_gates.empty();
    fail(pod, Fate::not_enqueued, {.needs_another_node = is_gated, .is_opaque = handle.runs_user_code()},
         std::move(status.message));
    return;
  }
  // Victims are gone at once here, so a preemptor's next attempt follows its first. The limit stops a PostFilter that
  // claims success and changes nothing, so only attempts that evict no pod count.
  constexpr int most_attempts_in_a_row = 4;
  for (int count = 0;;) {
    const std::size_t evictions_before = evictions_seen_;
    if (retries_) retries_->attempt_begins(pod);
    Attempt attempt = new_attempt(pod, explains(pod) ? new_record(pod) : nullptr);
    if (options_.on_progress && attempt.serial % 1024 == 0) options_.on_progress(attempt.serial);
    SchedulingCycle::Choice choice = cycle_.choose(handle, attempt);
    note_evictions();
    if (choice.node != no_node) {
      outcome(pod).feasible_nodes = cycle_.feasible_count();
      Status status = reserve_and_permit(handle, attempt, choice.node);
      if (status.code != Code::wait) finish(handle, attempt, choice.node, std::move(status));
      return;
    }
    if (evictions_seen_ == evictions_before) ++count;
    if (!choice.made_room || count == most_attempts_in_a_row) {
      const Fate fate = fate_of_failure(choice.status);
      Refusal refusal{.is_opaque = true};
      if (retries_ && fate == Fate::unschedulable) refusal = Refusal::of(handle, attempt, cycle_.diagnosis());
      fail(pod, fate, refusal, std::move(choice.status.message), std::move(choice.parts));
      return;
    }
    finish_decided_pods();
    // The end of the victims wakes the pods that outrank this one, and its nomination does not keep those away.
    if (retries_ && evictions_seen_ != evictions_before && retries_->has_pods_above(attempt.pod_class.priority)) {
      retries_->park_preemptor(pod);
      return;
    }
    if (activate_pods_that_outrank(pod)) {
      queue_.add(pod);
      return;
    }
  }
}

/// Returns whether one was still parked.
bool Scheduler::activate_next_of(std::set<PodId>& pods) {
  while (!pods.empty()) {
    if (queue_.activate(pods.extract(pods.begin()).value())) return true;
  }
  return false;
}

/// The end of a victim wakes every parked pod. So one that may not preempt takes the room, if it outranks the
/// preemptor. One pod of each class is tried, and the next only if that one fits. Returns whether there was any.
bool Scheduler::activate_pods_that_outrank(PodId preemptor) {
  bool has_activated = false;
  for (auto& [class_id, pods] : non_preempting_) {
    if (catalog().classes()[class_id].priority <= catalog().class_of(preemptor).priority) continue;
    if (activate_next_of(pods)) has_activated = true;
  }
  return has_activated;
}

AttemptRecord* Scheduler::new_record(PodId pod) {
  std::vector<std::unique_ptr<AttemptRecord>>& records = outcome(pod).attempts;
  if (records.size() == most_records) records.erase(records.begin());
  records.push_back(std::make_unique<AttemptRecord>());
  return records.back().get();
}

/// A pod that waits at Permit keeps them, as there is more to record.
void Scheduler::store_records(PodId pod) {
  Outcome& own = outcome(pod);
  if (own.attempts.empty() || world_.waiting_pod(pod) != nullptr) return;
  for (const std::unique_ptr<AttemptRecord>& record : std::exchange(own.attempts, {})) {
    if (own.stored_attempts.size() == most_records) own.stored_attempts.erase(own.stored_attempts.begin());
    own.stored_attempts.push_back(records_.put(std::move(*record)));
  }
}

/// Binds a pod that is on its node, or if `status` is a failure, takes it off.
void Scheduler::finish(Handle& handle, Attempt& attempt, NodeId node, Status status) {
  const PodId pod = attempt.id;
  if (status.ok()) status = bind(handle, attempt, node);
  if (!status.ok()) {
    unreserve(handle, attempt, node);
    queue_.pod_left_its_node();
    const Fate fate = fate_of_failure(status);
    fail(pod, fate, {}, std::move(status.message), {}, node);
    return;
  }
  queue_.pod_was_bound();
  if (retries_) {
    retries_->pod_bound(pod);
    world_.note_start(pod);
  }
  Outcome& placed = outcome(pod);
  placed.fate = Fate::placed;
  placed.node = node;
  placed.message.clear();
  placed.parts = {};
  if (const auto alike = non_preempting_.find(catalog().class_id(pod)); alike != non_preempting_.end()) {
    activate_next_of(alike->second);
  }
  listener_.pod_bound(pod);
}

void Scheduler::fail(PodId pod, Fate fate, const Refusal& refusal, std::string message, MessageParts parts,
                     NodeId lost_node) {
  Outcome& failed = outcome(pod);
  failed.fate = fate;
  failed.message = std::move(message);
  failed.parts = std::move(parts);
  // A pod that PreEnqueue holds back, as it does a gang's first, has had no verdict yet.
  const bool is_withdrawn =
      (options_.arrival == Arrival::one_by_one && fate != Fate::not_enqueued) || failed.pod == no_pod;
  if (is_withdrawn) {
    world_.nominate(pod, no_node);
  } else {
    park(pod, refusal, lost_node);
  }
  world_.announce_failure(pod, failed.cause(), is_withdrawn);
}

void Scheduler::park(PodId pod, const Refusal& refusal, NodeId lost_node) {
  const bool was_unreserved = lost_node != no_node;
  if (retries_ && was_unreserved) {
    retries_->park_unreserved(pod, lost_node);
  } else if (retries_) {
    retries_->park(pod, refusal);
  } else {
    queue_.park(pod, was_unreserved);
    const bool may_preempt = catalog().class_of(pod).spec->may_preempt.value_or(true);
    if (outcome(pod).fate == Fate::unschedulable && !was_unreserved && !may_preempt)
      non_preempting_[catalog().class_id(pod)].insert(pod);
  }
}

void Scheduler::note_evictions() {
  for (; evictions_seen_ < world_.evictions().size(); ++evictions_seen_) {
    const Eviction& eviction = world_.evictions()[evictions_seen_];
    queue_.pod_left_its_node();
    if (retries_) retries_->room_freed(eviction.node, eviction.victim);
    if (slots_[eviction.preemptor] != no_slot) outcome(eviction.preemptor).victims.push_back(eviction.victim);
    if (slots_[eviction.victim] != no_slot && outcome(eviction.victim).fate == Fate::placed) {
      outcome(eviction.victim).evicted_by = eviction.preemptor;
    }
    listener_.pod_preempted(eviction.victim);
  }
}

/// One decision at Permit may lead to others, as when a gang's Unreserve rejects the rest of it.
void Scheduler::finish_decided_pods() {
  while (!world_.waiting_pods().empty()) {
    const std::optional<WaitingPod> decided = world_.waiting_pods().take_decided();
    if (!decided) return;
    const auto& records = outcome(decided->pod).attempts;
    Attempt attempt{.id = decided->pod,
                    .pod = catalog().pod(decided->pod),
                    .pod_class = catalog().class_of(decided->pod),
                    .serial = decided->attempt_serial,
                    .record = records.empty() ? nullptr : records.back().get()};
    Status status;
    if (decided->rejection) {
      record_call(attempt, Point::permit, decided->rejected_by, *decided->rejection);
      status = rejected_on_node(*decided->rejection);
    }
    finish(*handle_for(decided->pod), attempt, decided->node, std::move(status));
    store_records(decided->pod);
  }
}

void Scheduler::activate_requested_pods() {
  for (const PodId pod : world_.take_activated()) queue_.activate(pod);
}

/// Returns whether any pod is now active.
bool Scheduler::retry_parked_pods() {
  if (options_.arrival == Arrival::one_by_one) return false;
  std::vector<PodId> pods = queue_.take_worth_retrying();
  std::ranges::sort(pods);
  queue_.add_all(std::move(pods));
  return !queue_.active().empty();
}

/// Returns whether a timer was running.
bool Scheduler::time_out_next_waiting_pod() {
  const std::optional<Duration> time = world_.waiting_pods().time_out_next();
  if (!time) return false;
  world_.advance_to(*time);
  finish_decided_pods();
  activate_requested_pods();
  return true;
}

}  // namespace koord::sim
