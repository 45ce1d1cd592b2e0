#pragma once

#include <set>

#include "sim/engine/controllers/controller.hpp"

namespace koord::sim {

/// The controllers of one run, and which of them have work to do.
class ControllerManager {
 public:
  /// Every controller has a first turn.
  explicit ControllerManager(ApiServer& api);
  /// Goes on from `earlier`, which must be at rest and outlive it. A controller is copied when an event first needs it.
  ControllerManager(const ControllerManager& earlier, ApiServer& api);

  void pod_changed(const PodEvent& event);
  void node_changed(NodeId node);
  /// Keeps a controller from making or deleting any pod.
  void suspend(OwnerId owner) { suspended_ = owner; }

  /// Until it is resumed, the controller hears of its pods, and gets no turn.
  void pause(OwnerId owner) { is_paused_[owner] = true; }
  void resume(OwnerId owner);
  void pass_deadline(OwnerId owner);

  bool has_work() const { return !due_.empty() || !retrying_.empty(); }
  /// Gives each controller that has work one turn.
  void sync();
  /// Gives the pod's controller a turn now, if it is one that acts on each bind.
  void sync_after_bind(PodId pod);

  const Controller& controller(OwnerId owner) const;
  /// Those that have had a turn in this run, in the input's order.
  std::vector<const Controller*> active_controllers() const;

 private:
  Controller& own(OwnerId owner);
  void make_due(OwnerId owner);
  void sync(OwnerId owner);

  ApiServer& api_;
  const ControllerManager* earlier_ = nullptr;
  /// By OwnerId. In a fork, null until it is copied.
  std::vector<std::unique_ptr<Controller>> controllers_;
  std::vector<OwnerId> watching_nodes_;
  std::vector<OwnerId> due_;
  std::vector<bool> is_due_;
  std::vector<bool> is_paused_ = std::vector<bool>(is_due_.size());
  /// Controllers whose last pod was refused, by namespace. They try again when a pod leaves its quota.
  std::map<std::string_view, std::set<OwnerId>> refused_;
  std::set<OwnerId> retrying_;
  OwnerId suspended_ = no_owner;
};

}  // namespace koord::sim
