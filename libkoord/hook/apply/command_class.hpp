#pragma once

#include "hook/gates/hooks.hpp"
#include "hook/plan/cookies.hpp"
#include "host/own_cgroup.hpp"

namespace koord::hook {

struct CommandRequest {
  QosClass qos = QosClass::be;
  CpuSet cpus;
  /// Its core-scheduling group. The empty name is that of pods without the label.
  std::optional<std::string> group;

  /// From the words of the command line. Throws a bad-input Error.
  static CommandRequest parse(const std::string& qos, const std::string& cpus, std::optional<std::string> group);
};

/// A cgroup with a class's values, for one host command. It sits at the top, so its weight counts against all pods.
/// Whatever is asked for and cannot be had throws an Error.
class CommandClass {
 public:
  /// With a Node or pods among the `inputs`, an LS command gets the shared pools, and a SYSTEM one the system's CPUs.
  CommandClass(const TargetNode& target, const Inputs& inputs, const CommandRequest& request);

  /// Moves the process into the cgroup, and gives it its group's cookie.
  void admit(pid_t pid) const;

 private:
  void set(host::CgroupFile cgroup_file, const std::string& text) const;
  void set_priority(QosClass qos) const;

  const TargetNode& target_;
  const Inputs& inputs_;
  NodeState node_;
  CpuQos cpu_qos_;
  std::optional<std::string> group_;
  std::optional<host::OwnCgroup> cgroup_;
};

}  // namespace koord::hook
