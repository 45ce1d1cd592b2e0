#pragma once

#include <memory>
#include <mutex>

#include "hook/apply/handovers.hpp"
#include "hook/daemon/known_pods.hpp"
#include "hook/daemon/settings.hpp"
#include "hook/plan/planner.hpp"

namespace koord::hook {

/// All that the daemon knows of the node.
struct KnownNode {
  enum class Runtime {
    absent,
    awaited,       // it is about to tell of its pods
    synchronized,  // it tells of every pod's start and end
  };

  enum class Freshness {
    read,
    remembered,        // some inputs are from before the daemon started, as their server does not answer
    about_to_be_read,  // the same, but it has yet to be asked
  };

  std::shared_ptr<const TargetNode> target;
  CpuFacts cpu_facts;
  PausedPods paused;
  /// Without the pods. Nothing until every source has been read once.
  std::optional<Inputs> inputs;
  Freshness freshness = Freshness::read;
  KnownPods pods;
  Runtime runtime = Runtime::absent;
  /// Nothing in a dry run.
  std::optional<Handovers> handovers;

  /// What follows from the above.
  NodeState state;
  Diagnostics diagnostics;

  /// Whether the inputs are good enough to change what runs already. A new container is better off with old ones.
  bool has_settled_inputs() const { return inputs && freshness != Freshness::about_to_be_read; }
  /// Works out `state` and `diagnostics` again. Call it when the pools may have changed.
  void update_state(const Settings& settings);
};

/// Shares a KnownNode among the threads that read the inputs, answer the runtime and reconcile. Nothing may wait for
/// a disk or a server while it holds the lock, as a runtime gives a call little time.
class NodeCache {
 public:
  /// Has the KnownNode to itself while it lasts.
  class Locked {
   public:
    Locked(std::mutex& mutex, KnownNode& node) : lock_(mutex), node_(node) {}
    KnownNode& operator*() const { return node_; }
    KnownNode* operator->() const { return &node_; }

   private:
    std::scoped_lock<std::mutex> lock_;
    KnownNode& node_;
  };

  /// All that one pass needs, so that it holds up no call.
  struct Snapshot {
    std::shared_ptr<const TargetNode> target;
    NodeState state;
    std::vector<Pod> pods;
    Diagnostics diagnostics;
    std::vector<Change> handed_over;
  };

  /// Throws as refresh() does.
  explicit NodeCache(const DaemonSettings& settings);

  Locked lock() { return {mutex_, node_}; }

  /// Looks at the host and the paused pods again. Throws if they cannot be read.
  void refresh();
  /// Until the first call, nothing that runs already is touched: defaults would undo the real NodeSLO's work.
  void set_inputs(Inputs inputs, KnownNode::Freshness freshness);
  void lose_runtime();
  /// Call it once this is the only daemon. Throws as Handovers does.
  void take_over_handovers();
  /// Call it once the last snapshot's `handed_over` is in the journal.
  void forget_handed_over();
  /// Nothing while the inputs or the runtime's pods are awaited, as the pools need all pods.
  std::optional<Snapshot> snapshot();

 private:
  const DaemonSettings& settings_;
  std::mutex mutex_;
  KnownNode node_;
};

}  // namespace koord::hook
