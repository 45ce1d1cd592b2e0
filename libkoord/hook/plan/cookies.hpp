#pragma once

#include "hook/plan/plan.hpp"

namespace koord::hook {

/// Works out cookies for a whole node at once, from what its processes have now. Nothing is remembered between passes:
/// a group keeps the cookie that most of its processes have, unless a larger group has it too.
class CookiePlanner {
 public:
  explicit CookiePlanner(const TargetNode& target) : target_(target) {}

  void add(const std::string& cgroup, Subject subject, const DesiredValue<std::optional<std::string>>& wanted,
           Plan& plan);
  /// The commands that `hook exec` runs count as members of their groups.
  void finish(Plan& plan);
  /// Instead of finish(): how a new process would join `group`.
  CookieMove way_into(const std::string& group, Plan& plan);

 private:
  struct Member {
    std::string cgroup;
    Subject subject;
    DesiredValue<std::optional<std::string>> wanted;
    std::vector<std::pair<pid_t, host::Cookie>> processes;
  };

  void add_commands(Plan& plan);
  std::map<std::string, CookieMove> choose_cookies() const;

  const TargetNode& target_;
  std::vector<Member> members_;
};

/// The cgroup of a command under `hook exec`, whose name tells its owner and its group.
struct CommandCgroup {
  pid_t owner = 0;
  std::optional<std::string> group;

  std::string name() const;
  static std::optional<CommandCgroup> parse(std::string_view name);
};

}  // namespace koord::hook
