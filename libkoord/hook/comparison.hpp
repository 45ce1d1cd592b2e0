#pragma once

#include <functional>

#include "hook/plan.hpp"

namespace koord::hook {

/// Holds wishes against the machine, and adds what differs to a Plan.
class Comparison {
 public:
  /// Called only when there is something to say, which on most passes is never.
  using Subject = std::function<std::string()>;

  Comparison(const Machine& machine, Plan& plan) : machine_(machine), plan_(plan) {}

  /// False if there is no such cgroup.
  bool compare_cgroup(const std::string& cgroup, const Wishes& wishes, const Subject& subject);
  void compare_node(const Wishes& wishes);

 private:
  struct Target {
    const std::string& cgroup;
    const Subject& subject;
    bool exists = true;
  };

  /// Nothing, with a note if one is due, if the value cannot be had.
  Content read(host::Knob knob, std::string_view gate, Target& target);
  void compare_number(host::Knob knob, const std::optional<Wish<std::int64_t>>& wish, Target& target);
  void compare_cpus(const Wish<CpuSet>& wish, Target& target);
  bool already_holds(host::Knob knob, std::int64_t value, const std::string& text) const;
  /// False if the kernel would refuse the value whatever else we changed.
  bool make_way(host::Knob knob, const Wish<std::int64_t>& wish, const std::string& current, Target& target);
  void compare_file(Location where, Content wanted, std::string_view gate, const std::string& reason);
  void add(host::Knob knob, Content from, std::string to, std::string_view gate, std::string reason, Target& target);
  void note(Note::Kind kind, std::string_view gate, std::string message, const Target& target);

  const Machine& machine_;
  Plan& plan_;
};

}  // namespace koord::hook
