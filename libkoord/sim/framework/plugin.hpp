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

/// One try at placing one pod.
struct Attempt {
  PodId id;
  const kube::Pod& pod;
  const PodClass& pod_class;
  /// Different for each attempt of a run, and never 0.
  std::uint64_t serial;
  /// Null unless the pod is being explained.
  AttemptRecord* record;
  /// A PreFilter sets this to have only these nodes considered.
  std::optional<NodeSet> limit;
  /// An extender has returned the feasible nodes as whole objects. kube-scheduler then scores those, which have no pods
  /// and no images.
  bool has_bare_nodes = false;
  /// False where the question is what fits as things are.
  bool runs_post_filters = true;

  const kube::PodSpec& spec() const { return *pod_class.spec; }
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
};

struct PermitResult {
  Status status;
  Duration timeout{};  // for Code::wait
};

/// A plugin overrides the points that its PluginKind lists.
///
/// Attempts run one at a time from PreFilter to Permit, so a plugin keeps its cycle state in members. Other attempts
/// may come before Unreserve, PreBind, Bind and PostBind: what those need is kept by PodId.
class Plugin {
 public:
  virtual ~Plugin() = default;

  virtual Status pre_enqueue(PodId) { return {}; }
  /// Pods of which neither goes first keep their order of arrival.
  virtual bool less(PodId, PodId) { return false; }
  /// Skip turns this plugin's filter off for the attempt.
  virtual Status pre_filter(Attempt&) { return {}; }
  /// Upstream's AddPod (`change` +1) and RemovePod (-1). Only one node is on trial at a time, and each change is undone
  /// by its opposite.
  virtual void shift_pod(Attempt&, PodId /*other*/, NodeId, int /*change*/) {}
  virtual void filter(Attempt&, NodeBatch&) {}
  virtual PostFilterResult post_filter(Attempt&, const Diagnosis&) { return {{Code::unschedulable}}; }
  /// Skip turns this plugin's score off for the attempt.
  virtual Status pre_score(Attempt&, const NodeSample&) { return {}; }
  virtual Status score(Attempt&, const NodeSample&, Scores&) { return {}; }
  virtual Status normalize_score(Attempt&, const NodeSample&, Scores&) { return {}; }
  virtual Status reserve(Attempt&, NodeId) { return {}; }
  /// Also called when this plugin's Reserve failed or never ran.
  virtual void unreserve(Attempt&, NodeId) {}
  virtual PermitResult permit(Attempt&, NodeId) { return {}; }
  virtual Status pre_bind(Attempt&, NodeId) { return {}; }
  /// Skip leaves the pod to the next plugin.
  virtual Status bind(Attempt&, NodeId) { return {}; }
  virtual void post_bind(Attempt&, NodeId) {}

  /// Its filter reads only the pod's spec, the node and the pods on that node, so an answer holds until those change.
  virtual bool filters_locally() const { return false; }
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
  /// The error at Filter when PreFilter is disabled, and at Score when PreScore is. Where it is empty, the plugin works
  /// its state out anew: the earlier stage is called after all, and cannot skip.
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
