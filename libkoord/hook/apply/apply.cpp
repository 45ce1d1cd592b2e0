#include "hook/apply/apply.hpp"

#include "hook/apply/executor.hpp"
#include "hook/apply/handovers.hpp"
#include "hook/apply/state.hpp"

namespace koord::hook {
namespace {

bool is_cookies(const Location& where) { return where.kind == Location::Kind::cookies; }

Content value_left_by(const Change& change) {
  if (!is_cookies(change.where)) return change.to;
  return change.cookies.cookie == 0 && change.cookies.group ? Content() : cookie_text(change.cookies.cookie);
}

/// At its next reload, systemd gives the usual period to a cgroup whose quota we lift.
void record_period(Journal& journal, const Change& change, const TargetNode& target) {
  using host::CgroupFile;
  const std::string& cgroup = change.where.cgroup;
  const std::string file(host::file_name(CgroupFile::period, target.tree.version()));
  if (file.empty() || !target.is_unit(cgroup) || target.cgroup_file_at(change.where) != CgroupFile::quota) return;
  if (host::parse_number(CgroupFile::quota, change.to.value()) != host::unlimited) return;
  if (const std::int64_t period = target.period_of(cgroup); period != host::usual_period) {
    journal[{Location::Kind::cgroup_file, cgroup, file}] = {
        std::to_string(period), {std::to_string(host::usual_period)}, change.subject, change.hook};
  }
}

/// Whenever we are killed from now on, the value is either `before` or among `ours`. True if someone else has
/// overwritten ours.
bool record_intent(Journal& journal, const Change& change, const TargetNode& target) {
  const auto [position, is_new] = journal.try_emplace(change.where);
  JournalEntry& entry = position->second;
  const bool was_ours = !is_new && entry.holds_ours(target, change.where, change.from);
  const bool was_reset = change.is_reset_by_updates && target.same(change.where, entry.before, change.from);
  const Content without_us = was_ours ? entry.before : change.from;
  entry = {
      change.kubelets_value ? change.kubelets_value : without_us, {value_left_by(change)}, change.subject, change.hook};
  if (was_ours) entry.ours.push_back(change.from);
  if (change.intermediate) entry.ours.push_back(change.intermediate);
  record_period(journal, change, target);
  return !is_new && !was_ours && !was_reset;
}

void record_result(Journal& journal, const Journal& earlier, const Change& change, const TargetNode& target) {
  JournalEntry& entry = journal.at(change.where);
  const bool may_be_partly_done = change.intermediate || is_cookies(change.where);
  if (change.status == Change::Status::applied) {
    entry.ours = {value_left_by(change)};
    const bool is_cleared = is_cookies(change.where) && !change.cookies.group;
    if (is_cleared || target.same(change.where, entry.before, change.to)) journal.erase(change.where);
  } else if (!may_be_partly_done && earlier.contains(change.where)) {
    entry = earlier.at(change.where);
  } else if (!may_be_partly_done) {
    journal.erase(change.where);
  }
}

void refuse_what_outlasts_a_reboot(std::vector<Change>& changes) {
  for (Change& change : changes) {
    if (change.where.kind != Location::Kind::terway_file && change.where.kind != Location::Kind::directory) continue;
    change.status = Change::Status::refused;
    change.error = "the journal's disk is full, so it could not be undone after a reboot";
  }
}

/// After a reboot, the pods' cgroups come back under the same names with the kubelet's values, which is no drift. Only
/// entries that `undo` would pass over are dropped, so a wrong clock loses nothing.
Journal journal_since_boot(StateLock& state, const TargetNode& target) {
  Journal journal = state.journal();
  if (!is_journal_from_earlier_boot(target.paths)) return journal;
  std::erase_if(journal, [&](const auto& item) {
    const auto& [where, entry] = item;
    if (!target.cgroup_file_at(where) && !switch_at(where)) return false;
    const Expected<Content> now = target.read(where);
    return now && !entry.holds_ours(target, where, *now);
  });
  return journal;
}

Plan apply_plan(const TargetNode& target, const std::function<Plan()>& make_plan, WhenFull when_full) {
  if (Plan plan = make_plan(); plan.count(Change::Status::planned) == 0 && plan.no_longer_ours.empty()) return plan;
  StateLock state(target.paths, when_full);
  Journal earlier = journal_since_boot(state, target);
  forget_what_has_gone(earlier, target);
  Plan plan = make_plan();
  for (const Location& where : plan.no_longer_ours) earlier.erase(where);
  Journal journal = earlier;
  for (Change& change : plan.changes) change.is_drift = record_intent(journal, change, target);
  state.save(journal);
  if (is_journal_in_memory(target.paths)) refuse_what_outlasts_a_reboot(plan.changes);
  plan.diagnostics.merge(carry_out(plan.changes, target));
  for (const Change& change : plan.changes) {
    if (journal.contains(change.where)) record_result(journal, earlier, change, target);
  }
  state.save_or_warn(journal, plan.diagnostics);
  return plan;
}

}  // namespace

Plan apply(const TargetNode& target, const std::function<Plan()>& make_plan, WhenFull when_full) {
  Plan plan = apply_plan(target, make_plan, when_full);
  std::set<std::string> units;
  std::set<Location> written;
  for (const Change& change : plan.changes) {
    if (change.status == Change::Status::applied && target.is_unit(change.where.cgroup))
      units.insert(change.where.cgroup);
    written.insert(change.where);
  }
  if (units.empty()) return plan;
  // systemd has written all the files of those units again, and so wiped the values that koordlet had put only there.
  const auto plan_wiped = [&] {
    Plan wiped = make_plan();
    std::erase_if(wiped.changes, [&](const Change& change) {
      return !units.contains(change.where.cgroup) || written.contains(change.where);
    });
    return wiped;
  };
  for (Change& change : apply_plan(target, plan_wiped, when_full).changes) {
    change.is_drift = false;
    plan.changes.push_back(std::move(change));
  }
  return plan;
}

void record(const TargetNode& target, const std::vector<Change>& changes, Journal& journal) {
  for (const Change& change : changes) record_intent(journal, change, target);
  forget_what_has_gone(journal, target);
}

void record_last_handovers(const TargetNode& target) {
  if (is_daemon_running(target.paths)) return;
  Handovers handovers(target.paths);
  if (const std::vector<Change> changes = handovers.started({}, target); !changes.empty()) record(target, changes);
  handovers.forget_started();
}

EarlierValue earlier_values(const TargetNode& target) {
  return [&target, journal = std::optional<Journal>()](const Location& where, const std::string& now) mutable {
    if (!journal) journal = read_journal(target.paths);
    const auto entry = journal->find(where);
    return entry != journal->end() && entry->second.holds_ours(target, where, now) ? entry->second.before : Content();
  };
}

void record(const TargetNode& target, const std::vector<Change>& changes) {
  StateLock state(target.paths);
  Journal journal = journal_since_boot(state, target);
  record(target, changes, journal);
  state.save(journal);
}

}  // namespace koord::hook
