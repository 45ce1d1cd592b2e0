#include "sim/replay/replay.hpp"

#include <fmt/core.h>

#include <queue>

#include "base/text.hpp"
#include "sim/replay/pod_log.hpp"
#include "sim/replay/timed_autoscaler.hpp"
#include "sim/replay/use_log.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

/// Something that is to happen to a pod, a workload or a node.
struct Cue {
  /// What happens at one time does so in this order, and only then does the scheduler act.
  enum class Step : std::uint8_t { ends, changes_nodes, arrives, gives_up };
  enum class Kind : std::uint8_t {
    pod_completes,
    pod_passes_deadline,
    job_passes_deadline,
    node_joins,
    node_leaves,
    pod_arrives,
    controller_goes_on,
    pod_is_deleted,
  };

  Duration time;
  Step step;
  /// A PodId, an OwnerId or a NodeId.
  std::uint32_t subject;
  Kind kind;
  /// For the end of a pod's run: how many runs of it had ended before.
  std::uint32_t run = 0;

  auto operator<=>(const Cue&) const = default;
};

/// What the replay adds to a Job's controller.
struct JobState {
  /// When each of the pods that it has yet to make became due.
  std::deque<Duration> wanted_since;
  std::uint32_t failures_in_a_row = 0;
  Duration paused_until{};
  bool is_overdue = false;
};

/// DefaultJobPodFailureBackOff and MaxJobPodFailureBackOff in pkg/controller/job/job_controller.go.
Duration job_backoff(std::uint32_t failures) {
  return std::min<Duration>(std::chrono::seconds(10) * (1 << std::min(failures - 1, 10U)), std::chrono::minutes(10));
}

/// Nothing if it is beyond any run.
std::optional<Duration> deadline_after(Duration start, std::optional<std::int64_t> seconds) {
  if (!seconds || *seconds > longest_task.count()) return std::nullopt;
  return start + std::chrono::seconds(std::max<std::int64_t>(0, *seconds));
}

class Player final : ApiServer::Watcher {
 public:
  Player(const ReplayInput& input, const Config& config, RunOptions options)
      : input_(input),
        catalog_(input.settled.catalog),
        engine_(start_run(input.settled, config, std::move(options), input.scenario)),
        pods_(input, *engine_),
        use_(*engine_),
        runs_(catalog_.pod_count()) {
    engine_->keep_time(*this);
    if (engine_->autoscaler() != nullptr) autoscaler_.emplace(*engine_);
    cue_pods();
    cue_workloads();
    cue_nodes();
  }

  ReplayResult play() {
    play_until_rest();
    // Pods that were sure to fail have been passed over, so their messages may be old.
    for (const PodId pod : pods_.waiting_pods()) {
      if (engine_->api().phase(pod) == Phase::pending && engine_->cluster().node_of(pod) == no_node)
        engine_->submit(pod);
    }
    play_until_rest();

    ReplayResult result{.inventory = &catalog_.inventory(), .start_date = input_.times.start_date};
    pods_.finish(result);
    use_.finish(result);
    result.notes = notes_of(*engine_);
    add_notes(result);
    return result;
  }

 private:
  using Kind = Cue::Kind;
  using Step = Cue::Step;

  void add_cue(Duration time, Step step, Kind kind, std::uint32_t subject, std::uint32_t run = 0) {
    cues_.push({std::max(time, now_), step, subject, kind, run});
  }

  void cue_end_of(PodId pod, Duration start) {
    const std::optional<Duration> run_time = input_.run_time_of(pod);
    const std::optional<Duration> deadline = deadline_after(start, catalog_.pod(pod).extras().deadline);
    if (run_time && start + *run_time <= deadline.value_or(Duration::max())) {
      add_cue(start + *run_time, Step::ends, Kind::pod_completes, pod, runs_[pod]);
    } else if (deadline) {
      add_cue(*deadline, Step::ends, Kind::pod_passes_deadline, pod, runs_[pod]);
    }
  }

  void cue_pods() {
    for (PodId pod = 0; pod < catalog_.pod_count(); ++pod) {
      const Times& times = input_.times_of_pod(pod);
      const Phase phase = engine_->api().phase(pod);
      const bool is_to_be_made = phase == Phase::absent && catalog_.pod(pod).planned && times.arrival;
      if (phase == Phase::pending || is_to_be_made) {
        engine_->hold(pod);
        add_cue(times.arrival.value_or(Duration()), Step::arrives, Kind::pod_arrives, pod);
      } else if (phase == Phase::ready || (phase == Phase::starting && catalog_.pod(pod).is_running)) {
        cue_end_of(pod, times.started);
      }
      if (!times.deleted) continue;
      // A pod that goes at the moment of its arrival has to arrive first.
      add_cue(*times.deleted, times.deleted == times.arrival ? Step::gives_up : Step::ends, Kind::pod_is_deleted, pod);
    }
  }

