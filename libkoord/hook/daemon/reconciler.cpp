#include "hook/daemon/reconciler.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/apply/apply.hpp"
#include "hook/apply/state.hpp"
#include "hook/gates/unenforced.hpp"
#include "hook/report/plan_report.hpp"

namespace koord::hook {
namespace {

constexpr Duration longest_delay = std::chrono::minutes(5);

}  // namespace

void report_changes(std::span<const Change> changes, const TargetNode& target, Counters& counters) {
  for (const Change& change : changes) {
    if (change.status == Change::Status::refused) {
      ++counters.refusals;
      log::warning("refused: {}: {}", change_text(change, target), change.error);
    } else if (change.status == Change::Status::applied) {
      ++counters.changes;
      if (change.is_drift) ++counters.drifts;
      log::write(change.is_drift ? log::Level::warning : log::Level::info,
                 (change.is_drift ? "drift repaired: " : "set: ") + change_text(change, target));
    }
  }
}

std::string Reconciler::pass() {
  const Clock::time_point start = Clock::now();
  try {
    cache_.refresh();
    const NodeState node = cache_.lock()->state;
    report_koordlet(node);
    const std::optional<NodeCache::Snapshot> snapshot = cache_.snapshot();
    if (!snapshot) return "waiting for the first read of the inputs, or for the runtime's pods";
    snapshot->target->require_kubepods();
    reconcile(*snapshot);
    if (!settings_.is_dry_run) report_full_disk();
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

void Reconciler::reconcile(const NodeCache::Snapshot& snapshot) {
  const TargetNode& target = *snapshot.target;
  if (!snapshot.handed_over.empty()) record(target, snapshot.handed_over);
  cache_.forget_handed_over();
  for (const Change& change : snapshot.handed_over) log::info("set by the runtime: {}", change_text(change, target));

  const Clock::time_point start = Clock::now();
  const PodList pods = list_of(snapshot.pods);
  const auto make_plan = [&] {
    // Read here, so that under the lock no pod is written to once `pause` has returned.
    report_paused(read_paused_pods(target.paths));
    Plan plan = plan_node(target, snapshot.state, pods, logged_paused_, earlier_values(target), &sandboxes_);
    for (Change& change : plan.changes) {
      if (is_held_back(change, start)) change.status = Change::Status::refused;
    }
    return plan;
  };
  Plan plan = settings_.is_dry_run ? make_plan() : apply(target, make_plan);
  if (settings_.is_dry_run) {
    report_dry_run(plan, target);
  } else {
    report_results(plan, target, start);
  }

  plan.diagnostics.insert(snapshot.diagnostics.begin(), snapshot.diagnostics.end());
  report_diagnostics(std::move(plan.diagnostics));
  counters_.pods = pods.size();
  counters_.files_read = plan.files_read;
  counters_.pending_changes = plan.count(Change::Status::planned) + plan.count(Change::Status::refused);
}

bool Reconciler::is_held_back(const Change& change, Clock::time_point now) const {
  const auto found = refusals_.find(change.where);
  return found != refusals_.end() && found->second.value == change.to && now < found->second.next_try;
}

void Reconciler::report_results(const Plan& plan, const TargetNode& target, Clock::time_point start) {
  std::map<Location, Refusal> refusals;
  for (const Change& change : plan.changes) {
    const auto earlier = refusals_.find(change.where);
    const bool is_refused = change.status == Change::Status::refused;
    if (!is_refused || earlier == refusals_.end() || earlier->second.value != change.to) {
      report_changes({&change, 1}, target, counters_);
      if (is_refused)
        refusals[change.where] = {change.to, settings_.reconcile_interval, start + settings_.reconcile_interval};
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

void Reconciler::report_dry_run(const Plan& plan, const TargetNode& target) {
  std::map<Location, Content> planned;
  for (const Change& change : plan.changes) {
    const auto logged = logged_changes_.find(change.where);
    if (logged == logged_changes_.end() || logged->second != change.to) {
      log::info("would set: {}", change_text(change, target));
    }
    planned[change.where] = change.to;
  }
  logged_changes_ = std::move(planned);
}

void Reconciler::report_diagnostics(Diagnostics diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) {
    if (logged_diagnostics_.contains(diagnostic)) continue;
    // Containers that are starting or ending are skipped all the time.
    if (diagnostic.kind == Diagnostic::Kind::skipped) {
      log::debug("skipped: {}", diagnostic.text());
    } else {
      diagnostic.log();
    }
  }
  counters_.problems = std::ranges::count(diagnostics, Diagnostic::Kind::problem, &Diagnostic::kind);
  logged_diagnostics_ = std::move(diagnostics);
}

void Reconciler::report_paused(PausedPods paused) {
  for (const std::string& pod : paused) {
    if (logged_paused_.erase(pod) == 0) log::info("pod {} is paused", pod);
  }
  for (const std::string& pod : logged_paused_) log::info("pod {} is resumed", pod);
  counters_.paused_pods = paused.size();
  logged_paused_ = std::move(paused);
}

void Reconciler::report_koordlet(const NodeState& node) {
  std::vector<std::string> notices;
  const std::vector<Unenforced> features = unenforced_features(node);
  for (const Unenforced& feature : features) notices.push_back(feature.text);
  const std::vector<std::string_view> shared = hooks_shared_with_koordlet(node);
  if (!shared.empty())
    notices.push_back("koordlet runs these hooks too, and writes the same files: " + join(shared, ", "));
  counters_.unenforced_features = std::ranges::count(features, false, &Unenforced::is_done_by_koordlet);
  counters_.hooks_shared_with_koordlet = shared.size();
  if (notices == logged_koordlet_notices_) return;
  troubles_.set("koordlet", {.notices = notices});
  for (const std::string& notice : notices) {
    if (std::ranges::count(logged_koordlet_notices_, notice) == 0) log::warning("{}", notice);
  }
  logged_koordlet_notices_ = std::move(notices);
}

void Reconciler::report_full_disk() {
  const HostPaths& paths = settings_.paths;
  const auto is_in_memory = [&] { return is_journal_in_memory(paths) || are_pauses_in_memory(paths); };
  if (is_in_memory()) StateLock(paths).move_to_disk();
  const bool is_full = is_in_memory();
  if (is_full == (counters_.state_in_memory != 0)) return;
  Troubles::Report report;
  if (is_full) {
    report.notices.push_back(fmt::format("the disk of {} is full, so the journal and the pauses are kept in memory",
                                         paths.state_directory()));
    log::warning("{}", report.notices.front());
  } else {
    log::info("the journal and the pauses are on the disk again");
  }
  troubles_.set("disk", std::move(report));
  counters_.state_in_memory = is_full ? 1 : 0;
}

}  // namespace koord::hook
