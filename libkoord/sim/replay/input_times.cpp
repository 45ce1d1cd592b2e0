#include "sim/replay/input_times.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "kube/controllers/owners.hpp"
#include "kube/history/annotations.hpp"
#include "kube/pools/node_pools.hpp"
#include "kube/read/dump_age.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {
namespace {

using Kind = kube::Workload::Kind;

Place annotation_place(const kube::Meta& meta, std::string_view kind, std::string_view key) {
  return meta.place(kind, fmt::format("metadata.annotations[{}]", key));
}

Duration checked_date(std::int64_t seconds, const kube::Meta& meta, std::string_view kind, std::string_view field) {
  if (seconds < 0 || seconds > latest_date.count())
    throw Error::bad_input("must be a time in the years from 1970 to 2199", meta.place(kind, std::string(field)));
  return std::chrono::seconds(seconds);
}

std::optional<Duration> creation_of(const kube::Meta& meta, std::string_view kind) {
  if (!meta.has_creation_time) return std::nullopt;
  return checked_date(meta.created, meta, kind, "metadata.creationTimestamp");
}

std::optional<Duration> date_in_annotation(const kube::Meta& meta, std::string_view kind, std::string_view key) {
  const std::string* text = meta.annotations.find(key);
  if (text == nullptr) return std::nullopt;
  const std::optional<std::int64_t> seconds = parse_timestamp(*text);
  if (!seconds)
    throw Error::bad_input("must be a time such as 2026-03-02T12:00:00Z", annotation_place(meta, kind, key));
  return checked_date(*seconds, meta, kind, key);
}

/// `annotations` are those of the object that has `meta`, or of its template.
std::optional<Duration> run_time_in(const kube::Labels& annotations, const kube::Meta& meta, std::string_view kind) {
  for (const auto& [key, value] : annotations) {
    const std::string_view known[] = {kube::runs_for_annotation};
    if (!key.starts_with(kube::own_annotation_prefix) || key == kube::runs_for_annotation) continue;
    const std::string hint = did_you_mean(key, known);
    if (!hint.empty() && key.find("/run") != std::string::npos)
      throw Error::bad_input("is no annotation of koordctl", annotation_place(meta, kind, key), hint);
  }
  const std::string* text = annotations.find(kube::runs_for_annotation);
  if (text == nullptr) return std::nullopt;
  const std::optional<Duration> time = parse_duration(trim(*text));
  if (!time || *time < Duration::zero() || *time > longest_task) {
    throw Error::bad_input("must be a duration such as 90s, 1h30m or 48h, of at most ten years",
                           annotation_place(meta, kind, kube::runs_for_annotation));
  }
  return time;
}

/// Pods that differ only in their times are alike to the scheduler, and a new node has no times of its model's.
void drop_time_annotations(kube::Meta& meta) {
  if (meta.annotations.empty()) return;
  kube::Labels others;
  for (const auto& [key, value] : meta.annotations) {
    if (!is_one_of(key, {kube::runs_for_annotation, kube::deleted_at_annotation, kube::joins_at_annotation}))
      others.set(key, value);
  }
  meta.annotations = std::move(others);
}

/// Clocks of nodes differ a little from the API server's.
Duration time_between(std::int64_t start, std::int64_t end, const kube::Meta& meta, std::string_view kind) {
  constexpr std::int64_t tolerated_skew = 60;
  if (end + tolerated_skew < start) throw Error::bad_input("ends before it starts", meta.place(kind, "status"));
  if (end - start > longest_task.count()) throw Error::bad_input("ran for over ten years", meta.place(kind, "status"));
  return std::chrono::seconds(std::max<std::int64_t>(0, end - start));
}

void take_off_its_node(kube::Pod& pod) {
  pod.node_name.clear();
  pod.start_time = INT64_MAX;
  pod.finished = false;
  pod.ready = true;
  pod.is_running = false;
}

/// Gathers the times as dates, and at the end makes them count from the first arrival.
class TimesReader {
 public:
  TimesReader(InputTimes& times, kube::Inventory& inventory) : times_(times), inventory_(inventory) {
    times.pods.resize(inventory.objects_read + 1);
  }

