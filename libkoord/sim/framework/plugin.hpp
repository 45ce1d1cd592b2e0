#pragma once

#include <functional>
#include <memory>

#include "base/duration.hpp"
#include "doc/field.hpp"
#include "kube/api/notes.hpp"
#include "sim/cluster/pod_class.hpp"
#include "sim/framework/node_batch.hpp"
#include "sim/framework/point.hpp"
#include "sim/framework/scores.hpp"

namespace koord::sim {

class Handle;
struct AttemptRecord;
struct ClassSet;

/// One try at placing one pod.
struct Attempt {
  PodId id;
  const kube::Pod& pod;
  const PodClass& pod_class;
  /// Different for each attempt of a run, and never 0.
  std::uint64_t serial;
  /// Null unless the pod is being explained.
  AttemptRecord* record;
  /// A PreFilter sets this to have only these nodes considered. It is upstream's PreFilterResult.
  std::optional<NodeSet> limit;
  /// An extender has returned the feasible nodes as whole objects. kube-scheduler then scores those, which have no pods
  /// and no images.
  bool has_bare_nodes = false;
  /// False where the question is what fits as things are.
  bool runs_post_filters = true;
  /// If set, the filters take these for each resource's Usage::free. Preemption asks in this way where a pod would fit.
  const std::vector<std::vector<std::int64_t>>* free_columns = nullptr;

  const kube::PodSpec& spec() const { return *pod_class.spec; }
};

/// The ways in which taking pods off a node may change what the filters say of it.
struct FilterBasis {
  /// So much must be free.
  std::vector<Amount> free_amounts;
  /// The pods of these classes count.
  std::vector<const ClassSet*> counted_classes;
  /// On these nodes, anything may.
  NodeSet other_nodes;
};

/// Why no node took a pod.
struct Diagnosis {
  /// If it is not a success, it holds for every node, and no filter ran.
  Status pre_filter;
  Rejections rejections;
};

struct PostFilterResult {
  Status status;
  /// Absent leaves the pod's nomination as it is, and `no_node` clears it.
  std::optional<NodeId> nominated;

  /// DefaultPreemption's part of the message, which runs to its end.
  struct PreemptionText {
    std::size_t begins_at;
    /// It says for how many nodes each reason holds.
    bool counts_nodes;
  };
  std::optional<PreemptionText> preemption;
  /// The part of the message in which a plugin only says that it had nothing to do.
  TextSpan idle_text;
};

struct PermitResult {
  Status status;
  Duration timeout{};  // for Code::wait
};

/// A plugin overrides the points that its PluginKind lists. The stages follow the interfaces in
/// pkg/scheduler/framework/interface.go. A rejection is Code::unschedulable or Code::unresolvable; an error fails the
/// attempt, and an exception ends the run.
///
/// Attempts run one at a time from PreFilter to Permit, so a plugin keeps its cycle state in members. Other attempts
/// may come before Unreserve, PreBind, Bind and PostBind: what those need is kept by PodId.
class Plugin {
 public:
  virtual ~Plugin() = default;

  /// Called once, when the run first has a pod to place with any profile. It is the time to report a gap that would
  /// bear on every pod. Upstream has no such stage.
  virtual void before_first_pod() {}

  /// PreEnqueue, before each turn of a pod. Anything but success holds the pod back, with that message and no attempt.
  virtual Status pre_enqueue(PodId) { return {}; }
  /// QueueSort: whether the first pod is to be tried before the second. Equal pods keep their order of arrival.
  virtual bool less(PodId, PodId) { return false; }

  /// PreFilter, once at the start of an attempt. It works out what the filter needs, and may set the attempt's `limit`.
  /// Skip turns this plugin's filter off for the attempt. A rejection holds for every node, and PostFilter comes next.
  virtual Status pre_filter(Attempt&) { return {}; }
  /// AddPod: for a trial, `other` has been put on the node, which the Cluster's pods and usage already show. A plugin
  /// updates what its PreFilter worked out. One node is on trial at a time, and remove_pod() undoes each call.
  virtual void add_pod(Attempt&, PodId /*other*/, NodeId) {}
  /// RemovePod: the opposite of add_pod(), which also undoes it.
  virtual void remove_pod(Attempt&, PodId /*other*/, NodeId) {}
  /// Filter: rejects the nodes of the batch that cannot take the pod. It is called any number of times in an attempt,
  /// also in trials, and must answer for a node alike whatever other nodes are in the batch.
  virtual void filter(Attempt&, NodeBatch&) {}
  /// PostFilter, when no node passed. Success says that it made room, and the pod is tried again. Code::unschedulable
  /// leaves the pod to the next plugin, and anything else ends the stage. The message is added to the pod's.
  virtual PostFilterResult post_filter(Attempt&, const Diagnosis&) { return {{Code::unschedulable}}; }

