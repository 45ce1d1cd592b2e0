#pragma once

#include <functional>

#include "hook/gates/hooks.hpp"
#include "hook/plan/plan.hpp"

namespace koord::hook {

/// Holds a desired state against the node, and adds what differs to a Plan.
class Comparison {
 public:
  /// Called only when there is something to say, which on most passes is never.
  using DescribeSubject = std::function<Subject()>;

  /// Gives the CPUs that no shared cpuset may gain. It is called only when one would gain any.
  using DoubtfulCpus = std::function<const CpuSet&()>;

  Comparison(const TargetNode& target, const NodeState& node, DoubtfulCpus doubtful_cpus, EarlierValue earlier_value,
             Plan& plan)
      : target_(target),
        node_(node),
        doubtful_cpus_(std::move(doubtful_cpus)),
        earlier_value_(std::move(earlier_value)),
        plan_(plan) {}

  /// False if there is no such cgroup.
  bool compare_cgroup(const std::string& path, const Desired& desired, const DescribeSubject& subject);
  void compare_node(const Desired& desired);

 private:
  struct Cgroup {
    const std::string& path;
    const DescribeSubject& subject;
    bool memory_includes_swap = false;
    bool exists = true;
  };

  /// Nothing, with a diagnostic if one is due, if the value cannot be had. `is_promised` is false where a cgroup
  /// without the file breaks no promise.
  Content read(host::CgroupFile file, std::string_view hook, bool is_promised, Cgroup& cgroup);
  void compare_shares(const Desired& desired, Cgroup& cgroup);
  void compare_quota(const Desired& desired, Cgroup& cgroup);
  /// For a value that is both what the hooks want and what the kubelet has granted.
  void give_back_to_kubelet(host::CgroupFile file, const std::string& current, const Cgroup& cgroup);
  std::int64_t period_of(const std::string& quota_text, const Cgroup& cgroup);
  void change_number(host::CgroupFile file, const DesiredValue<std::int64_t>& wanted, const std::string& current,
                     Cgroup& cgroup);
  void compare_number(host::CgroupFile file, const std::optional<DesiredValue<std::int64_t>>& wanted, Cgroup& cgroup);
  void compare_cpus(const DesiredValue<CpuSet>& wanted, bool is_shared, Cgroup& cgroup);
  void compare_swap(const DesiredValue<std::int64_t>& memory, Cgroup& cgroup);
  void leave_cpus(const DesiredValue<CpuSet>& to_leave, Cgroup& cgroup);
  bool already_holds(host::CgroupFile file, std::int64_t value, const std::string& text) const;
  /// False if the kernel would refuse the value whatever else we changed.
  bool make_way(host::CgroupFile file, const DesiredValue<std::int64_t>& wanted, Cgroup& cgroup);
  void compare_file(Location where, Content wanted, std::string_view hook, const std::string& reason);
  void add(host::CgroupFile file, Content from, std::string to, std::string_view hook, std::string reason,
           Cgroup& cgroup);
  void report(Diagnostic::Kind kind, std::string_view hook, std::string message, const Cgroup& cgroup);

  const TargetNode& target_;
  const NodeState& node_;
  const DoubtfulCpus doubtful_cpus_;
  const EarlierValue earlier_value_;
  Plan& plan_;
};

}  // namespace koord::hook
