#pragma once

#include <string>
#include <vector>

#include "hook/machine.hpp"
#include "hook/wishes.hpp"
#include "host/core_sched.hpp"

namespace koord::hook {

/// Which processes of a cgroup get which cookie.
struct CookieMove {
  std::vector<pid_t> targets;
  std::optional<std::string> group;  // nothing: they lose theirs
  host::Cookie cookie = 0;           // the group's, if it has one yet
  std::vector<pid_t> holders;        // some processes that have it
};

struct Change {
  enum class Outcome { planned, applied, gone, refused };

  Location where;
  Content from;
  Content to;
  std::string gate;
  std::string reason;
  std::string subject;  // "pod shop/web, container app"
  /// A cpuset that holds both `from` and `to`, for while the cgroups above and below it move too.
  Content via;
  CookieMove cookies;
  Outcome outcome = Outcome::planned;
  std::string error;
  /// Someone else has overwritten what we wrote here. Only `apply` can tell.
  bool is_drift = false;
};

/// What only a runtime can give a container, when it creates it.
struct PlannedVariable {
  std::string subject;
  Wish<Variable> wish;
};

struct Plan {
  /// In the order in which to write them.
  std::vector<Change> changes;
  std::vector<PlannedVariable> environment;
  Notes notes;
  std::size_t files_read = 0;

  std::size_t count(Change::Outcome outcome) const;
};

/// Sorts so that the kernel accepts every state on the way: what loosens goes top-down, then what tightens bottom-up.
void put_in_order(std::vector<Change>& changes, const Machine& machine);

/// Makes the changes, and notes each one's outcome. One that is refused does not stop the rest, and one that is marked
/// as refused beforehand is not tried.
void carry_out(std::vector<Change>& changes, const Machine& machine);

std::string cookie_text(host::Cookie cookie);

}  // namespace koord::hook
