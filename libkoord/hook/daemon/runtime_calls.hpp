#pragma once

#include "base/log_patience.hpp"
#include "hook/daemon/answers.hpp"
#include "hook/daemon/counters.hpp"
#include "hook/daemon/node_cache.hpp"
#include "hook/daemon/timed_writer.hpp"

namespace koord::hook {

struct ContainerUpdate {
  std::string id;
  Desired desired;
};

/// The daemon's answers to a runtime, whichever protocol that speaks. Safe in threads.
///
/// An answer holds only what is to change, and is empty in a dry run. Under `fails_calls`, a problem with the pod
/// throws an Error; otherwise it is logged, and the other hooks still apply.
class RuntimeCalls {
 public:
  RuntimeCalls(const DaemonSettings& settings, NodeCache& cache, Counters& counters)
      : settings_(settings), cache_(cache), counters_(counters) {}

  /// How long the runtime waits for an answer.
  void set_request_timeout(Duration timeout) { request_timeout_ = timeout; }
  /// Hold it while answering a call, so that a log that blocks cannot make the answer late.
  log::Patience log_patience() const { return log::Patience(request_timeout_.load() / 8); }

  /// Takes the runtime's whole list of pods, and returns what its running containers lack. It never throws.
  std::vector<ContainerUpdate> synchronize(const std::vector<RunningPod>& running);

  /// Writes to the pod's cgroup. A write that fails or is slow is left to the reconciler.
  void run_pod_sandbox(const SandboxDescription& sandbox);
  /// `sandbox_id` is empty under the proxy, which has none.
  void stop_pod_sandbox(const std::string& uid, const std::string& sandbox_id);
  /// Also makes the directories that the answer mounts, and throws an Error under any policy if that is slow.
  Desired create_container(const SandboxDescription& sandbox, const RuntimeContainer& container);
  /// `container` has the values from before the update, if the runtime tells them.
  Desired update_container(const SandboxDescription& sandbox, const RuntimeContainer& container,
                           const Resources& requested);
  void container_has_started(const std::string& cgroup_name);
  void remove_container(const std::string& uid, const std::string& id);

 private:
  /// For all that a call which starts now does on a disk.
  std::chrono::steady_clock::time_point disk_deadline() const {
    return std::chrono::steady_clock::now() + request_timeout_.load() / 2;
  }
  /// Returns all that is now known of the pod.
  Pod learn(KnownNode& node, const SandboxDescription& sandbox) const;
  Desired decide(const KnownNode& node, Trigger trigger, const Pod& pod, const Container& container,
                 Diagnostics& diagnostics) const;
  /// Logs and counts a call's first problem, and returns it. The reconciler sees the same pod, and logs the rest once.
  const Diagnostic* log_problem(const Diagnostics& diagnostics) const;
  /// The same, and under `fails_calls` it throws that problem.
  void judge_call(const Diagnostics& diagnostics) const;
  void make_empty_dirs(std::shared_ptr<const TargetNode> target, const Pod& pod, const std::string& container,
                       const Desired& desired, std::chrono::steady_clock::time_point deadline);
  /// Returns the answer, and remembers it for the journal.
  Desired hand_over(KnownNode& node, Desired desired, const ContainerCall& call) const;
  /// A write that fails or is slow is left to the reconciler.
  void write_pod_cgroup(const std::shared_ptr<const TargetNode>& target, const NodeState& state, const Pod& pod,
                        std::chrono::steady_clock::time_point deadline);
  Desired catch_up(KnownNode& node, const Pod& pod, const Container& container, const RuntimeContainer& live) const;

  const DaemonSettings& settings_;
  NodeCache& cache_;
  Counters& counters_;
  std::atomic<Duration> request_timeout_ = Duration(std::chrono::seconds(2));  // NRI's default
  TimedWriter writer_;
};

}  // namespace koord::hook
