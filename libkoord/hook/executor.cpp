// The only code that writes to the node.

#include <fmt/core.h>

#include <algorithm>

#include "hook/plan.hpp"

namespace koord::hook {
namespace {

using Outcome = Change::Outcome;

/// Some kernels lock up under both.
enum class Scheduler { neither, group_identity, core_sched };

class Executor {
 public:
  explicit Executor(const Machine& machine) : machine_(machine) {}

  void make(Change& change) {
    const Scheduler scheduler = scheduler_of(change);
    const bool is_on = scheduler != Scheduler::neither && turns_on(change);
    if (is_on && stuck_ != Scheduler::neither && stuck_ != scheduler) {
      change.outcome = Outcome::refused;
      change.error = fmt::format("{} could not be turned off",
                                 stuck_ == Scheduler::core_sched ? "core scheduling" : "group identity");
    } else if (change.outcome == Outcome::planned) {
      const bool is_cookie = change.where.kind == Location::Kind::cookies;
      settle(change, is_cookie ? move_cookies(change.cookies) : machine_.write(change.where, change.to));
    }
    if (change.outcome == Outcome::refused && scheduler != Scheduler::neither && !is_on) stuck_ = scheduler;
  }

 private:
  struct Group {
    host::Cookie cookie = 0;
    std::vector<pid_t> holders;
  };

  Scheduler scheduler_of(const Change& change) const {
    const std::optional<host::Switch> which = switch_named(change.where.file);
    if (machine_.knob_at(change.where) == host::Knob::bvt || which == host::Switch::group_identity) {
      return Scheduler::group_identity;
    }
    return which || change.where.kind == Location::Kind::cookies ? Scheduler::core_sched : Scheduler::neither;
  }

  bool turns_on(const Change& change) const {
    if (change.where.kind == Location::Kind::cookies) return change.cookies.group.has_value();
    const std::optional<host::Switch> which = switch_named(change.where.file);
    return !machine_.same(change.where, change.to, std::string(which ? host::switch_text(*which, false) : "0"));
  }

  void settle(Change& change, const Expected<void>& result) const {
    const bool has_gone = !result && (result.error().number == ESRCH || !machine_.exists(change.where));
    change.outcome = result ? Outcome::applied : has_gone ? Outcome::gone : Outcome::refused;
    if (change.outcome != Outcome::refused) return;
    change.error =
        change.where.kind == Location::Kind::cookies ? result.error().text() : errno_text(result.error().number);
  }

  Expected<void> move_cookies(CookieMove& move) {
    if (!move.group) return host::clear_cookies(move.targets);
    Group& group = groups_.try_emplace(*move.group, Group{move.cookie, move.holders}).first->second;
    Expected<void> result = join(group, move.targets);
    // With no living member, the group starts again.
    for (auto pid = move.targets.begin(); pid != move.targets.end() && !result && result.error().number == ESRCH;
         ++pid) {
      result = host::create_cookie(*pid).and_then([&](host::Cookie cookie) {
        group = {cookie, {*pid}};
        return join(group, move.targets);
      });
    }
    move.cookie = group.cookie;
    if (result) group.holders.insert(group.holders.end(), move.targets.begin(), move.targets.end());
    return result;
  }

  static Expected<void> join(const Group& group, const std::vector<pid_t>& targets) {
    for (const pid_t holder : group.holders) {
      Expected<void> result = host::share_cookie(holder, group.cookie, targets);
      if (result || result.error().number != ESRCH) return result;
    }
    return system_error("the group's processes", ESRCH);
  }

  const Machine& machine_;
  std::map<std::string, Group> groups_;
  Scheduler stuck_ = Scheduler::neither;  // the one that could not be turned off
};

}  // namespace

std::size_t Plan::count(Outcome outcome) const {
  return std::count_if(changes.begin(), changes.end(), [&](const Change& change) { return change.outcome == outcome; });
}

void carry_out(std::vector<Change>& changes, const Machine& machine) {
  // A path sorts before the paths below it. If one of these writes fails, so does the final one, which is reported.
  std::map<Location, Content> widened;
  for (const Change& change : changes) {
    if (change.via && change.outcome == Outcome::planned) widened[change.where] = change.via;
  }
  for (const auto& [where, cpus] : widened) static_cast<void>(machine.write(where, cpus));

  Executor executor(machine);
  for (Change& change : changes) executor.make(change);
}

std::string cookie_text(host::Cookie cookie) { return cookie == 0 ? "none" : fmt::format("{:#x}", cookie); }

}  // namespace koord::hook
