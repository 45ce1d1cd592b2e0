#pragma once

#include "hook/report/effect.hpp"
#include "hook/report/observed_node.hpp"

/// `hook explain`
namespace koord::hook {

/// One value of a cgroup, from the pod's spec to the kernel. The Contents are in the kernel's spelling.
struct ExplainedValue {
  struct Setting {
    Content value;
    std::string hook;
    std::string reason;  // empty if the inputs do not tell
  };

  Location where;
  /// As in the spec or an annotation: "batch-cpu limit 1000". Empty if the pod says nothing of it.
  std::string asked;
  /// What was there before a hook changed it. If none has, that is what is there now.
  Content from_kubelet;
  /// What a hook has set, by the journal.
  std::optional<Setting> set;
  Content in_kernel;
  /// Someone else has changed it since a hook set it.
  bool has_drifted = false;
  /// What the next pass would set.
  std::optional<Setting> pending;
};

struct ExplainedCgroup {
  std::string type;  // "pod", "container" or "sandbox"
  std::string name;
  /// Empty for a container that is not running.
  std::string cgroup;
  std::vector<ExplainedValue> values;
  Effect effect;
};

struct Explanation {
  Pod pod;
  /// False if nothing but its name and cgroups is known.
  bool knows_spec = false;
  bool is_paused = false;
  std::optional<std::int64_t> pause_end;  // seconds since 1970
  /// The pod's own first.
  std::vector<ExplainedCgroup> cgroups;
  /// Only this pod's variables, mounts, devices and diagnostics, and those of the whole node.
  Plan plan;
};

/// `name` is "namespace/name". Throws a bad-input Error unless such a pod has a cgroup on the node.
Explanation explain_pod(const ObservedNode& node, const std::string& name);

void write_explanation_table(Output& out, const Explanation& explanation, const TargetNode& target, bool shows_paths);
void write_explanation_json(Output& out, const Explanation& explanation, const TargetNode& target);

}  // namespace koord::hook
