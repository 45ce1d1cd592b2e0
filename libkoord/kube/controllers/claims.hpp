#pragma once

#include "kube/api/inventory.hpp"

/// The controllers of claims and volumes, as far as they act before any pod is scheduled.
namespace koord::kube {

/// Adds the claims that pods get from ephemeral volumes and claim templates. A planned pod's are planned.
void make_pod_claims(Inventory& inventory);
/// Gives new claims the default class, and binds or provisions those that do not wait for a pod.
void bind_volume_claims(Inventory& inventory);

/// What a provisioner is taken to make for a claim.
PersistentVolume provisioned_volume(const VolumeClaim& claim, const StorageClass& storage);

/// The labels that a node needs to reach a volume which the class's driver makes for this node: those of the driver's
/// topology keys. Nothing if the node's CSINode names no such keys.
std::optional<Labels> topology_of(const Node& node, const StorageClass& storage, const Inventory& inventory);
NodeSelector nodes_labelled(const Labels& labels);

}  // namespace koord::kube
