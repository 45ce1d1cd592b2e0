#include "sim/engine/controllers/controller_manager.hpp"

namespace koord::sim {
namespace {

std::unique_ptr<Controller> make_controller(const Ownership::Owner& owner, const ApiServer& api) {
  using enum kube::Workload::Kind;
  if (owner.workload == nullptr) return other_controllers(owner, api);
  if (owner.workload->kind == deployment) return deployment_controller(owner, api);
  if (owner.workload->kind == stateful_set) return stateful_set_controller(owner, api);
  if (owner.workload->kind == daemon_set) return daemon_set_controller(owner, api);
  if (owner.workload->kind == job) return job_controller(owner, api);
  return replica_set_controller(owner, api);
}

/// The controllers that are not in the input may be in any namespace.
constexpr std::string_view any_namespace = "";

}  // namespace

ControllerManager::ControllerManager(ApiServer& api) : api_(api), is_due_(api.ownership().owners().size()) {
  for (const Ownership::Owner& owner : api.ownership().owners()) {
    const OwnerId id = controllers_.size();
    controllers_.push_back(make_controller(owner, api));
    if (controllers_.back()->watches_nodes()) watching_nodes_.push_back(id);
    make_due(id);
  }
}

ControllerManager::ControllerManager(const ControllerManager& earlier, ApiServer& api)
    : api_(api),
      earlier_(&earlier),
      controllers_(earlier.controllers_.size()),
      watching_nodes_(earlier.watching_nodes_),
      is_due_(controllers_.size()) {}

const Controller& ControllerManager::controller(OwnerId owner) const {
  return controllers_[owner] != nullptr ? *controllers_[owner] : earlier_->controller(owner);
}

Controller& ControllerManager::own(OwnerId owner) {
  if (controllers_[owner] == nullptr) controllers_[owner] = earlier_->controller(owner).clone();
  return *controllers_[owner];
}

std::vector<const Controller*> ControllerManager::active_controllers() const {
  std::vector<const Controller*> active;
  for (OwnerId owner = 0; owner < controllers_.size(); ++owner) {
    if (controllers_[owner] != nullptr && owner != suspended_) active.push_back(controllers_[owner].get());
  }
  return active;
}

void ControllerManager::make_due(OwnerId owner) {
  if (is_due_[owner]) return;
  is_due_[owner] = true;
  due_.push_back(owner);
}

void ControllerManager::pod_changed(const PodEvent& event) {
  if (event.to == Phase::absent && !refused_.empty()) {
    for (const std::string_view ns : {std::string_view(api_.catalog().pod(event.pod).meta.ns), any_namespace}) {
      const auto waiting = refused_.extract(ns);
      if (waiting.empty()) continue;
      retrying_.insert(waiting.mapped().begin(), waiting.mapped().end());
    }
  }
  const OwnerId owner = api_.ownership().owner_of(event.pod);
  if (owner == no_owner || owner == suspended_) return;
  own(owner).pod_changed(event, api_);
  make_due(owner);
}

void ControllerManager::node_changed(NodeId node) {
  for (const OwnerId owner : watching_nodes_) {
    own(owner).node_changed(node, api_);
    make_due(owner);
  }
}

void ControllerManager::resume(OwnerId owner) {
  is_paused_[owner] = false;
  make_due(owner);
}

void ControllerManager::pass_deadline(OwnerId owner) {
  own(owner).pass_deadline();
  resume(owner);
}

void ControllerManager::sync(OwnerId owner) {
  if (owner == suspended_ || is_paused_[owner]) return;
  Controller& controller = own(owner);
  if (controller.sync(api_)) make_due(owner);
  if (!controller.was_refused()) return;
  const kube::Workload* workload = controller.owner().workload;
  refused_[workload != nullptr ? std::string_view(workload->meta.ns) : any_namespace].insert(owner);
}

void ControllerManager::sync() {
  std::vector<OwnerId> owners = std::exchange(due_, {});
  api_.races().order_controllers(owners);
  for (const OwnerId owner : owners) {
    is_due_[owner] = false;
    retrying_.erase(owner);
    sync(owner);
  }
  // A controller that was refused is in its back-off, so one that an event wakes gets to the quota first.
  for (const OwnerId owner : std::exchange(retrying_, {})) sync(owner);
}

void ControllerManager::sync_after_bind(PodId pod) {
  const OwnerId owner = api_.ownership().owner_of(pod);
  if (owner != no_owner && controller(owner).syncs_on_bind()) sync(owner);
}

}  // namespace koord::sim
