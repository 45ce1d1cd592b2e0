#pragma once

#include <memory>
#include <mutex>

#include "hook/daemon/counters.hpp"
#include "hook/daemon/handover.hpp"

namespace koord::hook {

struct AgentSettings {
  Settings gates;
  HostPaths paths;
  bool is_dry_run = false;
  /// Whether a gate's problem fails the runtime's call.
  bool fails_calls = false;
  std::set<Stage> disabled_stages;
};

/// A sandbox and its containers, as a runtime reports them when a plugin connects.
struct RunningPod {
  Sandbox sandbox;
  std::vector<RuntimeContainer> containers;
  std::vector<std::vector<std::string>> environments;  // "NAME=value", for each container
  std::int64_t quota = 0;                              // the sum of the limits in the pod's spec
};

struct ContainerUpdate {
  std::string id;
  Wishes wishes;
};

/// What the daemon knows of the node, and its answers to a runtime, whichever protocol that speaks. Safe in threads.
/// The answers hold only what is to change. Under `fails_calls`, a problem with the pod throws an Error.
class Agent {
 public:
  Agent(AgentSettings settings, Counters& counters);

  const AgentSettings& settings() const { return settings_; }
  bool answers_at(Stage stage) const;

  /// Until the first call, nothing that runs already is touched: defaults would undo the real NodeSLO's work.
  void set_inputs(Inputs inputs);
  /// The same holds from expect_runtime() until synchronize() or lose_runtime(), as the pools need all pods.
  void expect_runtime();
  void lose_runtime();
  std::vector<ContainerUpdate> synchronize(std::vector<RunningPod> pods);

  /// Writes to the pod's cgroup.
  void start_sandbox(Sandbox sandbox);
  void stop_sandbox(const std::string& uid, const std::string& sandbox_id);
  Wishes create_container(Sandbox sandbox, const RuntimeContainer& container);
  /// `container` has the values from before the update, if the runtime tells them.
  Wishes update_container(Sandbox sandbox, const RuntimeContainer& container, const Resources& requested);
  void remove_container(const std::string& uid, const std::string& id);

  /// All that one pass needs, so that it holds up no call.
  struct Snapshot {
    std::shared_ptr<const Machine> machine;
    NodeState node;
    std::vector<Pod> pods;
    Notes notes;
    std::vector<Change> handed_over;
  };
  /// Looks at the machine and the paused pods again. Throws if they cannot be read.
  void look_again();
  std::shared_ptr<const Machine> machine();
  /// Nothing while the inputs or the runtime's pods are awaited.
  std::optional<Snapshot> snapshot();

 private:
  // These need the lock.
  void describe();
  Pod learn(Sandbox sandbox);
  void report_problems(const Notes& notes, bool may_fail);
  Wishes decide(Stage stage, const Pod& pod, const Container& container, bool may_fail);
  Wishes hand_over(Wishes wishes, const Pod& pod, const std::string& container, const Resources& before);
  std::size_t report_missing_variables(const Pod& pod, const Container& container,
                                       const std::vector<std::string>& environment) const;
  std::vector<Change> take_handovers(const std::vector<Pod>& pods);

  const AgentSettings settings_;
  Counters& counters_;
  std::mutex mutex_;  // guards what follows
  std::shared_ptr<const Machine> machine_;
  CpuFacts facts_;
  Notes machine_notes_;
  PausedPods paused_;
  Inputs inputs_;  // without pods
  KnownPods pods_;
  NodeState node_;
  Notes node_notes_;
  bool has_inputs_ = false;
  bool awaits_runtime_ = false;
  bool has_runtime_ = false;
  std::map<std::pair<std::string, std::string>, Handover> handovers_;  // by uid and container
};

}  // namespace koord::hook
