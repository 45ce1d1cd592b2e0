#pragma once

#include <unordered_map>

#include "sim/framework/world.hpp"
#include "sim/plugins/volumes/volume_stock.hpp"

namespace koord::sim {

/// PersistentVolumeClaims and their volumes as they stand in a run: the input's, and those bound for pods since.
class VolumeBinder : public SharedState {
 public:
  using Claim = kube::VolumeClaim;
  using Volume = kube::PersistentVolume;

  /// A claim that waits for its first pod.
  struct Delayed {
    const Claim* claim;
    const kube::StorageClass* storage;
    /// The node that it is to be provisioned for, or empty.
    std::string_view selected_node;
    /// If its volume was provisioned in this run, the labels of the nodes that reach it.
    std::optional<kube::Labels> topology;
    /// The only volume that it can take, or null if it can take any that is unclaimed.
    const Volume* reserved = nullptr;
    /// By shelf, as far as they were looked for: the first volumes that it could take.
    mutable std::map<VolumeStock::ShelfId, std::vector<VolumeStock::Rank>> candidates;
  };
  /// A pod's claims, sorted by what they still need.
  struct PodClaims {
    std::vector<const Claim*> bound;
    std::vector<Delayed> delayed;  // smallest first
    bool has_unbound_immediate = false;
  };
  /// What a node would mean for the delayed claims.
  struct Plan {
    /// With a null volume, one is to be provisioned.
    std::vector<std::pair<const Claim*, const Volume*>> bindings;
    bool lacks_volumes = false;
    bool lacks_capacity = false;
    /// A volume that was provisioned in this run is in another zone.
    bool is_out_of_reach = false;
  };

  explicit VolumeBinder(World& world) : world_(world), catalog_(world.catalog()) {}
  std::unique_ptr<SharedState> carry_to(World& world) const override;
  /// The nodes that have gained or lost an unclaimed volume.
  const ChangeLog& changed_nodes() const { return changes_; }

  /// The claims of a pod's volumes, in order; null for one that does not exist, and for a disk.
  const std::vector<const Claim*>& claims_of(PodId pod);
  /// Empty if it is not bound to one yet.
  std::string_view volume_name(const Claim& claim) const;
  /// The node that it is to be provisioned for, or empty.
  std::string_view selected_node(const Claim& claim) const;
  const NodeSet& nodes_reached_by(const Volume& volume);

  /// Upstream's GetPodVolumeClaims. A claim that does not exist is left out.
  PodClaims sort_claims(PodId pod);
  /// Upstream's FindPodVolumes, for the delayed claims. It binds nothing.
  Plan plan_for(const PodClaims& claims, NodeId node);
  /// The first CSIStorageCapacity that has room for the claim on this node. Null if there is none, or if its driver
  /// reports no capacity.
  const kube::StorageCapacity* capacity_for(const Claim& claim, const kube::StorageClass& storage, NodeId node) const;
  /// Why a filter cannot count the pod's volumes: the error for its first claim that does not exist. Or empty.
  std::string missing_claim_error(PodId pod);
  /// Makes the plan's bindings, but for claims that this run has bound already.
  void assume(PodId pod, NodeId node, const Plan& plan);
  /// Takes back what assume() bound for this pod.
  void revert(PodId pod);

  /// Makes what assume() bound for this pod last. Returns the claims that are provisioned for it.
  std::vector<const Claim*> commit(PodId pod);
  /// The claim is deleted. If one of its name is made again, that needs a new volume.
  void unbind(const Claim& claim);
  bool was_unbound(const Claim& claim) const { return unbound_.contains(&claim); }

  struct Binding {
    /// The pod that it is assumed for, or `no_pod` once that is bound.
    PodId pod;
    NodeId node;
    const Volume* volume;  // null if it is provisioned
    /// For a provisioned one, the labels of the nodes that reach it. Without them, only `node` is known to.
    std::optional<kube::Labels> topology;
  };
  /// Null for a claim that this run has not bound.
  const Binding* binding_of(const Claim& claim) const;

 private:
  const VolumeStock& stock() const { return catalog_.derived<VolumeStock>(); }
  Delayed describe(const Claim& claim, const kube::StorageClass& storage) const;
  /// The smallest volume that the claim can take on the node, and that is not in the plan. Or null.
  const Volume* find_volume(const Delayed& delayed, const PodClaims& claims, NodeId node, const Plan& plan);
  const std::vector<VolumeStock::Rank>& candidates_on(VolumeStock::ShelfId shelf, const Delayed& delayed,
                                                      std::size_t most);
  bool reports_capacity(const kube::StorageClass& storage) const;
  void set_taken(const Volume& volume, bool is_taken);
  void note_change_of(const Claim& claim);

  World& world_;
  const Catalog& catalog_;
  std::unordered_map<const Claim*, Binding> bindings_;
  std::set<const Volume*> taken_;
  std::set<const Claim*> unbound_;
  ChangeLog changes_;
  // These are filled as they are asked about.
  std::unordered_map<PodId, std::vector<const Claim*>> claims_;
  std::unordered_multimap<const Claim*, PodId> users_;
  std::unordered_map<const Volume*, NodeSet> reach_;
  std::unordered_map<VolumeStock::ShelfId, std::set<VolumeStock::Rank>> untaken_;
};

}  // namespace koord::sim
