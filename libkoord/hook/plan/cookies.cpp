#include "hook/plan/cookies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace koord::hook {
namespace {

constexpr std::string_view command_prefix = "koordctl-exec-";
/// Enough that some will still be running when the plan is carried out.
constexpr std::size_t most_holders = 64;

}  // namespace

void CookiePlanner::add(const std::string& cgroup, Subject subject,
                        const DesiredValue<std::optional<std::string>>& wanted, Plan& plan) {
  Member& member = members_.emplace_back(Member{cgroup, std::move(subject), wanted});
  if (target_.is_assumed) return;
  const std::vector<pid_t> pids = target_.tree.processes(cgroup);
  ++plan.files_read;
  // To prctl, pid 0 is the caller.
  const bool is_hidden = std::ranges::count(pids, 0) > 0;
  if (is_hidden || (pids.empty() && wanted.value && target_.tree.version() == host::CgroupVersion::v1)) {
    plan.diagnostics.insert({Diagnostic::Kind::problem, "", std::string(wanted.hook),
                             "a container's processes cannot be seen; cookies need the host's PID namespace"});
    return;
  }
  for (const pid_t pid : pids) {
    const Expected<host::Cookie> cookie = host::cookie_of(pid);
    if (cookie || target_.kernel.cookies == host::CookieSupport::switched_off) {
      member.processes.emplace_back(pid, cookie.value_or(0));
    } else if (cookie.error().number != ESRCH) {
      plan.diagnostics.insert({Diagnostic::Kind::problem, member.subject.text, std::string(wanted.hook),
                               "cannot read a cookie: " + errno_text(cookie.error().number)});
    }
  }
}

void CookiePlanner::add_commands(Plan& plan) {
  for (const std::string& name : target_.tree.children(host::Controller::cpu, "")) {
    const std::optional<CommandCgroup> command = CommandCgroup::parse(name);
    const auto shares_group = [&](const Member& member) { return member.wanted.value == command->group; };
    if (!command || !command->group || std::ranges::none_of(members_, shares_group)) continue;
    add(name, {fmt::format("command {}", command->owner)}, {command->group, "CoreSched", "--core-sched-group"}, plan);
  }
}

std::map<std::string, CookieMove> CookiePlanner::choose_cookies() const {
  std::map<std::pair<std::string, host::Cookie>, std::vector<pid_t>> holders;
  for (const Member& member : members_) {
    for (const auto& [pid, cookie] : member.processes) {
      if (member.wanted.value && cookie != 0) holders[{*member.wanted.value, cookie}].push_back(pid);
    }
  }
  std::multimap<std::size_t, CookieMove, std::greater<>> claims;
  for (auto& [claim, pids] : holders) {
    const std::size_t count = pids.size();
    pids.resize(std::min(count, most_holders));
    claims.emplace(count, CookieMove{.group = claim.first, .cookie = claim.second, .holders = std::move(pids)});
  }
  std::map<std::string, CookieMove> chosen;
  std::set<host::Cookie> taken;
  for (const auto& [count, claim] : claims) {
    if (!chosen.contains(*claim.group) && taken.insert(claim.cookie).second) chosen[*claim.group] = claim;
  }
  return chosen;
}

void CookiePlanner::finish(Plan& plan) {
  if (members_.empty()) return;
  add_commands(plan);
  const std::map<std::string, CookieMove> chosen = choose_cookies();
  for (const Member& member : members_) {
    const std::optional<std::string>& group = member.wanted.value;
    CookieMove move = group && chosen.contains(*group) ? chosen.at(*group) : CookieMove{.group = group};
    Content from;
    for (const auto& [pid, cookie] : member.processes) {
      if (cookie == move.cookie && (cookie != 0 || !group)) continue;
      move.targets.push_back(pid);
      from = cookie_text(cookie);
    }
    if (move.targets.empty() && !(target_.is_assumed && group)) continue;
    const Location where{Location::Kind::cookies, member.cgroup, "cgroup.procs"};
    plan.changes.push_back({.where = where,
                            .from = from,
                            .to = group ? fmt::format("the cookie of group \"{}\"", *group) : cookie_text(0),
                            .hook = std::string(member.wanted.hook),
                            .reason = member.wanted.reason,
                            .subject = member.subject,
                            .cookies = std::move(move)});
  }
}

CookieMove CookiePlanner::way_into(const std::string& group, Plan& plan) {
  members_.push_back({.wanted = {group}});
  add_commands(plan);
  CookieMove move = choose_cookies()[group];
  move.group = group;
  return move;
}

std::string CommandCgroup::name() const {
  return fmt::format("{}{}{}{}", command_prefix, owner, group ? "-" : "", group.value_or(""));
}

std::optional<CommandCgroup> CommandCgroup::parse(std::string_view name) {
  if (!name.starts_with(command_prefix)) return std::nullopt;
  name.remove_prefix(command_prefix.size());
  const std::size_t dash = name.find('-');
  const std::optional<std::int64_t> owner = parse_integer(name.substr(0, dash));
  if (!owner || *owner <= 0 || *owner > INT32_MAX) return std::nullopt;
  CommandCgroup command{.owner = static_cast<pid_t>(*owner)};
  if (dash != std::string_view::npos) command.group = name.substr(dash + 1);
  return command;
}

}  // namespace koord::hook
