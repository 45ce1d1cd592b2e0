#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hook/gates/desired.hpp"
#include "hook/model/subject.hpp"
#include "hook/plan/target_node.hpp"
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
  enum class Status {
    planned,
    applied,
    gone,  // its cgroup or its processes went away meanwhile
    refused,
  };

  Location where;
  Content from;
  Content to;
  std::string hook;
  std::string reason;
  Subject subject;
  /// A cpuset that holds both `from` and `to`, for while the cgroups above and below it move too.
  Content intermediate;
  CookieMove cookies;
  Status status = Status::planned;
  std::string error;
  /// Someone else has overwritten what we wrote here. Only `apply` can tell.
  bool is_drift = false;
  /// What the kubelet wants there now, if the journal could mistake that. After a resize, `from` can be both the
  /// kubelet's new value and our old one; during one, the kubelet may write between our read and our write.
  Content kubelets_value;
  /// We keep this value from the runtime, so each update puts the kubelet's back. That is no drift.
  bool is_reset_by_updates = false;
};

/// What only a runtime can give a container, when it creates it.
struct PlannedVariable {
  Subject subject;
  DesiredValue<Variable> variable;
};

struct PlannedMount {
  Subject subject;
  DesiredValue<Mount> mount;
};

struct PlannedDevice {
  Subject subject;
  DesiredValue<Device> device;
};

/// What was at a place before we wrote what it holds now. Nothing if that is not ours.
using EarlierValue = std::function<Content(const Location& where, const std::string& now)>;

struct Plan {
  /// In the order in which to write them.
  std::vector<Change> changes;
  /// Where a resize has made our value the kubelet's own, so that there is nothing left to undo.
  std::vector<Location> no_longer_ours;
  std::vector<PlannedVariable> environment;
  std::vector<PlannedMount> mounts;
  std::vector<PlannedDevice> devices;
  Diagnostics diagnostics;
  std::size_t files_read = 0;

  std::size_t count(Change::Status status) const;
  /// Whether something that was asked for cannot be had, or a write was refused.
  bool has_failed() const { return has_bad_verdict(diagnostics) || count(Change::Status::refused) > 0; }
};

/// Sorts so that the kernel accepts every state on the way: what loosens goes top-down, then what tightens bottom-up.
void put_in_order(std::vector<Change>& changes, const TargetNode& target);

/// "0x1f", or "none".
std::string cookie_text(host::Cookie cookie);

}  // namespace koord::hook
