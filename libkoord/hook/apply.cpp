#include "hook/apply.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "hook/state.hpp"

namespace koord::hook {
namespace {

using Outcome = Change::Outcome;

bool is_cookies(const Location& where) { return where.kind == Location::Kind::cookies; }

bool is_ours(const Machine& machine, const Location& where, const JournalEntry& entry, const Content& content) {
  return std::any_of(entry.ours.begin(), entry.ours.end(), [&](const Content& ours) {
    return (is_cookies(where) && !ours) || machine.same(where, ours, content);
  });
}

void forget_what_has_gone(Journal& journal, const Machine& machine) {
  std::erase_if(journal, [&](const auto& item) { return !machine.exists(item.first); });
}

Content value_left_by(const Change& change) {
  if (!is_cookies(change.where)) return change.to;
  return change.cookies.cookie == 0 && change.cookies.group ? Content() : cookie_text(change.cookies.cookie);
}

/// Whenever we are killed from now on, the value is either `before` or among `ours`. True if someone else has
/// overwritten ours.
bool record_intent(Journal& journal, const Change& change, const Machine& machine) {
  const auto [position, is_new] = journal.try_emplace(change.where);
  JournalEntry& entry = position->second;
  const bool was_ours = !is_new && is_ours(machine, change.where, entry, change.from);
  entry = {was_ours ? entry.before : change.from, {value_left_by(change)}, change.subject, change.gate};
  if (was_ours) entry.ours.push_back(change.from);
  if (change.via) entry.ours.push_back(change.via);
  return !is_new && !was_ours;
}

void record_outcome(Journal& journal, const Journal& earlier, const Change& change, const Machine& machine) {
  JournalEntry& entry = journal.at(change.where);
  const bool may_be_partly_done = change.via || is_cookies(change.where);
  if (change.outcome == Outcome::applied) {
    entry.ours = {value_left_by(change)};
    const bool is_cleared = is_cookies(change.where) && !change.cookies.group;
    if (is_cleared || machine.same(change.where, entry.before, change.to)) journal.erase(change.where);
  } else if (!may_be_partly_done && earlier.contains(change.where)) {
    entry = earlier.at(change.where);
  } else if (!may_be_partly_done) {
    journal.erase(change.where);
  }
}

/// The node has changed by now, and what is on disk is still enough to take that back.
void save_or_note(StateLock& state, const Journal& journal, Plan& plan) {
  try {
    state.save(journal);
  } catch (const Error& error) {
    plan.notes.insert({Note::Kind::warning, "", "", error.what()});
  }
}

void plan_cookie_undo(Change change, const JournalEntry& entry, const Machine& machine, Plan& plan) {
  if (!machine.tree.is_kernel()) return;
  for (const pid_t pid : machine.tree.processes(change.where.cgroup)) {
    if (pid == 0) throw Error::could_not_run("a container's processes cannot be seen", "use the host's PID namespace");
    const host::Cookie cookie = host::cookie_of(pid).value_or(0);
    if (cookie == 0 || !is_ours(machine, change.where, entry, cookie_text(cookie))) continue;
    change.cookies.targets.push_back(pid);
    change.from = cookie_text(cookie);
  }
  change.to = cookie_text(0);
  if (change.to != entry.before) change.reason = "the earlier cookie cannot be made again";
  if (change.from) plan.changes.push_back(std::move(change));
}

/// False if the entry must be kept for another try.
bool plan_undo(const Location& where, const JournalEntry& entry, const Machine& machine, Plan& plan) {
  Change change{where, {}, entry.before, entry.gate, "the value before it was changed", entry.subject};
  if (is_cookies(where)) return plan_cookie_undo(std::move(change), entry, machine, plan), true;
  const Expected<Content> current = machine.read(where);
  if (!current) {
    plan.notes.insert({Note::Kind::problem, entry.subject, entry.gate, "cannot read " + current.error().text()});
    return false;
  }
  if (machine.same(where, *current, entry.before)) return true;
  if (!is_ours(machine, where, entry, *current)) {
    plan.notes.insert({Note::Kind::skipped, entry.subject, entry.gate,
                       fmt::format("{} has been changed by someone else since", machine.path(where))});
    return true;
  }
  change.from = *current;
  // The period shares cpu.max with the quota, and is not ours to put back.
  const auto period = machine.knob_at(where) == host::Knob::quota ? host::parse_period(**current) : std::nullopt;
  if (period && period != host::parse_period(*entry.before)) {
    change.to = fmt::format("{} {}", entry.before->substr(0, entry.before->find_first_of(" \n")), *period);
  }
  if (machine.knob_at(where) == host::Knob::cpus && trim(*entry.before).empty() && machine.tree.is_kernel() &&
      !machine.tree.processes(where.cgroup).empty()) {
    // v2 narrows this to the parent's CPUs, as it does the empty set.
    change.to = host::ids_of(machine.cpu_facts(plan.notes).cpus).text();
    change.reason = "all CPUs, as the kernel lets no cpuset with processes be emptied";
    if (machine.same(where, change.from, change.to)) return true;
  }
  plan.changes.push_back(std::move(change));
  return true;
}

}  // namespace

Plan apply(const Machine& machine, const std::function<Plan()>& make_plan) {
  if (Plan plan = make_plan(); plan.count(Outcome::planned) == 0) return plan;
  StateLock state(machine.paths.state_directory());
  Journal earlier = state.journal();
  forget_what_has_gone(earlier, machine);
  Plan plan = make_plan();
  Journal journal = earlier;
  for (Change& change : plan.changes) change.is_drift = record_intent(journal, change, machine);
  state.save(journal);
  carry_out(plan.changes, machine);
  for (const Change& change : plan.changes) {
    if (journal.contains(change.where)) record_outcome(journal, earlier, change, machine);
  }
  save_or_note(state, journal, plan);
  return plan;
}

void record(const Machine& machine, const std::vector<Change>& changes) {
  StateLock state(machine.paths.state_directory());
  Journal journal = state.journal();
  for (const Change& change : changes) record_intent(journal, change, machine);
  forget_what_has_gone(journal, machine);
  state.save(journal);
}

Plan undo(const Machine& machine, const std::string& pod, bool is_dry_run) {
  const std::string directory = machine.paths.state_directory();
  Journal journal = read_journal(directory);
  if (journal.empty()) return {};
  // Otherwise every cgroup would seem to have gone.
  machine.require_kubepods();
  std::optional<StateLock> state;
  if (!is_dry_run) journal = state.emplace(directory).journal();
  forget_what_has_gone(journal, machine);

  Plan plan;
  Journal kept;
  for (const auto& [where, entry] : journal) {
    const bool is_chosen = pod.empty() || (entry.subject + ",").starts_with(fmt::format("pod {},", pod));
    if (!is_chosen || !plan_undo(where, entry, machine, plan)) kept[where] = entry;
  }
  put_in_order(plan.changes, machine);
  if (is_dry_run) return plan;

  // Only in this rare case does undoing need room on the disk first.
  for (const Change& change : plan.changes) {
    if (change.via) journal.at(change.where).ours.push_back(change.via);
  }
  const auto has_via = [](const Change& change) { return change.via.has_value(); };
  if (std::any_of(plan.changes.begin(), plan.changes.end(), has_via)) state->save(journal);
  carry_out(plan.changes, machine);
  for (const Change& change : plan.changes) {
    if (change.outcome == Outcome::refused) kept[change.where] = journal.at(change.where);
  }
  save_or_note(*state, kept, plan);
  return plan;
}

}  // namespace koord::hook