  void read(std::span<const Task> tasks, const std::set<std::string>& schedulers) {
    std::set<const kube::Workload*> with_pods;
    for (kube::Pod& pod : inventory_.pods) {
      if (pod.meta.controller) with_pods.insert(inventory_.controller_of(pod.meta));
      read_pod(pod);
    }
    for (auto& list : inventory_.workloads) {
      for (kube::Workload& workload : list) read_workload(workload, with_pods.contains(&workload));
    }
    if (history_start_) replay_younger_pods(schedulers);
    read_nodes();
    read_tasks(tasks);
    const Duration start = std::chrono::floor<std::chrono::seconds>(first_arrival_.value_or(present()));
    for (kube::Pod& pod : inventory_.pods) plan_arrival(pod, start);
    count_from(start);
    add_notes();
  }

 private:
  Times& times_of(const kube::Pod& pod) { return times_.pods[pod.meta.source.order]; }

  Duration present() const {
    const std::int64_t seconds = kube::dump_time(inventory_).value_or(inventory_.newest_timestamp);
    return std::min(std::chrono::seconds(seconds), latest_date);
  }

  void arrive(Times& times, std::optional<Duration> time) {
    times.arrival = time;
    if (time) first_arrival_ = std::min(*time, first_arrival_.value_or(*time));
  }

  void read_pod(kube::Pod& pod) {
    Times& times = times_of(pod);
    pod.meta.is_hook = false;
    times.runs_for = run_time_in(pod.meta.annotations, pod.meta, "Pod");
    times.deleted = date_in_annotation(pod.meta, "Pod", kube::deleted_at_annotation);
    drop_time_annotations(pod.meta);
    if (pod.finished) {
      read_finished_pod(pod, times);
    } else if (pod.meta.terminating) {
      times.deleted = checked_date(pod.meta.deleted, pod.meta, "Pod", "metadata.deletionTimestamp");
    } else if (pod.node_name.empty()) {
      arrive(times, creation_of(pod.meta, "Pod"));
    } else if (pod.start_time != INT64_MAX) {
      starts_[&times] = checked_date(pod.start_time, pod.meta, "Pod", "status.startTime");
    } else if (const std::optional<Duration> created = creation_of(pod.meta, "Pod")) {
      starts_[&times] = *created;
    }
    if (times.arrival && times.deleted && *times.deleted < *times.arrival)
      throw Error::bad_input("is before the pod's creation",
                             annotation_place(pod.meta, "Pod", kube::deleted_at_annotation));
  }

  /// Its controller has counted it as done, so it runs again on its own.
  void read_finished_pod(kube::Pod& pod, Times& times) {
    if (kube::belongs_to_its_node(pod.meta) || pod.meta.controller.kind == "StatefulSet") return;
    const std::optional<std::int64_t> end = pod.extras().finish_time;
    if (!times.runs_for && end && pod.start_time != INT64_MAX)
      times.runs_for = time_between(pod.start_time, *end, pod.meta, "Pod");
    if (!times.runs_for || !pod.meta.has_creation_time) {
      ++untimed_finished_pods_;
      return;
    }
    ++finished_pods_;
    arrive(times, creation_of(pod.meta, "Pod"));
    history_start_ = std::min(*times.arrival, history_start_.value_or(*times.arrival));
    times.restarts = static_cast<bool>(pod.meta.controller);
    if (times.restarts) times.former_workload = workload_title(pod, inventory_);
    pod.meta.controller = {};
    pod.meta.terminating = false;
    pod.planned = true;
    pod.change_extras().deadline.reset();
    take_off_its_node(pod);
  }

  /// Of a Job whose pods are gone, only its own times tell. Its pods are taken to have run equally long.
  void read_completed_job(kube::Workload& job, Times& times) {
    job.completions_left = job.completions.value_or(job.parallelism);
    job.replicas = std::min(job.parallelism, job.completions_left);
    if (job.replicas == 0) return;
    const std::int64_t waves = (job.completions_left + job.replicas - 1) / job.replicas;
    if (!times.runs_for) times.runs_for = time_between(*job.start_time, *job.completion_time, job.meta, "Job") / waves;
    job.ended_indexes.clear();
    job.failed_pods = 0;
    job.deadline.reset();
    job.start_time.reset();
    finished_pods_ += job.completions_left;
    const Duration created = *creation_of(job.meta, "Job");
    history_start_ = std::min(created, history_start_.value_or(created));
  }

