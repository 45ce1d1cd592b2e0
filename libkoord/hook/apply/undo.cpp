#include "hook/apply/undo.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "hook/apply/apply.hpp"
#include "hook/apply/executor.hpp"
#include "hook/apply/handovers.hpp"
#include "hook/apply/last_inputs.hpp"
#include "hook/apply/pause.hpp"
#include "hook/apply/state.hpp"
#include "hook/plan/oom_scores.hpp"

namespace koord::hook {
namespace {

void plan_cookie_undo(Change change, const JournalEntry& entry, const TargetNode& target, Plan& plan) {
  if (!target.tree.is_kernel()) return;
  for (const pid_t pid : target.tree.processes(change.where.cgroup)) {
    if (pid == 0) throw Error::could_not_run("a container's processes cannot be seen", "use the host's PID namespace");
    const host::Cookie cookie = host::cookie_of(pid).value_or(0);
    if (cookie == 0 || !entry.holds_ours(target, change.where, cookie_text(cookie))) continue;
    change.cookies.targets.push_back(pid);
    change.from = cookie_text(cookie);
  }
  change.to = cookie_text(0);
  if (change.to != entry.before) change.reason = "the earlier cookie cannot be made again";
  if (change.from) plan.changes.push_back(std::move(change));
}

/// False if the entry must be kept for a run that sees the processes.
bool plan_oom_score_undo(Change change, const JournalEntry& entry, const TargetNode& target, Plan& plan) {
  const std::vector<std::string> scores = read_oom_scores(target, change.where.cgroup);
  if (scores.empty()) {
    plan.diagnostics.insert({Diagnostic::Kind::problem, entry.subject.text, entry.hook,
                             "its processes cannot be seen; use the host's PID namespace"});
    return false;
  }
  for (const std::string& score : scores) {
    if (score != entry.before && entry.holds_ours(target, change.where, score)) change.from = score;
  }
  if (change.from) plan.changes.push_back(std::move(change));
  return true;
}

/// False if the entry must be kept for another try.
bool plan_undo(const Location& where, const JournalEntry& entry, const TargetNode& target, Plan& plan) {
  Change change{where, {}, entry.before, entry.hook, "the value before it was changed", entry.subject};
  if (where.kind == Location::Kind::cookies) {
    plan_cookie_undo(std::move(change), entry, target, plan);
    return true;
  }
  if (where.kind == Location::Kind::oom_scores) return plan_oom_score_undo(std::move(change), entry, target, plan);
  if (where.kind == Location::Kind::directory && target.has_cgroup(where.cgroup)) {
    plan.diagnostics.insert({Diagnostic::Kind::skipped, entry.subject.text, entry.hook,
                             fmt::format("{} is mounted in the pod; undo again once that has gone", where.file)});
    return false;
  }
  const Expected<Content> current = target.read(where);
  if (!current) {
    plan.diagnostics.insert(
        {Diagnostic::Kind::problem, entry.subject.text, entry.hook, "cannot read " + current.error().text()});
    return false;
  }
  if (target.same(where, *current, entry.before)) return true;
  if (!entry.holds_ours(target, where, *current)) {
    plan.diagnostics.insert({Diagnostic::Kind::skipped, entry.subject.text, entry.hook,
                             fmt::format("{} has been changed by someone else since", target.path(where))});
    return true;
  }
  change.from = *current;
  // The period shares cpu.max with the quota, and is not ours to put back, unless systemd reset it for lack of a quota.
  const auto period =
      target.cgroup_file_at(where) == host::CgroupFile::quota ? host::parse_period(**current) : std::nullopt;
  const bool is_reset = target.is_unit(where.cgroup) && (*current)->starts_with("max");
  if (period && !is_reset && period != host::parse_period(*entry.before)) {
    change.to = fmt::format("{} {}", entry.before->substr(0, entry.before->find_first_of(" \n")), *period);
  }
  if (target.cgroup_file_at(where) == host::CgroupFile::cpus && trim(*entry.before).empty() &&
      target.tree.is_kernel() && !target.tree.processes(where.cgroup).empty()) {
    // v2 narrows this to the parent's CPUs, as it does the empty set.
    change.to = host::ids_of(target.cpu_facts().cpus).text();
    change.reason = "all CPUs, as the kernel lets no cpuset with processes be emptied";
    if (target.same(where, change.from, change.to)) return true;
  }
  plan.changes.push_back(std::move(change));
  return true;
}

/// Under the static policy, the kubelet may have pinned CPUs since we took over a container's cpuset. It has told the
/// runtime so once, and will not again. It never moves a sandbox.
void keep_off_pinned_cpus(Plan& plan, const TargetNode& target) {
  const CpuManagerState kubelet = target.cpu_facts().kubelet;
  if (!kubelet.is_static) return;
  std::erase_if(plan.changes, [&](Change& change) {
    const bool is_containers = !change.subject.pod.empty() && change.subject != Subject::sandbox_of(change.subject.pod);
    if (!is_containers || target.cgroup_file_at(change.where) != host::CgroupFile::cpus) return false;
    const CpuSet before = CpuSet::parse(*change.to).value_or(CpuSet());
    if ((before & kubelet.shared).empty() || before == kubelet.shared) return false;
    change.to = kubelet.shared.text();
    change.reason = "the kubelet's shared CPUs";
    return target.same(change.where, change.from, change.to);
  });
}

/// Undoing needs room on the disk first only where cpusets pass through values that the journal does not yet hold.
void record_intermediates(const Plan& plan, Journal& journal, StateLock& state) {
  bool has_any = false;
  for (const Change& change : plan.changes) {
    if (!change.intermediate) continue;
    journal.at(change.where).ours.push_back(change.intermediate);
    has_any = true;
  }
  if (has_any) state.save(journal);
}

bool is_paused_for_good(const HostPaths& paths, const std::string& pod) {
  const Pauses pauses = read_pauses(paths);
  return pauses.contains(pod) && !pauses.at(pod);
}

Plan undo_journal(const TargetNode& target, const std::optional<std::string>& pod, bool is_dry_run) {
  if (!is_dry_run && target.has_kubepods) record_last_handovers(target);
  Journal journal = read_journal(target.paths);
  if (is_dry_run && target.has_kubepods) record(target, Handovers(target.paths).started({}, target), journal);
  if (journal.empty()) return {};
  // Otherwise every cgroup would seem to have gone.
  target.require_kubepods();
  std::optional<StateLock> state;
  if (!is_dry_run) journal = state.emplace(target.paths).journal();
  forget_what_has_gone(journal, target);

  Plan plan;
  Journal kept;
  for (const auto& [where, entry] : journal) {
    const bool is_chosen = !pod || entry.subject.pod == *pod;
    if (!is_chosen || !plan_undo(where, entry, target, plan)) kept[where] = entry;
  }
  keep_off_pinned_cpus(plan, target);
  put_in_order(plan.changes, target);
  if (is_dry_run) return plan;

  record_intermediates(plan, journal, *state);
  plan.diagnostics.merge(carry_out(plan.changes, target));
  for (const Change& change : plan.changes) {
    if (change.status == Change::Status::refused) kept[change.where] = journal.at(change.where);
  }
  state->save_or_warn(kept, plan.diagnostics);
  return plan;
}

}  // namespace

Plan undo(const TargetNode& target, const std::optional<std::string>& pod, bool is_dry_run) {
  if (pod) require_known_pod(target.paths, *pod);
  const HostPaths& paths = target.paths;
  const bool would_not_last = is_daemon_running(paths) && !(pod && is_paused_for_good(paths, *pod));
  if (would_not_last && !is_dry_run) {
    if (!pod) {
      throw Error::could_not_run("hook serve is running, and would make its changes again",
                                 "stop it first, or undo one pod with --pod");
    }
    StateLock(paths).pause(*pod, std::nullopt);
  }
  Plan plan = undo_journal(target, pod, is_dry_run);
  // A daemon that starts months from now must not take these for the node's present state.
  if (!pod && !is_dry_run) last_inputs_file(paths).remove();
  if (would_not_last) {
    const std::string consequence =
        pod ? fmt::format("undo also pauses {}, until hook resume", *pod) : "it must be stopped first";
    plan.diagnostics.insert({Diagnostic::Kind::warning, "", "", "hook serve is running, so " + consequence});
  }
  return plan;
}

}  // namespace koord::hook
