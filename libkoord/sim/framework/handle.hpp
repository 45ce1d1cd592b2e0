#pragma once

#include "sim/framework/extender.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim {

/// One profile's plugins, and all that a plugin may ask of the scheduler. The snapshot is cluster(), the listers are
/// inventory(), and nominations, waiting pods, events and shared state are in world(). Follows
/// pkg/scheduler/framework/runtime/framework.go.
class Handle {
 public:
  /// A plugin at one extension point.
  struct Slot {
    std::string_view name;
    Plugin* plugin;
    const ConfiguredPlugin* configured;
  };

  Handle(World& world, const Config& config, const Profile& profile, const Extenders& extenders);
  Handle(const Handle&) = delete;

  World& world() const { return world_; }
  const Cluster& cluster() const { return world_.cluster(); }
  const Catalog& catalog() const { return world_.catalog(); }
  const kube::Inventory& inventory() const { return catalog().inventory(); }
  const Config& config() const { return config_; }
  const Profile& profile() const { return profile_; }
  const Extenders& extenders() const { return extenders_; }
  /// Empty while the plugins are being made.
  const std::vector<Slot>& plugins_at(Point point) const { return slots_[static_cast<int>(point)]; }
  bool runs_user_code() const { return runs_user_code_; }

  /// Calls each plugin's before_first_pod().
  void run_before_first_pod();

  /// Starts an attempt. It leaves the intersection of the plugins' limits in the attempt, and puts in `limited_by` the
  /// plugins that set one, sorted. A rejection holds for every node.
  Status run_pre_filters(Attempt& attempt, std::vector<std::string_view>& limited_by);
  /// The filters that PreFilter left on for the current attempt.
  const std::vector<Slot>& active_filters() const { return active_filters_; }
  /// Each filter sees only the nodes that passed those before it.
  void run_filters(Attempt& attempt, NodeBatch& batch);
  /// A node must also pass with the pods that are nominated to it and have at least this pod's priority.
  void run_filters_with_nominated(Attempt& attempt, NodeBatch& batch);
  /// Whether one node passes. Reasons are added to `log`.
  bool passes(Attempt& attempt, NodeId node, Rejections& log, bool with_nominated = true);
  /// Asks each filter about every node, whatever the filters before it said.
  void run_every_filter(Attempt& attempt, Rejections& log);
  /// Calls each active filter's describe_filter(), and returns whether all could tell.
  bool describe_filters(Attempt& attempt, FilterBasis& basis);
  /// Runs plugins until one makes room or gives up for all. Otherwise their messages are joined.
  PostFilterResult run_post_filters(Attempt& attempt, const Diagnosis& diagnosis);

  /// Decides which plugins will score the sample. Any status but success is an error.
  Status run_pre_scores(Attempt& attempt, const NodeSample& sample);
  /// Sets `totals` to the weighted sum of the plugins that PreScore left on. Unless the attempt is explained, it may
  /// leave out those that give every node the same.
  Status run_scores(Attempt& attempt, const NodeSample& sample, Scores& totals);
  /// PreScore and Score for a plugin that asks, which leaves the attempt's own scoring as it is.
  Status try_scores(Attempt& attempt, const NodeSample& sample, Scores& totals);

 private:
  friend class NodeTrial;

  void prepare_filters_without_pre_filter(Attempt& attempt);
  const Status* fixed_answer_of(const Plugin* plugin) const;
  void run_filter(const Slot& slot, Attempt& attempt, NodeBatch& batch);
  Status run_score(const Slot& slot, Attempt& attempt, const NodeSample& sample, Scores& scores);

  World& world_;
  const Config& config_;
  const Profile& profile_;
  const Extenders& extenders_;
  std::vector<std::unique_ptr<Plugin>> plugins_;
  std::array<std::vector<Slot>, point_count> slots_;
  bool runs_user_code_ = false;
  /// Plugins that are enabled at Filter or Score, but not at the stage before it that they have.
  std::vector<Slot> unprepared_filters_, unprepared_scores_;
  std::vector<Slot> active_filters_, active_scores_;
  /// Of the current attempt: filters that answer the same on every node, because they could not prepare.
  std::vector<std::pair<const Plugin*, Status>> fixed_answers_;
  /// Spare buffers: a plugin may run the scores from inside one.
  std::vector<std::unique_ptr<Scores>> spare_scores_;
};

/// Shows the filters one node with pods added or taken off, and puts it back when it goes out of scope.
/// Trials may nest, on the same node.
class NodeTrial {
 public:
  NodeTrial(Handle& handle, Attempt& attempt, NodeId node);
  NodeTrial(const NodeTrial&) = delete;
  /// A script's AddPod or RemovePod may throw.
  ~NodeTrial() noexcept(false);

  /// Calls the filters' AddPod.
  void add(PodId pod) { change({pod, true}); }
  /// Calls their RemovePod. The pod must be on the node.
  void remove(PodId pod) { change({pod, false}); }

 private:
  struct Change {
    PodId pod;
    bool adds;

    Change opposite() const { return {pod, !adds}; }
    bool operator==(const Change&) const = default;
  };

  void change(Change change);
  void apply(Change change);

  Handle& handle_;
  Attempt& attempt_;
  NodeId node_;
  /// Those that are yet to be undone.
  std::vector<Change> changes_;
};

/// Adds a call to the attempt's record, if it has one.
void record_call(const Attempt& attempt, Point point, std::string_view plugin, const Status& status);
/// Upstream's text for a plugin's error: `running PreScore plugin "X": ...`.
Status plugin_error(Point point, std::string_view plugin, const Status& status);

}  // namespace koord::sim
