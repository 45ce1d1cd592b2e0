#pragma once

#include "hook/cookies.hpp"
#include "hook/gate.hpp"
#include "host/own_cgroup.hpp"

namespace koord::hook {

struct CommandRequest {
  Qos qos = Qos::be;
  CpuSet cpus;
  std::optional<std::string> group;
};

/// A cgroup with a class's values, for one host command. It sits at the top, so its weight counts against all pods.
/// Whatever is asked for and cannot be had throws an Error.
class CommandClass {
 public:
  /// With a Node or pods among the `inputs`, an LS command gets the shared pools, and a SYSTEM one the system's CPUs.
  CommandClass(const Machine& machine, const Inputs& inputs, const CommandRequest& request);

  void admit(pid_t pid) const;

 private:
  void set(host::Knob knob, const std::string& text) const;
  void set_priority(Qos qos) const;

  const Machine& machine_;
  const Inputs& inputs_;
  NodeState node_;
  CpuQos cpu_qos_;
  std::optional<std::string> group_;
  std::optional<host::OwnCgroup> cgroup_;
};

}  // namespace koord::hook
