#include "sim/engine/api/api_server.hpp"

#include "kube/admission/admission.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"

namespace koord::sim {
namespace {

Phase first_phase(const kube::Pod& pod) {
  if (pod.planned) return Phase::absent;
  if (pod.finished) return Phase::finished;
  if (pod.meta.terminating) return Phase::terminating;
  if (pod.node_name.empty()) return Phase::pending;
  return pod.ready ? Phase::ready : Phase::starting;
}

}  // namespace

ApiServer::ApiServer(World& world, kube::QuotaLedger quotas, Races races, Watcher& watcher)
    : world_(world),
      races_(races),
      watcher_(watcher),
      unreachable_in_input_(catalog().no_nodes()),
      keeping_deleted_pods_(catalog().no_nodes()),
      quotas_(std::move(quotas)) {
  for (NodeId node = 0; node < catalog().node_count(); ++node) {
    if (kube::is_unreachable(catalog().node(node))) unreachable_in_input_.set(node);
    if (kube::keeps_deleted_pods(catalog().node(node))) keeping_deleted_pods_.set(node);
  }
  phases_.reserve(catalog().pod_count());
  for (const kube::Pod& pod : catalog().inventory().pods) phases_.push_back(first_phase(pod));
}

ApiServer::ApiServer(const ApiServer& earlier, World& world, Races races, Watcher& watcher)
    : world_(world),
      races_(races),
      watcher_(watcher),
      unreachable_in_input_(earlier.unreachable_in_input_),
      keeping_deleted_pods_(earlier.keeping_deleted_pods_),
      phases_(earlier.phases_),
      quotas_(earlier.quotas_),
      claim_exists_(earlier.claim_exists_) {}

bool ApiServer::exists(const kube::VolumeClaim& claim) const {
  const auto changed = claim_exists_.find(&claim);
  return changed != claim_exists_.end() ? changed->second : !claim.planned;
}

/// A claim that was made stays when a later one is refused.
std::optional<std::string> ApiServer::create_claims(const kube::Pod& pod, bool ephemeral) {
  const kube::Inventory& inventory = catalog().inventory();
  for (const kube::Volume& volume : pod.spec->volumes) {
    if (volume.disk || volume.ephemeral.has_value() != ephemeral) continue;
    const kube::VolumeClaim* claim = inventory.volume_claims.find(pod.meta.ns, volume.claim_in(pod.meta.name));
    if (claim == nullptr || exists(*claim)) continue;
    std::optional<std::string> refusal = kube::claim_limit_refusal(*claim, inventory);
    if (!refusal) refusal = quotas_.charge(*claim);
    if (refusal) return "PersistentVolumeClaim " + claim->meta.name + " is refused: " + *refusal;
    claim_exists_[claim] = true;
  }
  return std::nullopt;
}

std::optional<std::string> ApiServer::create(PodId id, const kube::Pod* model) {
  const kube::Pod& pod = catalog().pod(id);
  // A StatefulSet makes its claims before the pod, and the ephemeral volume controller makes its own after it.
  if (auto refusal = create_claims(pod, /*ephemeral=*/false)) return refusal;
  if (model != nullptr && !model->extras().refusal.empty()) return model->extras().refusal;
  if (auto refusal = quotas_.charge(pod)) return refusal;
  if (auto refusal = create_claims(pod, /*ephemeral=*/true)) {
    quotas_.release(pod);
    return refusal;
  }
  new_pods_.push_back({id, model != nullptr ? std::string_view(model->node_name) : std::string_view()});
  announce(id, Phase::pending, no_node, Deleter::nobody);
  return std::nullopt;
}

void ApiServer::remove(PodId id, Deleter deleter) {
  const kube::Pod& pod = catalog().pod(id);
  const NodeId node = world_.cluster().node_of(id);
  // A pod of an unknown controller can only come back as itself, so it must go.
  const OwnerId owner = ownership_.owner_of(id);
  const bool has_known_owner = owner != no_owner && ownership_.owners()[owner].workload != nullptr;
  if (keeps_deleted_pods(node) && has_known_owner && deleter != Deleter::node_loss && phases_[id] != Phase::finished) {
    set_phase(id, Phase::terminating, deleter);
    return;
  }
  world_.remove(id);
  quotas_.release(pod);
  for (const kube::Volume& volume : pod.spec->volumes) {
    if (!volume.ephemeral) continue;
    const kube::VolumeClaim* claim =
        catalog().inventory().volume_claims.find(pod.meta.ns, volume.claim_in(pod.meta.name));
    if (claim != nullptr) remove(*claim);
  }
  announce(id, Phase::absent, node, deleter);
}

void ApiServer::remove(const kube::VolumeClaim& claim) {
  if (!exists(claim)) return;
  claim_exists_[&claim] = false;
  quotas_.release(claim);
  world_.shared<VolumeBinder>().unbind(claim);
}

bool ApiServer::quotas_agree(kube::QuotaLedger recount) const {
  const kube::Inventory& inventory = catalog().inventory();
  for (PodId pod = 0; pod < catalog().pod_count(); ++pod) {
    if (catalog().pod(pod).planned && phases_[pod] != Phase::absent) recount.count(catalog().pod(pod));
    if (!catalog().pod(pod).planned && phases_[pod] == Phase::absent) recount.release(catalog().pod(pod));
  }
  for (const kube::VolumeClaim& claim : inventory.volume_claims) {
    if (claim.planned && exists(claim)) recount.count(claim);
    if (!claim.planned && !exists(claim)) recount.release(claim);
  }
  return std::ranges::all_of(inventory.quotas, [&](const kube::ResourceQuota& quota) {
    return std::ranges::all_of(quota.hard, [&](const auto& limit) {
      const auto& [name, amount] = limit;
      return recount.used_of(quota)[name] == quotas_.used_of(quota)[name];
    });
  });
}

void ApiServer::set_phase(PodId pod, Phase phase, Deleter deleter) {
  if (phases_[pod] != phase) announce(pod, phase, world_.cluster().node_of(pod), deleter);
}

void ApiServer::announce(PodId pod, Phase phase, NodeId node, Deleter deleter) {
  const Phase before = std::exchange(phases_[pod], phase);
  if (before == Phase::absent || phase == Phase::absent) world_.set_exists(pod, phase != Phase::absent);
  watcher_.pod_changed({pod, before, phase, node, deleter});
}

}  // namespace koord::sim
