#include "sim/replay/pod_log.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/result/task_size.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {

bool is_eviction(Deleter deleter) {
  return deleter == Deleter::eviction || deleter == Deleter::preemption || deleter == Deleter::taint ||
         deleter == Deleter::node_loss;
}

PodLog::PodLog(const ReplayInput& input, const Engine& engine)
    : input_(input), engine_(engine), catalog_(engine.catalog()), positions_(catalog_.pod_count(), no_position) {}

void PodLog::arrive(PodId pod, Duration time) {
  if (kube::belongs_to_its_node(catalog_.pod(pod).meta)) return;
  if (!has(pod)) {
    const std::string& former_workload = input_.times_of_pod(pod).former_workload;
    positions_[pod] = entries_.size();
    entries_.push_back(
        {pod, {&catalog_.pod(pod), former_workload.empty() ? nullptr : &former_workload, nullptr, time}});
  }
  Entry& entry = entries_[positions_[pod]];
  if (entry.waits_since) return;
  // An evicted pod has waited since its eviction, also for its controller.
  entry.waits_since = entry.pod.end && !entry.pod.is_deleted ? *entry.pod.end : time;
  entry.pod.reason = {};
  entry.pod.message.clear();
  entry.pod.is_deleted = false;
  ++waiting_;
}

void PodLog::stop_waiting(Entry& entry) {
  if (std::exchange(entry.waits_since, std::nullopt)) --waiting_;
}

void PodLog::pod_changed(const PodEvent& event, Duration now, bool is_overdue) {
  if (event.ends_activity() && is_bound(event.from)) {
    if (event.deleter == Deleter::completion) last_end_ = now;
    if (is_eviction(event.deleter) && !kube::belongs_to_its_node(catalog_.pod(event.pod).meta)) ++evictions_;
  }
  if (!has(event.pod)) return;
  Entry& entry = entries_[positions_[event.pod]];
  if (event.to == Phase::ready && entry.waits_since) {
    entry.pod.wait += now - *entry.waits_since;
    entry.pod.start = now;
    entry.pod.end.reset();
    entry.pod.node = &catalog_.node(event.node);
    stop_waiting(entry);
  } else if (event.ends_activity()) {
    note_end(entry, event, now, is_overdue);
  }
}

/// The reason holds unless the pod is made again.
void PodLog::note_end(Entry& entry, const PodEvent& event, Duration now, bool is_overdue) {
  ReplayedPod& pod = entry.pod;
  if (!entry.waits_since) pod.end = now;
  stop_waiting(entry);
  if (event.deleter == Deleter::completion) return;
  const OwnerId owner = engine_.api().ownership().owner_of(event.pod);
  if (is_eviction(event.deleter)) {
    ++pod.evictions;
    const bool is_preempted = event.deleter == Deleter::preemption;
    pod.reason = is_preempted ? "Preempted" : "Evicted";
    pod.message = is_preempted ? "it was preempted" : "it had to leave its node";
    pod.message += ", and nothing makes it again";
  } else if (is_overdue) {
    pod.reason = "DeadlineExceeded";
    pod.message = "it was stopped at the end of its own or its Job's activeDeadlineSeconds";
  } else if (owner != no_owner && engine_.controllers().controller(owner).status().has_failed) {
    pod.reason = "JobFailed";
    pod.message = "it was stopped because too many pods of its Job had failed";
  } else {
    pod.reason = "Deleted";
    pod.message = pod.start ? "it was deleted" : "it was deleted before it started";
    pod.is_deleted = true;
  }
}

std::vector<PodId> PodLog::waiting_pods() const {
  std::vector<PodId> pods;
  for (const Entry& entry : entries_) {
    if (entry.waits_since) pods.push_back(entry.id);
  }
  return pods;
}

/// What does not run at the end is what any other question would report.
void PodLog::add_faults(ReplayResult& result) {
  const RunResult run = outcome_of(engine_);
  std::vector<std::string> daemons;
  for (const PodResult& stuck : run.pods) {
    if (stuck.reason.empty()) continue;
    if (kube::belongs_to_its_node(stuck.pod->meta)) {
      daemons.push_back(stuck.pod->meta.key());
      continue;
    }
    const OwnerId owner = engine_.api().ownership().owner_of(stuck.id);
    arrive(stuck.id, owner != no_owner ? input_.times_of_owner(owner).arrival.value_or(Duration()) : Duration());
    ReplayedPod& pod = entries_[positions_[stuck.id]].pod;
    pod.reason = stuck.reason;
    pod.message = stuck.message;
  }
  if (!daemons.empty()) result.faults.push_back("these pods of nodes do not run: " + some_of(daemons));
  for (const EvictionResult& eviction : run.evictions) {
    const PodId victim = catalog_.find_pod(eviction.victim->meta.ns, eviction.victim->meta.name);
    if (has(victim)) entries_[positions_[victim]].pod.evicted_by = eviction.preemptor;
  }
  for (const PodId pod : engine_.api().lost()) {
    const bool came_back = input_.times_of_pod(pod).restarts;
    if (!has(pod) && !came_back) result.lost.push_back(&catalog_.pod(pod));
  }
  for (const RefusalResult& refused : run.refused_objects)
    result.faults.push_back(fmt::format("{} is refused: {}", refused.object, refused.message));
  for (const Obstacle& obstacle : run.obstacles) result.faults.push_back(obstacle.text());
}

void PodLog::add_waits(ReplayResult& result) const {
  std::vector<const ReplayedPod*> all;
  std::map<std::string_view, std::vector<const ReplayedPod*>> by_namespace;
  std::map<TaskSize, std::vector<const ReplayedPod*>> by_size;
  std::vector<std::vector<const ReplayedPod*>*> size_of_class(catalog_.classes().size());
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    const ReplayedPod* pod = &result.pods[at];
    const PodClass& pod_class = catalog_.class_of(entries_[at].id);
    if (size_of_class[pod_class.id] == nullptr)
      size_of_class[pod_class.id] = &by_size[size_of_task(pod_class, catalog_)];
    size_of_class[pod_class.id]->push_back(pod);
    by_namespace[pod->pod->meta.ns].push_back(pod);
    all.push_back(pod);
  }
  result.waits = waits_of("", all);
  for (const auto& [ns, pods] : by_namespace) result.waits_by_namespace.push_back(waits_of(std::string(ns), pods));
  for (const auto& [size, pods] : by_size) result.waits_by_size.push_back(waits_of(size.label, pods));
}

void PodLog::finish(ReplayResult& result) {
  add_faults(result);
  const auto arrival_of = [](const Entry& entry) { return entry.pod.arrival; };
  if (!std::ranges::is_sorted(entries_, {}, arrival_of)) std::ranges::stable_sort(entries_, {}, arrival_of);
  result.pods.reserve(entries_.size());
  for (Entry& entry : entries_) {
    const ReplayedPod& pod = result.pods.emplace_back(std::move(entry.pod));
    if (entry.waits_since) {
      ++result.left_waiting;
    } else if (pod.has_failed()) {
      result.lost.push_back(pod.pod);
    } else if (pod.end && !pod.is_deleted) {
      ++result.finished;
    }
  }
  add_waits(result);
  result.evictions = evictions_;
  const Duration first_arrival = result.pods.empty() ? Duration() : result.pods.front().arrival;
  result.makespan = std::max(first_arrival, last_end_.value_or(first_arrival)) - first_arrival;
}

}  // namespace koord::sim
