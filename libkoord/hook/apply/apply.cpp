#include "hook/apply/apply.hpp"

#include "hook/apply/executor.hpp"
#include "hook/apply/state.hpp"

namespace koord::hook {
namespace {

bool is_cookies(const Location& where) { return where.kind == Location::Kind::cookies; }

Content value_left_by(const Change& change) {
  if (!is_cookies(change.where)) return change.to;
  return change.cookies.cookie == 0 && change.cookies.group ? Content() : cookie_text(change.cookies.cookie);
}

/// Whenever we are killed from now on, the value is either `before` or among `ours`. True if someone else has
/// overwritten ours.
bool record_intent(Journal& journal, const Change& change, const TargetNode& target) {
  const auto [position, is_new] = journal.try_emplace(change.where);
  JournalEntry& entry = position->second;
  const bool was_ours = !is_new && entry.holds_ours(target, change.where, change.from);
  entry = {was_ours ? entry.before : change.from, {value_left_by(change)}, change.subject, change.hook};
  if (was_ours) entry.ours.push_back(change.from);
  if (change.intermediate) entry.ours.push_back(change.intermediate);
  return !is_new && !was_ours;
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

}  // namespace

Plan apply(const TargetNode& target, const std::function<Plan()>& make_plan, WhenFull when_full) {
  if (Plan plan = make_plan(); plan.count(Change::Status::planned) == 0) return plan;
  StateLock state(target.paths, when_full);
  Journal earlier = state.journal();
  forget_what_has_gone(earlier, target);
  Plan plan = make_plan();
  Journal journal = earlier;
  for (Change& change : plan.changes) change.is_drift = record_intent(journal, change, target);
  state.save(journal);
  if (is_journal_in_memory(target.paths)) refuse_what_outlasts_a_reboot(plan.changes);
  carry_out(plan.changes, target);
  for (const Change& change : plan.changes) {
    if (journal.contains(change.where)) record_result(journal, earlier, change, target);
  }
  state.save_or_warn(journal, plan.diagnostics);
  return plan;
}

void record(const TargetNode& target, const std::vector<Change>& changes) {
  StateLock state(target.paths);
  Journal journal = state.journal();
  for (const Change& change : changes) record_intent(journal, change, target);
  forget_what_has_gone(journal, target);
  state.save(journal);
}

}  // namespace koord::hook
