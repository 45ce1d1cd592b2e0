#pragma once

#include <array>
#include <map>

#include "kube/api/coverage.hpp"
#include "kube/api/devices.hpp"
#include "kube/api/node.hpp"
#include "kube/api/object_list.hpp"
#include "kube/api/storage.hpp"
#include "kube/api/workload.hpp"

namespace koord::kube {

/// An object that is decoded where it is used, such as an autoscaler or Koordinator's NodeMetric. `meta.document` holds
/// it.
struct CustomObject {
  Meta meta;
  std::string api_version;
  /// Only among Inventory::others: the object as its manifest has it, and as the cluster has it. Either may be empty.
  doc::Document manifest, live;
};

/// How many replicas a workload has that an autoscaler scales.
enum class Autoscaling {
  bounded,  // those of the input, brought within the autoscaler's bounds
  min,
  current,  // those that it has in the cluster, within the bounds
  max,
};

struct NodePools;

/// Every object of the input that bears on scheduling.
struct Inventory {
  ObjectList<Node> nodes;
  ObjectList<Pod> pods;
  SpecPool specs;
  std::array<ObjectList<Workload>, 7> workloads;  // by Workload::Kind
  /// The ControllerRevisions of StatefulSets and DaemonSets. An input need not have them.
  ObjectList<Workload> revisions;

  ObjectList<Namespace> namespaces;
  ObjectList<Service> services;
  ObjectList<PriorityClass> priority_classes;
  ObjectList<RuntimeClass> runtime_classes;
  ObjectList<LimitRange> limit_ranges;
  ObjectList<ResourceQuota> quotas;
  ObjectList<DisruptionBudget> budgets;

  ObjectList<VolumeClaim> volume_claims;
  ObjectList<PersistentVolume> volumes;
  ObjectList<StorageClass> storage_classes;
  ObjectList<CsiNode> csi_nodes;
  ObjectList<CsiDriver> csi_drivers;
  ObjectList<StorageCapacity> storage_capacities;
  ObjectList<VolumeAttachment> attachments;

  ObjectList<DeviceClass> device_classes;
  ObjectList<ResourceSlice> resource_slices;
  ObjectList<ResourceClaim> resource_claims;
  ObjectList<ResourceClaimTemplate> claim_templates;
  ObjectList<DeviceTaintRule> device_taint_rules;

  std::map<std::string, ObjectList<CustomObject>, std::less<>> custom;  // by kind
  /// Objects of any other kind, such as ConfigMaps, with only their names and uids. A quota may count them.
  std::map<std::string, ObjectList<CustomObject>, std::less<>> others;
  /// A KubeSchedulerConfiguration among the objects, as a simulator snapshot has.
  doc::Document scheduler_config;
  /// The pools that an autoscaler may grow, or null.
  std::shared_ptr<const NodePools> node_pools;

  /// The Kubernetes that is modelled. No decoder asks it, as it may depend on all the objects: see release_choice.hpp.
  Release release;
  /// Why it is that one, for people. It is not named if it is only the default.
  std::string release_reason;
  bool is_release_named = false;

  std::uint32_t objects_read = 0;
  /// The latest moment that the input tells of, in seconds since 1970, or 0. It stands for the present.
  std::int64_t newest_timestamp = 0;
  /// The same, of dumped objects alone.
  std::int64_t newest_dumped_timestamp = 0;
  /// Whether any manifest is a hook of Helm or Argo CD.
  bool has_hooks = false;
  Autoscaling autoscaling = Autoscaling::bounded;
  /// The user's files of kind WorkloadKinds.
  std::vector<doc::Document> workload_kinds;
  /// Whether the API server runs the admission plugin ExtendedResourceToleration.
  bool tolerates_extended_resources = false;
  Coverage coverage;
  Notes notes;

  ObjectList<Workload>& workloads_of(Workload::Kind kind) { return workloads[static_cast<int>(kind)]; }
  const ObjectList<Workload>& workloads_of(Workload::Kind kind) const { return workloads[static_cast<int>(kind)]; }
  /// Empty if the input has none.
  const ObjectList<CustomObject>& custom_of(std::string_view kind) const;
  /// The workload that is the controller of this object.
  const Workload* controller_of(const Meta& meta) const;
  /// The last one up the chain of controllers: for a pod, its Deployment rather than its ReplicaSet.
  const Workload* top_controller_of(const Meta& meta) const;
  /// The one that a new claim gets if it names none, or null.
  const StorageClass* default_storage_class() const;
};

/// Calls `visit(kind, list)` for each ObjectList of an Inventory, const or not. `kind` is as in "Deployment".
template <typename AnyInventory, typename Visit>
void for_each_list(AnyInventory& inventory, Visit visit) {
  using namespace std::string_view_literals;
  visit("Node"sv, inventory.nodes);
  visit("Pod"sv, inventory.pods);
  for (auto& list : inventory.workloads) {
    if (!list.empty()) visit(list[0].kind_name(), list);
  }
  visit("ControllerRevision"sv, inventory.revisions);
  visit("Namespace"sv, inventory.namespaces);
  visit("Service"sv, inventory.services);
  visit("PriorityClass"sv, inventory.priority_classes);
  visit("RuntimeClass"sv, inventory.runtime_classes);
  visit("LimitRange"sv, inventory.limit_ranges);
  visit("ResourceQuota"sv, inventory.quotas);
  visit("PodDisruptionBudget"sv, inventory.budgets);
  visit("PersistentVolumeClaim"sv, inventory.volume_claims);
  visit("PersistentVolume"sv, inventory.volumes);
  visit("StorageClass"sv, inventory.storage_classes);
  visit("CSINode"sv, inventory.csi_nodes);
  visit("CSIDriver"sv, inventory.csi_drivers);
  visit("CSIStorageCapacity"sv, inventory.storage_capacities);
  visit("VolumeAttachment"sv, inventory.attachments);
  visit("DeviceClass"sv, inventory.device_classes);
  visit("ResourceSlice"sv, inventory.resource_slices);
  visit("ResourceClaim"sv, inventory.resource_claims);
  visit("ResourceClaimTemplate"sv, inventory.claim_templates);
  visit("DeviceTaintRule"sv, inventory.device_taint_rules);
  for (auto& [kind, list] : inventory.custom) visit(std::string_view(kind), list);
  for (auto& [kind, list] : inventory.others) visit(std::string_view(kind), list);
}

}  // namespace koord::kube