  const kube::Workload* job_of(OwnerId owner) const {
    const kube::Workload* workload = owner != no_owner ? engine_->api().ownership().owners()[owner].workload : nullptr;
    return workload != nullptr && workload->kind == kube::Workload::Kind::job ? workload : nullptr;
  }

  void pause(OwnerId owner, Duration until) {
    engine_->controllers().pause(owner);
    add_cue(until, Step::arrives, Kind::controller_goes_on, owner);
  }

  void cue_workloads() {
    for (OwnerId owner = 0; owner < engine_->api().ownership().owners().size(); ++owner) {
      const Times& times = input_.times_of_owner(owner);
      if (times.arrival) pause(owner, *times.arrival);
      const kube::Workload* job = job_of(owner);
      if (job == nullptr || job->replicas == 0) continue;
      const Controller& controller = engine_->controllers().controller(owner);
      const std::int64_t lacking = job->replicas - controller.updated().active - controller.outdated().active;
      if (lacking > 1) jobs_[owner].wanted_since.assign(lacking, times.arrival.value_or(Duration()));
      if (const std::optional<Duration> deadline = deadline_after(times.started, job->deadline))
        add_cue(*deadline, Step::gives_up, Kind::job_passes_deadline, owner);
    }
  }

  void cue_nodes() {
    for (const auto& [name, times] : input_.times.nodes) {
      const NodeId node = catalog_.find_node(name);
      if (times.arrival) add_cue(*times.arrival, Step::changes_nodes, Kind::node_joins, node);
      if (times.deleted) add_cue(*times.deleted, Step::changes_nodes, Kind::node_leaves, node);
    }
  }

  /// A Job's pod waits from the time that it is due, even if a quota keeps the Job from making it.
  Duration wanted_since(PodId pod) {
    const OwnerId owner = engine_->api().ownership().owner_of(pod);
    if (job_of(owner) == nullptr || pods_.has(pod)) return now_;
    const auto job = jobs_.find(owner);
    if (job == jobs_.end()) return input_.times_of_owner(owner).arrival.value_or(Duration());
    if (job->second.wanted_since.empty()) return now_;
    const Duration since = job->second.wanted_since.front();
    job->second.wanted_since.pop_front();
    return since;
  }

  /// The controller hears of an end only after the scheduler has, so the pods that are waiting get the room first.
  void follow_end_in_job(const PodEvent& event, OwnerId owner) {
    if (event.deleter == Deleter::controller) return;
    const bool has_completed = event.deleter == Deleter::completion;
    if (has_completed && job_of(owner)->completions_left <= 1) return;
    if (!has_completed && engine_->controllers().controller(owner).status().has_failed) return;
    JobState& job = jobs_[owner];
    job.failures_in_a_row = has_completed ? 0 : job.failures_in_a_row + 1;
    job.paused_until = has_completed ? now_ : now_ + job_backoff(job.failures_in_a_row);
    // The successor of a pod that ran from the start has no entry in the log yet.
    if (has_completed) {
      job.wanted_since.push_back(now_);
    } else if (!pods_.has(event.pod)) {
      job.wanted_since.push_front(now_);
    }
    pause(owner, job.paused_until);
  }

  void pod_changed(const PodEvent& event) override {
    const OwnerId owner = engine_->api().ownership().owner_of(event.pod);
    if (event.from == Phase::absent) note_arrival(event.pod, wanted_since(event.pod));
    if (event.to == Phase::ready) cue_end_of(event.pod, now_);
    bool is_overdue = event.pod == overdue_pod_;
    if (event.ends_activity()) {
      ++runs_[event.pod];
      if (job_of(owner) != nullptr) follow_end_in_job(event, owner);
      if (const auto job = jobs_.find(owner); job != jobs_.end() && job->second.is_overdue) is_overdue = true;
      if (is_eviction(event.deleter) && input_.times_of_pod(event.pod).restarts)
        add_cue(now_, Step::arrives, Kind::pod_arrives, event.pod);
    }
    pods_.pod_changed(event, now_, is_overdue);
    use_.pod_changed(event);
    if (autoscaler_) autoscaler_->pod_changed(event);
  }

  void note_arrival(PodId pod, Duration time) {
    pods_.arrive(pod, time);
    if (autoscaler_) autoscaler_->pod_arrived(pod);
  }

  bool is_stale(const Cue& cue) const {
    return (cue.kind == Kind::pod_completes || cue.kind == Kind::pod_passes_deadline) && cue.run != runs_[cue.subject];
  }

