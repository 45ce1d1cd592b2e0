// The only code that writes to the node.

#include "hook/apply/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/output.hpp"
#include "hook/apply/cgroup_writer.hpp"
#include "hook/plan/oom_scores.hpp"

namespace koord::hook {
namespace {

namespace fs = std::filesystem;

Expected<void> result_of(const std::error_code& error, const fs::path& path) {
  if (error) return system_error(path, error.value());
  return {};
}

Expected<void> replace_file(const fs::path& path, const Content& content) {
  std::error_code error;
  if (!content) {
    fs::remove(path, error);
    return result_of(error, path);
  }
  fs::create_directories(path.parent_path(), error);
  if (error) return result_of(error, path);
  try {
    Output out = Output::to_file(path, 0644);
    out.write(*content);
    out.finish();
    return {};
  } catch (const Error&) {
    return system_error(path, errno);
  }
}

/// Leaves an empty directory with that mode, or none. A symbolic link in its place is removed, and not followed.
Expected<void> replace_directory(const fs::path& path, const Content& mode) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error && mode) fs::create_directories(path, error);
  if (!error && mode) fs::permissions(path, static_cast<fs::perms>(std::stoi(*mode, nullptr, 8)), error);
  return result_of(error, path);
}

/// Not for cookies.
Expected<void> write_to(const TargetNode& target, CgroupWriter& cgroups, const Location& where,
                        const Content& content) {
  if (const auto file = target.cgroup_file_at(where)) return cgroups.write(*file, where.cgroup, content.value());
  if (const auto which = switch_at(where)) return target.switch_files.write(*which, content.value());
  if (where.kind == Location::Kind::oom_scores) return write_oom_scores(target, where.cgroup, content.value());
  if (where.kind == Location::Kind::directory) return replace_directory(target.local_path(where), content);
  return replace_file(target.local_path(where), content);
}

/// Some kernels lock up under both.
enum class Scheduler { neither, group_identity, core_sched };

class Executor {
 public:
  Executor(const TargetNode& target, CgroupWriter& cgroups) : target_(target), cgroups_(cgroups) {}

  void make(Change& change) {
    const Scheduler scheduler = scheduler_of(change);
    const bool is_on = scheduler != Scheduler::neither && turns_on(change);
    if (is_on && stuck_ != Scheduler::neither && stuck_ != scheduler) {
      change.status = Change::Status::refused;
      change.error = fmt::format("{} could not be turned off",
                                 stuck_ == Scheduler::core_sched ? "core scheduling" : "group identity");
    } else if (change.status == Change::Status::planned) {
      const bool is_cookie = change.where.kind == Location::Kind::cookies;
      settle(change, is_cookie ? move_cookies(change.cookies) : write_to(target_, cgroups_, change.where, change.to));
    }
    if (change.status == Change::Status::refused && scheduler != Scheduler::neither && !is_on) stuck_ = scheduler;
  }

 private:
  struct Group {
    host::Cookie cookie = 0;
    std::vector<pid_t> holders;
  };

  Scheduler scheduler_of(const Change& change) const {
    const std::optional<host::Switch> which = switch_at(change.where);
    if (target_.cgroup_file_at(change.where) == host::CgroupFile::bvt || which == host::Switch::group_identity) {
      return Scheduler::group_identity;
    }
    return which || change.where.kind == Location::Kind::cookies ? Scheduler::core_sched : Scheduler::neither;
  }

  bool turns_on(const Change& change) const {
    if (change.where.kind == Location::Kind::cookies) return change.cookies.group.has_value();
    const std::optional<host::Switch> which = switch_at(change.where);
    return !target_.same(change.where, change.to, std::string(which ? host::switch_text(*which, false) : "0"));
  }

  bool is_going(const Location& where, int error) const {
    if (error == ESRCH || !target_.exists(where)) return true;
    const bool is_busy_cpuset = error == EBUSY && target_.cgroup_file_at(where) == host::CgroupFile::cpus;
    if (!is_busy_cpuset || !target_.is_unit(where.cgroup)) return false;
    // crun's inner cgroup holds its CPUs for a moment after it has gone. If it is still there, then either its own
    // write was refused, which is reported, or the runtime has made or changed it since the plan.
    return std::ranges::all_of(target_.tree.children(host::Controller::cpuset, where.cgroup),
                               [](const std::string& name) { return name == host::cruns_inner_cgroup; });
  }

  void settle(Change& change, const Expected<void>& result) const {
    // A directory that is not there could not be made, which is no sign that its pod has gone.
    const bool can_go = change.where.kind != Location::Kind::directory;
    if (result) {
      change.status = Change::Status::applied;
    } else if (can_go && is_going(change.where, result.error().number)) {
      change.status = Change::Status::gone;
    } else {
      change.status = Change::Status::refused;
      const bool is_cookie = change.where.kind == Location::Kind::cookies;
      change.error = is_cookie ? result.error().text() : errno_text(result.error().number);
    }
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

  const TargetNode& target_;
  CgroupWriter& cgroups_;
  std::map<std::string, Group> groups_;
  Scheduler stuck_ = Scheduler::neither;  // the one that could not be turned off
};

}  // namespace

Diagnostics carry_out(std::vector<Change>& changes, const TargetNode& target) {
  CgroupWriter cgroups(target);
  // A path sorts before the paths below it. If one of these writes fails, so does the final one, which is reported.
  std::map<Location, Content> widened;
  for (const Change& change : changes) {
    if (change.intermediate && change.status == Change::Status::planned) widened[change.where] = change.intermediate;
  }
  for (const auto& [where, cpus] : widened) static_cast<void>(write_to(target, cgroups, where, cpus));

  Executor executor(target, cgroups);
  for (Change& change : changes) executor.make(change);
  return cgroups.diagnostics();
}

}  // namespace koord::hook