  void read_workload(kube::Workload& workload, bool has_pods) {
    const std::string_view kind = workload.kind_name();
    workload.meta.is_hook = false;
    if (workload.kind == Kind::cron_job) {
      if (std::exchange(workload.replicas, 0) > 0) cron_jobs_.push_back(workload.meta.key());
      return;
    }
    Times times{.runs_for = run_time_in(workload.pod.meta.annotations, workload.meta, kind)};
    const std::optional<Duration> for_all_pods = run_time_in(workload.meta.annotations, workload.meta, kind);
    if (!times.runs_for) times.runs_for = for_all_pods;
    const bool is_job = workload.kind == Kind::job;
    if (!is_job && times.runs_for) {
      throw Error::bad_input("only the pods of a Job end by themselves, and those without a controller",
                             annotation_place(workload.meta, kind, kube::runs_for_annotation));
    }
    const bool has_completed = workload.start_time && workload.completion_time && workload.meta.has_creation_time;
    if (is_job && !has_pods && has_completed) read_completed_job(workload, times);
    workload.pods_end = times.runs_for.has_value();
    const bool is_new = workload.live == nullptr && !has_pods && (is_job || workload.meta.is_raw());
    if (is_new && (workload.replicas > 0 || workload.kind == Kind::daemon_set))
      arrive(times, creation_of(workload.meta, kind));
    if (!is_job && !times.arrival) return;
    Times& kept = times_.workloads[workload.title()] = std::move(times);
    if (workload.start_time) {
      starts_[&kept] = checked_date(*workload.start_time, workload.meta, kind, "status.startTime");
    } else if (const std::optional<Duration> created = creation_of(workload.meta, kind)) {
      starts_[&kept] = *created;
    }
  }

  /// They were not there yet when the finished pods ran, and those may now be where they are.
  void replay_younger_pods(const std::set<std::string>& schedulers) {
    for (kube::Pod& pod : inventory_.pods) {
      if (pod.node_name.empty() || pod.finished || pod.meta.terminating || kube::belongs_to_its_node(pod.meta))
        continue;
      const std::optional<Duration> created = creation_of(pod.meta, "Pod");
      const std::string& scheduler = pod.spec->scheduler_name;
      if (!created || *created <= *history_start_ ||
          !schedulers.contains(scheduler.empty() ? "default-scheduler" : scheduler))
        continue;
      ++younger_pods_;
      arrive(times_of(pod), created);
      take_off_its_node(pod);
    }
  }

  /// With node pools, the autoscaler decides on their nodes in place of the recording.
  void read_nodes() {
    std::set<std::string, std::less<>> dropped;
    for (kube::Node& node : inventory_.nodes) {
      const Times times{.arrival = date_in_annotation(node.meta, "Node", kube::joins_at_annotation),
                        .deleted = date_in_annotation(node.meta, "Node", kube::deleted_at_annotation)};
      drop_time_annotations(node.meta);
      if (times.arrival && times.deleted && *times.deleted <= *times.arrival) {
        throw Error::bad_input("must be after the node joins",
                               annotation_place(node.meta, "Node", kube::deleted_at_annotation));
      }
      if (inventory_.node_pools != nullptr && inventory_.node_pools->pool_of(node)) {
        if (times.arrival) dropped.insert(node.meta.name);
      } else if (times.arrival || times.deleted) {
        node.planned = times.arrival.has_value();
        times_.nodes[node.meta.name] = times;
      }
    }
    if (dropped.empty()) return;
    inventory_.nodes.erase_if([&](const kube::Node& node) { return dropped.contains(node.meta.name); });
    inventory_.pods.erase_if([&](const kube::Pod& pod) {
      return kube::belongs_to_its_node(pod.meta) && dropped.contains(kube::daemon_target(pod));
    });
  }