  /// PreScore, with the feasible nodes if there are several. Skip turns this plugin's score off for the attempt, and
  /// anything else but success is an error.
  virtual Status pre_score(Attempt&, const NodeSample&) { return {}; }
  /// Score: gives each node of the sample a whole number. The scores come in as 0. Anything but success is an error.
  virtual Status score(Attempt&, const NodeSample&, Scores&) { return {}; }
  /// NormalizeScore, right after this plugin's score(). It must leave each score from 0 to 100.
  virtual Status normalize_score(Attempt&, const NodeSample&, Scores&) { return {}; }

  /// Reserve: the pod is now on the chosen node, and the plugin sets aside what it needs there. Anything but success
  /// fails the attempt, and leads to unreserve().
  virtual Status reserve(Attempt&, NodeId) { return {}; }
  /// Unreserve, in reverse order, after a failure from Reserve to Bind. It is also called when this plugin's Reserve
  /// failed or never ran.
  virtual void unreserve(Attempt&, NodeId) {}
  /// Permit: success, a failure, or Code::wait. A pod that waits keeps its node until the plugin allows it through
  /// World::waiting_pod, until any plugin rejects it, or until the timeout, which is at most 15 minutes.
  virtual PermitResult permit(Attempt&, NodeId) { return {}; }
  /// PreBind, once every Permit plugin has allowed the pod. Anything but success fails the attempt.
  virtual Status pre_bind(Attempt&, NodeId) { return {}; }
  /// Bind: success binds the pod, and no later plugin is asked. Skip leaves the pod to the next plugin.
  virtual Status bind(Attempt&, NodeId) { return {}; }
  /// PostBind: the pod is bound, and nothing can change that.
  virtual void post_bind(Attempt&, NodeId) {}

  /// Adds to `basis` all that this attempt's filter depends on, or returns false. Preemption then needs no trial of a
  /// node where only the free amounts matter. Upstream has no such stage.
  virtual bool describe_filter(Attempt&, FilterBasis& /*basis*/) { return false; }
  /// Users' code may have side effects and give any score, so it is asked about no more nodes than upstream would ask,
  /// and its scores are checked.
  virtual bool runs_user_code() const { return false; }
};

/// Called once for each run, possibly from several threads at once.
using PluginFactory = std::function<std::unique_ptr<Plugin>(Handle&)>;

/// A plugin that a config can name.
struct PluginKind {
  std::string name;
  Points points;
  /// Checks the plugin's `args`, which may be absent and do not outlive the call.
  std::function<PluginFactory(const doc::Field& args, kube::Notes& notes)> configure;
  /// A profile may enable Filter without PreFilter, or Score without PreScore. Some of upstream's plugins then fail,
  /// and these are their errors. Where one is empty, the plugin copes: its earlier stage is called after all, but
  /// cannot turn the later one off.
  std::string_view without_pre_filter;
  std::string_view without_pre_score;
};

/// Refuses a member of a plugin's `args` that is not among `keys`. `apiVersion` and `kind` are always allowed.
inline void allow_args(const doc::Field& args, std::initializer_list<std::string_view> keys) {
  std::vector<std::string_view> allowed{"apiVersion", "kind"};
  allowed.insert(allowed.end(), keys);
  args.allow_only(allowed);
}

/// The `configure` of a plugin that has no args.
template <typename T>
PluginFactory without_args(const doc::Field&, kube::Notes&) {
  return [](Handle& handle) { return std::make_unique<T>(handle); };
}

/// The factory of a plugin that is made from the handle and its checked args.
template <typename T, typename Args>
PluginFactory with_args(Args args) {
  return [args = std::move(args)](Handle& handle) { return std::make_unique<T>(handle, args); };
}

}  // namespace koord::sim