  void submit(PodId pod) {
    if (engine_->api().phase(pod) == Phase::pending) {
      note_arrival(pod, now_);
    } else if (catalog_.pod(pod).planned || pods_.has(pod)) {
      pods_.arrive(pod, now_);
    } else {
      // Its controller has deleted it before its time.
      return;
    }
    engine_->submit(pod);
  }

  /// A pod of a recording has its successor in the recording too, so no controller is to make one.
  void delete_for_good(PodId pod) {
    const OwnerId owner = engine_->api().ownership().owner_of(pod);
    const bool has_known_owner = owner != no_owner && engine_->api().ownership().owners()[owner].workload != nullptr;
    engine_->end_pod(pod, has_known_owner ? Deleter::user : Deleter::controller);
  }

  void act_on(const Cue& cue) {
    if (is_stale(cue)) return;
    const std::uint32_t subject = cue.subject;
    switch (cue.kind) {
      case Kind::pod_completes: engine_->end_pod(subject, Deleter::completion); break;
      case Kind::pod_passes_deadline:
        overdue_pod_ = subject;
        engine_->end_pod(subject, Deleter::user);
        overdue_pod_ = no_pod;
        break;
      case Kind::job_passes_deadline:
        jobs_[subject].is_overdue = true;
        engine_->controllers().pass_deadline(subject);
        break;
      case Kind::node_joins: engine_->add_node(subject); break;
      case Kind::node_leaves:
        if (engine_->cluster().nodes().test(subject)) engine_->lose_nodes({&subject, 1}, Loss::removed);
        break;
      case Kind::pod_arrives: submit(subject); break;
      case Kind::controller_goes_on:
        if (const auto job = jobs_.find(subject); job == jobs_.end() || job->second.paused_until <= now_)
          engine_->controllers().resume(subject);
        break;
      case Kind::pod_is_deleted: delete_for_good(subject); break;
    }
  }

  void play_moment() {
    engine_->advance_to(now_);
    // What these cause for the same time comes after the scheduler's turn.
    due_.clear();
    for (; !cues_.empty() && cues_.top().time <= now_; cues_.pop()) due_.push_back(cues_.top());
    for (const Cue& cue : due_) act_on(cue);
    if (autoscaler_) autoscaler_->add_started_nodes();
    do {
      engine_->run_at(now_);
    } while (autoscaler_ && autoscaler_->act());
    use_.sample(now_, pods_.waiting(), autoscaler_ ? std::span(autoscaler_->upcoming()) : std::span<const NodeId>());
  }

  std::optional<Duration> next_moment() {
    while (!cues_.empty() && is_stale(cues_.top())) cues_.pop();
    std::optional<Duration> next = engine_->next_timer();
    if (autoscaler_) next = earlier_of(next, autoscaler_->next_timer());
    return cues_.empty() ? next : earlier_of(next, cues_.top().time);
  }

  void play_until_rest() {
    for (std::optional<Duration> next = now_; next; next = next_moment()) {
      if (*next > longest_run) {
        throw Error::bad_input("the replay passes the limit of 100 years", {},
                               "check the times of the input, and that the nodes are enough for it");
      }
      now_ = std::max(now_, *next);
      play_moment();
    }
  }

  void add_notes(ReplayResult& result) const {
    result.notes.assume("replay-takes-no-time",
                        "scheduling takes no time, a pod runs from the moment it has a node, and an evicted one is "
                        "gone at once and starts over");
    if (result.pods.empty()) result.notes.warn("nothing-replayed", "no pod of the input arrives, so none waits");
    std::vector<std::string> endless;
    for (const ReplayedPod& pod : result.pods) {
      const kube::Owner& owner = pod.pod->meta.controller;
      const bool is_meant_to_end = !owner || owner.kind == "Job";
      if (is_meant_to_end && pod.start && !pod.end) endless.push_back(pod.pod->meta.key());
    }
    if (!endless.empty())
      result.notes.assume("runs-for-ever", "these pods have no run time, and so never end: " + some_of(endless));
  }

  const ReplayInput& input_;
  const Catalog& catalog_;
  const std::unique_ptr<Engine> engine_;
  PodLog pods_;
  UseLog use_;
  std::optional<TimedAutoscaler> autoscaler_;

  Duration now_{};
  std::priority_queue<Cue, std::vector<Cue>, std::greater<>> cues_;
  std::vector<Cue> due_;
  /// By PodId, how many of its runs have ended.
  std::vector<std::uint32_t> runs_;
  std::unordered_map<OwnerId, JobState> jobs_;
  PodId overdue_pod_ = no_pod;
};

}  // namespace

ReplayResult replay(const ReplayInput& input, const Config& config, RunOptions options) {
  return Player(input, config, std::move(options)).play();
}

}  // namespace koord::sim