  void read_tasks(std::span<const Task> tasks) {
    has_dates_ = first_arrival_ || inventory_.newest_timestamp != 0;
    if (tasks.empty()) return;
    Duration zero{};
    if (tasks.front().arrival.is_date) {
      has_dates_ = true;
    } else {
      zero = kube::dump_time(inventory_) ? present() : first_arrival_.value_or(present());
      first_arrival_ = std::min(zero, first_arrival_.value_or(zero));
    }
    for (const Task& task : tasks) {
      Times& times = times_.pods[task.order];
      arrive(times, zero + task.arrival.time);
      times.runs_for = task.runs_for;
      times.restarts = true;
      if (task.deleted) times.deleted = zero + task.deleted->time;
    }
  }

  /// A pod that comes later does not exist until then. But one that a controller or a quota of the dump has counted
  /// does, and is only kept from the scheduler.
  void plan_arrival(kube::Pod& pod, Duration start) {
    Times& times = times_of(pod);
    const kube::Node* node = pod.node_name.empty() || pod.finished ? nullptr : inventory_.nodes.find(pod.node_name);
    if (node != nullptr && node->planned) {
      pod.planned = true;
      if (!kube::belongs_to_its_node(pod.meta)) times.arrival = times_.nodes.at(node->meta.name).arrival;
    }
    if (!times.arrival || *times.arrival <= start || inventory_.top_controller_of(pod.meta) != nullptr) return;
    if (pod.meta.is_raw() || inventory_.quotas.empty()) pod.planned = true;
  }

  void count_from(Duration start) {
    const auto shift = [&](Times& times) {
      if (times.arrival) times.arrival = std::max(Duration::zero(), *times.arrival - start);
      if (times.deleted) times.deleted = std::max(Duration::zero(), *times.deleted - start);
    };
    std::ranges::for_each(times_.pods, shift);
    for (auto& [title, times] : times_.workloads) shift(times);
    for (auto& [name, times] : times_.nodes) shift(times);
    for (const auto& [times, date] : starts_) times->started = date - start;
    // The input's own age is still that of its dump.
    inventory_.newest_timestamp = std::chrono::floor<std::chrono::seconds>(start).count();
    if (has_dates_) times_.start_date = inventory_.newest_timestamp;
    inventory_.has_hooks = false;
  }

  void add_notes() {
    kube::Notes& notes = inventory_.notes;
    if (finished_pods_ > 0) {
      notes.assume("history-replayed",
                   fmt::format("the input's past is played again on its present nodes: {} that finished, and {} that "
                               "were made since the first of those and still run",
                               counted(finished_pods_, "pod"), younger_pods_));
    }
    if (untimed_finished_pods_ > 0) {
      notes.warn("finished-without-times", fmt::format("the replay leaves out {} whose times the input does not tell",
                                                       counted(untimed_finished_pods_, "finished pod")));
    }
    if (!cron_jobs_.empty()) {
      notes.warn("cronjob-not-replayed",
                 "a replay has only the Jobs of the input, and starts none for the CronJobs " + some_of(cron_jobs_));
    }
  }

  InputTimes& times_;
  kube::Inventory& inventory_;
  /// The earliest of all arrivals, and of those of finished pods.
  std::optional<Duration> first_arrival_, history_start_;
  std::unordered_map<Times*, Duration> starts_;
  bool has_dates_ = false;
  std::size_t finished_pods_ = 0, untimed_finished_pods_ = 0, younger_pods_ = 0;
  std::vector<std::string> cron_jobs_;
};

const Times no_times;

}  // namespace

InputTimes::InputTimes(kube::Inventory& inventory, std::span<const Task> tasks,
                       const std::set<std::string>& schedulers) {
  TimesReader(*this, inventory).read(tasks, schedulers);
}

const Times& InputTimes::of(const kube::Pod& pod) const {
  return pod.generated || pod.meta.source.order >= pods.size() ? no_times : pods[pod.meta.source.order];
}

const Times& InputTimes::of(const kube::Workload& workload) const {
  const auto found = workloads.find(workload.title());
  return found != workloads.end() ? found->second : no_times;
}

}  // namespace koord::sim
