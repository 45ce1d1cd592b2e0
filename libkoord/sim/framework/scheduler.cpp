#include "sim/framework/scheduler.hpp"

#include <fmt/core.h>

#include "sim/framework/binding_cycle.hpp"

namespace koord::sim {

using Fate = Outcome::Fate;

Scheduler::Scheduler(Cluster cluster, const Config& config, const RunOptions& options)
    : world_(std::move(cluster), options.ties),
      options_(options),
      cycle_(catalog()),
      slots_(catalog().pod_count(), no_slot) {
  make_handles(config);
}

Scheduler::Scheduler(const World& earlier, const Config& config, const RunOptions& options)
    : world_(earlier, options.ties), options_(options), cycle_(catalog()), slots_(catalog().pod_count(), no_slot) {
  make_handles(config);
}

void Scheduler::make_handles(const Config& config) {
  for (const Profile& profile : config.profiles) {
    handles_.push_back(std::make_unique<Handle>(world_, config, profile, options_.extenders));
  }
}

Handle* Scheduler::handle_for(PodId pod) const {
  for (const std::unique_ptr<Handle>& handle : handles_) {
    if (handle->profile().scheduler_name == catalog().class_of(pod).spec->scheduler_name) return handle.get();
  }
  return nullptr;
}

Attempt Scheduler::new_attempt(PodId pod, AttemptRecord* record) {
  return {pod, catalog().pod(pod), catalog().class_of(pod), ++attempts_, record, std::nullopt, false, preempts_};
}

void Scheduler::schedule(std::span<const PodId> pods) {
  for (const PodId pod : pods) {
    if (slots_[pod] == no_slot) slots_[pod] = outcomes_.size(), outcomes_.emplace_back();
    outcome(pod) = {.pod = pod};
  }
  std::vector<PodId> admitted;
  for (const PodId pod : pods) {
    if (!admit(pod)) continue;
    if (options_.arrival == Arrival::together) {
      admitted.push_back(pod);
    } else {
      queue_.push_back(pod);
      drain_queue();
    }
  }
  enqueue(std::move(admitted));
  do {
    drain_queue();
  } while (requeue_parked() || time_out_next_waiting_pod());

  for (const Parked& parked : parked_) {
    world_.nominate(parked.pod, no_node);
    world_.announce_failure(parked.pod, outcome(parked.pod).message, true);
  }
  parked_.clear();
  successors_.clear();
}

void Scheduler::forget(PodId pod) {
  if (slots_[pod] == no_slot) return;
  const std::uint32_t slot = std::exchange(slots_[pod], no_slot);
  for (auto later = outcomes_.erase(outcomes_.begin() + slot); later != outcomes_.end(); ++later) --slots_[later->pod];
}

/// Whether the pod exists and is this scheduler's to place.
bool Scheduler::admit(PodId id) {
  const kube::Pod& pod = catalog().pod(id);
  const kube::PodExtras& extras = pod.extras();
  const auto refuse = [&](Fate fate, std::string message) {
    outcome(id).fate = fate;
    outcome(id).message = std::move(message);
    return false;
  };
  if (!extras.refusal.empty()) return refuse(Fate::not_created, extras.refusal);
  if (!extras.created_after.empty()) {
    const PodId before = catalog().find_pod(pod.meta.ns, extras.created_after);
    if (before != no_pod && (cluster().node_of(before) == no_node || world_.waiting_pod(before) != nullptr)) {
      successors_[before] = id;
      return refuse(Fate::not_created, "its StatefulSet does not create it until the pod before it runs");
    }
  }
  if (handle_for(id) == nullptr) {
    std::string message = fmt::format("no profile has schedulerName \"{}\"", pod.spec->scheduler_name);
    world_.notes().warn("no-profile",
                        message + ", so its pods stay pending: give that scheduler's configuration with --config");
    return refuse(Fate::ignored, std::move(message));
  }
  if (!extras.nominated_node.empty()) {
    const NodeId node = catalog().find_node(extras.nominated_node);
    if (node != no_node && cluster().nodes().test(node)) world_.nominate(id, node);
  }
  return true;
}

void Scheduler::enqueue(std::vector<PodId> pods) {
  Plugin& sorter = *handles_.front()->plugins_at(Point::queue_sort).front().plugin;
  const auto less = [&](PodId left, PodId right) { return sorter.less(left, right); };
  if (!queue_.empty()) {
    for (const PodId pod : pods) {
      // A pod that joins late takes its place in the input's order among its equals.
      const auto is_ahead = [&](PodId other) { return less(other, pod) || (!less(pod, other) && other < pod); };
      queue_.insert(std::partition_point(queue_.begin(), queue_.end(), is_ahead), pod);
    }
    return;
  }
  if (!std::is_sorted(pods.begin(), pods.end(), less)) std::stable_sort(pods.begin(), pods.end(), less);
  queue_.assign(pods.begin(), pods.end());
}

/// In a large input, the first look at each pod is a cache miss. A class must be at hand before its spec can be found.
void Scheduler::prefetch(PodId next, PodId after_next) const {
  const auto fetch = [](const auto& object) {
    constexpr std::size_t cache_line = 64;
    for (std::size_t at = 0; at < sizeof object; at += cache_line)
      __builtin_prefetch(reinterpret_cast<const char*>(&object) + at);
  };
  fetch(catalog().class_of(after_next));
  fetch(catalog().pod(next));
  fetch(*catalog().class_of(next).spec);
  __builtin_prefetch(catalog().class_of(next).scored.data());
  __builtin_prefetch(catalog().class_of(next).holds.data());
}

void Scheduler::drain_queue() {
  while (!queue_.empty()) {
    const PodId pod = queue_.front();
    queue_.pop_front();
    if (queue_.size() > 1) prefetch(queue_[0], queue_[1]);
    try_pod(pod);
    if (options_.on_recorded && !outcome(pod).attempts.empty()) {
      options_.on_recorded(outcome(pod));
      outcome(pod).attempts.clear();
    }
    settle_waiting_pods();
    requeue_activated();
    put_hastened_first();
  }
}

void Scheduler::try_pod(PodId pod) {
  Handle& handle = *handle_for(pod);
  for (const Handle::Slot& slot : handle.plugins_at(Point::pre_enqueue)) {
    if (Status status = slot.plugin->pre_enqueue(pod); !status.ok()) {
      return fail(pod, Fate::not_enqueued, std::move(status.message));
    }
  }
  // Victims are gone at once here, so a preemptor's next attempt follows its first. The limit stops a PostFilter that
  // claims success and changes nothing.
  constexpr int most_rounds = 4;
  constexpr std::size_t most_records = 8;
  for (int round = 1;; ++round) {
    AttemptRecord* record = nullptr;
    if (explains(pod)) {
      auto& records = outcome(pod).attempts;
      if (records.size() == most_records) records.erase(records.begin());
      record = records.emplace_back(std::make_unique<AttemptRecord>()).get();
    }
    Attempt attempt = new_attempt(pod, record);
    if (options_.on_progress && attempt.serial % 1024 == 0) options_.on_progress(attempt.serial);
    SchedulingCycle::Choice choice = cycle_.choose(handle, attempt);
    note_evictions();
    if (choice.node != no_node) {
      Status status = reserve_and_permit(handle, attempt, choice.node);
      if (status.code != Code::wait) return finish(handle, attempt, choice.node, std::move(status));
      waiting_serials_[pod] = attempt.serial;
      return;
    }
    if (!choice.made_room || round == most_rounds) {
      const Fate fate = choice.status.code == Code::error ? Fate::error : Fate::unschedulable;
      return fail(pod, fate, std::move(choice.status.message));
    }
    settle_waiting_pods();
  }
}

/// Binds a pod that is on its node, or if `status` is a failure, takes it off.
void Scheduler::finish(Handle& handle, Attempt& attempt, NodeId node, Status status) {
  const PodId pod = attempt.id;
  if (status.ok()) status = bind(handle, attempt, node);
  if (!status.ok()) {
    release(handle, attempt, node);
    ++releases_;
    return fail(pod, status.code == Code::error ? Fate::error : Fate::unschedulable, std::move(status.message), true);
  }
  ++binds_;
  if (!activated_.empty()) activated_.clear();
  Outcome& placed = outcome(pod);
  placed.fate = Fate::placed;
  placed.node = node;
  placed.message.clear();
  if (const auto next = successors_.extract(pod); next && admit(next.mapped())) enqueue({next.mapped()});
}

void Scheduler::fail(PodId pod, Fate fate, std::string message, bool was_released) {
  outcome(pod).fate = fate;
  outcome(pod).message = std::move(message);
  // A pod that is held at the gate, as a gang's first is, has had no verdict yet.
  const bool is_withdrawn = options_.arrival == Arrival::one_by_one && fate != Fate::not_enqueued;
  if (is_withdrawn) {
    world_.nominate(pod, no_node);
  } else {
    parked_.push_back({pod, binds_, releases_, was_released});
  }
  world_.announce_failure(pod, outcome(pod).message, is_withdrawn);
}

void Scheduler::note_evictions() {
  for (; evictions_seen_ < world_.evictions().size(); ++evictions_seen_) {
    const Eviction& eviction = world_.evictions()[evictions_seen_];
    ++releases_;
    if (slots_[eviction.preemptor] != no_slot) outcome(eviction.preemptor).victims.push_back(eviction.victim);
    if (slots_[eviction.victim] != no_slot && outcome(eviction.victim).fate == Fate::placed) {
      outcome(eviction.victim).evicted_by = eviction.preemptor;
    }
  }
}

void Scheduler::settle_waiting_pods() {
  std::deque<WaitingPod>& waiting = world_.waiting_pods();
  // One decision may lead to others, as when a gang's Unreserve rejects the rest of it.
  while (!waiting.empty()) {
    const auto at = std::ranges::find_if(waiting, &WaitingPod::is_decided);
    if (at == waiting.end()) return;
    const WaitingPod decided = std::move(*at);
    waiting.erase(at);
    const auto& records = outcome(decided.pod).attempts;
    Attempt attempt{decided.pod, catalog().pod(decided.pod), catalog().class_of(decided.pod),
                    waiting_serials_.extract(decided.pod).mapped(), records.empty() ? nullptr : records.back().get()};
    if (decided.rejection) record_call(attempt, Point::permit, decided.rejected_by, *decided.rejection);
    finish(*handle_for(decided.pod), attempt, decided.node,
           decided.rejection ? rejected_on_node(*decided.rejection) : Status());
  }
}

void Scheduler::requeue_activated() {
  for (const PodId pod : world_.take_activated()) {
    const auto at = std::ranges::find(parked_, pod, &Parked::pod);
    if (at == parked_.end() || !activated_.insert(pod).second) continue;
    parked_.erase(at);
    enqueue({pod});
  }
}

void Scheduler::put_hastened_first() {
  for (const PodId pod : world_.take_hastened()) {
    const auto is_this = [&](const Parked& parked) { return parked.pod == pod; };
    if (std::erase_if(parked_, is_this) > 0 || std::erase(queue_, pod) > 0) queue_.push_front(pod);
  }
}

/// Queues the failed pods for which something has changed, and returns whether there were any.
bool Scheduler::requeue_parked() {
  if (options_.arrival == Arrival::one_by_one) return false;
  std::vector<PodId> hopeful;
  std::erase_if(parked_, [&](const Parked& parked) {
    const bool has_hope = parked.binds != binds_ || (!parked.was_released && parked.releases != releases_);
    if (has_hope) hopeful.push_back(parked.pod);
    return has_hope;
  });
  std::sort(hopeful.begin(), hopeful.end(), [&](PodId left, PodId right) { return slots_[left] < slots_[right]; });
  enqueue(std::move(hopeful));
  return !queue_.empty();
}

bool Scheduler::time_out_next_waiting_pod() {
  WaitingPod* first = nullptr;
  WaitingPod::Wait shortest;
  for (WaitingPod& waiting : world_.waiting_pods()) {
    for (const WaitingPod::Wait& wait : waiting.waits) {
      if (first == nullptr || waiting.since + wait.timeout < first->since + shortest.timeout) {
        first = &waiting, shortest = wait;
      }
    }
  }
  if (first == nullptr) return false;
  world_.advance_to(first->since + shortest.timeout);
  first->reject(shortest.plugin, fmt::format("rejected due to timeout after waiting {} at plugin {}",
                                             duration_text(shortest.timeout), shortest.plugin));
  settle_waiting_pods();
  requeue_activated();
  return true;
}

}  // namespace koord::sim
