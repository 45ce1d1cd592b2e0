#pragma once

#include "sim/framework/extender.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim {

/// One profile's plugins, and all that a plugin may ask of the scheduler. The snapshot is cluster(), the listers are
/// inventory(), and nominations, waiting pods, events and shared state are in world().
class Handle {
 public:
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

  /// Leaves the merged limit in the attempt, and returns in `limited_by` the plugins that set one.
  Status run_pre_filters(Attempt& attempt, std::vector<std::string_view>& limited_by);
  /// The filters that PreFilter left on for the current attempt.
  const std::vector<Slot>& active_filters() const { return active_filters_; }
  void run_filters(Attempt& attempt, NodeBatch& batch);
  /// A node must also pass with the pods that are nominated to it and have at least this pod's priority.
  void run_filters_with_nominated(Attempt& attempt, NodeBatch& batch);
  /// Whether one node passes. Reasons are added to `log`.
  bool passes(Attempt& attempt, NodeId node, Rejections& log, bool with_nominated = true);
  /// Asks each filter about every node, whatever the filters before it said.
  void run_every_filter(Attempt& attempt, Rejections& log);
  PostFilterResult run_post_filters(Attempt& attempt, const Diagnosis& diagnosis);

  Status run_pre_scores(Attempt& attempt, const NodeSample& sample);
  /// Sets `totals` to the weighted sum of the plugins that PreScore left on. Unless the attempt is explained, it may
  /// leave out those that give every node the same.
  Status run_scores(Attempt& attempt, const NodeSample& sample, Scores& totals);
  /// PreScore and Score for a plugin that asks, which leaves the attempt's own scoring as it is.
  Status try_scores(Attempt& attempt, const NodeSample& sample, Scores& totals);

 private:
  friend class NodeTrial;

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
  std::vector<std::pair<const Plugin*, Status>> stuck_filters_;
  /// Spare buffers: a plugin may run the scores from inside one.
  std::vector<std::unique_ptr<Scores>> spare_scores_;
};

/// Shows the filters one node with pods added or taken off, and puts it back when it goes out of scope.
/// Trials may nest, on the same node.
class NodeTrial {
 public:
  NodeTrial(Handle& handle, Attempt& attempt, NodeId node) : handle_(handle), attempt_(attempt), node_(node) {}
  NodeTrial(const NodeTrial&) = delete;
  /// A script's AddPod or RemovePod may throw.
  ~NodeTrial() noexcept(false);

  void add(PodId pod) { change(pod, +1); }
  /// The pod must be on the node.
  void remove(PodId pod) { change(pod, -1); }

 private:
  void change(PodId pod, int change);
  void apply(PodId pod, int change);

  Handle& handle_;
  Attempt& attempt_;
  NodeId node_;
  std::vector<std::pair<PodId, int>> changes_;
};

/// Adds a call to the attempt's record, if it has one.
void record_call(const Attempt& attempt, Point point, std::string_view plugin, const Status& status);
/// Upstream's text for a plugin's error: `running PreScore plugin "X": ...`.
Status plugin_error(Point point, std::string_view plugin, const Status& status);

}  // namespace koord::sim
