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

/// An object that only some scheduler plugin understands, such as Koordinator's NodeMetric. `meta.document` holds it.
struct CustomObject {
  Meta meta;
  std::string api_version;
};

/// Every object of the input that bears on scheduling.
struct Inventory {
  ObjectList<Node> nodes;
  ObjectList<Pod> pods;
  SpecPool specs;
  std::array<ObjectList<Workload>, 7> workloads;  // by Workload::Kind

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

  std::map<std::string, ObjectList<CustomObject>, std::less<>> custom;  // by kind
  /// A KubeSchedulerConfiguration among the objects, as a simulator snapshot has.
  doc::Document scheduler_config;

  /// Workloads that took the place of a dumped one, or whose running pods have another template.
  struct Replacement {
    Workload::Kind kind;
    std::string ns, name;
  };
  std::vector<Replacement> replacements;
  std::uint32_t objects_read = 0;
  Coverage coverage;
  Notes notes;

  ObjectList<Workload>& workloads_of(Workload::Kind kind) { return workloads[static_cast<int>(kind)]; }
  const ObjectList<Workload>& workloads_of(Workload::Kind kind) const { return workloads[static_cast<int>(kind)]; }
  /// The workload that is the controller of this object.
  const Workload* controller_of(const Meta& meta) const;
  /// The last one up the chain of controllers: for a pod, its Deployment rather than its ReplicaSet.
  const Workload* top_controller_of(const Meta& meta) const;
};

}  // namespace koord::kube
