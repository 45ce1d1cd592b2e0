#pragma once

#include <functional>

#include "hook/plan/plan.hpp"

namespace koord::hook {

/// Holds a desired state against the node, and adds what differs to a Plan.
class Comparison {
 public:
  /// Called only when there is something to say, which on most passes is never.
  using DescribeSubject = std::function<Subject()>;

  Comparison(const TargetNode& target, Plan& plan) : target_(target), plan_(plan) {}

  /// False if there is no such cgroup.
  bool compare_cgroup(const std::string& path, const Desired& desired, const DescribeSubject& subject);
  void compare_node(const Desired& desired);

 private:
  struct Cgroup {
    const std::string& path;
    const DescribeSubject& subject;
    bool exists = true;
  };

  /// Nothing, with a diagnostic if one is due, if the value cannot be had.
  Content read(host::CgroupFile file, std::string_view hook, Cgroup& cgroup);
  void compare_number(host::CgroupFile file, const std::optional<DesiredValue<std::int64_t>>& wanted, Cgroup& cgroup);
  void compare_cpus(const DesiredValue<CpuSet>& wanted, Cgroup& cgroup);
  bool already_holds(host::CgroupFile file, std::int64_t value, const std::string& text) const;
  /// False if the kernel would refuse the value whatever else we changed.
  bool make_way(host::CgroupFile file, const DesiredValue<std::int64_t>& wanted, const std::string& current,
                Cgroup& cgroup);
  void compare_file(Location where, Content wanted, std::string_view hook, const std::string& reason);
  void add(host::CgroupFile file, Content from, std::string to, std::string_view hook, std::string reason,
           Cgroup& cgroup);
  void report(Diagnostic::Kind kind, std::string_view hook, std::string message, const Cgroup& cgroup);

  const TargetNode& target_;
  Plan& plan_;
};

}  // namespace koord::hook
