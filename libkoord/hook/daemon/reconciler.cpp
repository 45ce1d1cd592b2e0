#include "hook/daemon/reconciler.hpp"

#include "base/log.hpp"
#include "hook/apply.hpp"
#include "hook/report.hpp"
#include "hook/state.hpp"

namespace koord::hook {
namespace {

using Outcome = Change::Outcome;

constexpr Duration longest_delay = std::chrono::minutes(5);

}  // namespace

void report_changes(std::span<const Change> changes, const Machine& machine, Counters& counters) {
  for (const Change& change : changes) {
    if (change.outcome == Outcome::refused) {
      ++counters.refusals;
      log::warning("refused: {}: {}", change_text(change, machine), change.error);
    } else if (change.outcome == Outcome::applied) {
      ++counters.changes;
      counters.drifts += change.is_drift ? 1 : 0;
      log::write(change.is_drift ? log::Level::warning : log::Level::info,
                 (change.is_drift ? "drift repaired: " : "set: ") + change_text(change, machine));
    }
  }
}

std::string Reconciler::pass() {
  const Clock::time_point start = Clock::now();
  try {
    agent_.look_again();
    const std::optional<Agent::Snapshot> snapshot = agent_.snapshot();
    if (!snapshot) return "waiting for the first read of the inputs, or for the runtime's pods";
    snapshot->machine->require_kubepods();
    reconcile(*snapshot);
  } catch (const Error& error) {
    ++counters_.failed_passes;
    if (std::exchange(logged_failure_, error.what()) != error.what()) log::error("cannot reconcile: {}", error.what());
    return error.what();
  }
  if (!std::exchange(logged_failure_, "").empty()) log::info("reconciling again");
  counters_.pass_nanoseconds = Duration(Clock::now() - start).count();
  ++counters_.passes;
  return "";
}

void Reconciler::reconcile(const Agent::Snapshot& snapshot) {
  const Machine& machine = *snapshot.machine;
  if (!snapshot.handed_over.empty()) record(machine, snapshot.handed_over);
  for (const Change& change : snapshot.handed_over) log::info("set by the runtime: {}", change_text(change, machine));

  const Clock::time_point start = Clock::now();
  const PodList pods = list_of(snapshot.pods);
  const auto make_plan = [&] {
    // Read here, so that under the lock no pod is written to once `pause` has returned.
    report_paused(read_paused_pods(machine.paths.state_directory()));
    Plan plan = plan_node(machine, snapshot.node, pods, logged_paused_, &sandboxes_);
    for (Change& change : plan.changes) {
      if (is_held_back(change, start)) change.outcome = Outcome::refused;
    }
    return plan;
  };
  const bool is_dry_run = agent_.settings().is_dry_run;
  Plan plan = is_dry_run ? make_plan() : apply(machine, make_plan);
  is_dry_run ? report_dry_run(plan, machine) : report_outcomes(plan, machine, start);

  plan.notes.insert(snapshot.notes.begin(), snapshot.notes.end());
  std::size_t problems = 0;
  for (const Note& note : plan.notes) {
    problems += note.kind == Note::Kind::problem ? 1 : 0;
    if (logged_notes_.contains(note)) continue;
    // Containers that are starting or ending are skipped all the time.
    note.kind == Note::Kind::skipped ? log::debug("skipped: {}", note.text()) : note.log();
  }
  logged_notes_ = std::move(plan.notes);
  counters_.pods = pods.size();
  counters_.problems = problems;
  counters_.files_read = plan.files_read;
  counters_.pending_changes = plan.count(Outcome::planned) + plan.count(Outcome::refused);
}

bool Reconciler::is_held_back(const Change& change, Clock::time_point now) const {
  const auto found = refusals_.find(change.where);
  return found != refusals_.end() && found->second.value == change.to && now < found->second.next_try;
}

void Reconciler::report_outcomes(const Plan& plan, const Machine& machine, Clock::time_point start) {
  std::map<Location, Refusal> refusals;
  for (const Change& change : plan.changes) {
    const auto earlier = refusals_.find(change.where);
    const bool is_refused = change.outcome == Outcome::refused;
    if (!is_refused || earlier == refusals_.end() || earlier->second.value != change.to) {
      report_changes({&change, 1}, machine, counters_);
      if (is_refused) refusals[change.where] = {change.to, first_delay_, start + first_delay_};
    } else if (is_held_back(change, start)) {
      refusals[change.where] = earlier->second;
    } else {
      ++counters_.refusals;
      const Duration delay = std::min(2 * earlier->second.delay, longest_delay);
      refusals[change.where] = {change.to, delay, start + delay};
    }
  }
  refusals_ = std::move(refusals);
}

void Reconciler::report_dry_run(const Plan& plan, const Machine& machine) {
  std::map<Location, Content> planned;
  for (const Change& change : plan.changes) {
    const auto logged = logged_changes_.find(change.where);
    if (logged == logged_changes_.end() || logged->second != change.to) {
      log::info("would set: {}", change_text(change, machine));
    }
    planned[change.where] = change.to;
  }
  logged_changes_ = std::move(planned);
}

void Reconciler::report_paused(PausedPods paused) {
  for (const std::string& pod : paused) {
    if (logged_paused_.erase(pod) == 0) log::info("pod {} is paused", pod);
  }
  for (const std::string& pod : logged_paused_) log::info("pod {} is resumed", pod);
  counters_.paused_pods = paused.size();
  logged_paused_ = std::move(paused);
}

}  // namespace koord::hook
