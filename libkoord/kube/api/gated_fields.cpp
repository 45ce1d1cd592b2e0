// Follows dropDisabledFields in pkg/api/pod/util.go, and the strategies under pkg/registry/resource.
#include "kube/api/gated_fields.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "kube/release/behaviour.hpp"

namespace koord::kube {
namespace {

/// One gated field of a T.
template <typename T>
struct FieldRule {
  Behaviour behaviour;
  std::string_view path;
  /// Says whether the object has it.
  bool (*is_in)(const T&);
  void (*drop)(T&);
};

bool has_affinity_label_keys(const PodSpec& spec) {
  bool has_keys = false;
  for_each_affinity_term(spec, [&](const AffinityTerm& term) {
    has_keys = has_keys || !term.match_label_keys.empty() || !term.mismatch_label_keys.empty();
  });
  return has_keys;
}

void drop_affinity_label_keys(PodSpec& spec) {
  for_each_affinity_term(spec, [](AffinityTerm& term) {
    term.match_label_keys.clear();
    term.mismatch_label_keys.clear();
  });
}

void drop_pod_level_resources(PodSpec& spec) {
  spec.requests = {};
  spec.limits = {};
}

constexpr FieldRule<PodSpec> pod_field_rules[] = {
    {Behaviour::pod_level_resources, "spec.resources",
     [](const PodSpec& spec) { return !spec.requests.empty() || !spec.limits.empty(); }, drop_pod_level_resources},
    {Behaviour::device_claims, "spec.resourceClaims", [](const PodSpec& spec) { return !spec.resource_claims.empty(); },
     [](PodSpec& spec) { spec.resource_claims.clear(); }},
    {Behaviour::affinity_label_keys, "spec.affinity", has_affinity_label_keys, drop_affinity_label_keys},
    {Behaviour::image_volumes, "spec.volumes", [](const PodSpec& spec) { return !spec.volume_images.empty(); },
     [](PodSpec& spec) { spec.volume_images.clear(); }},
    {Behaviour::restart_all_containers, "spec.containers",
     [](const PodSpec& spec) { return spec.restarts_all_containers; },
     [](PodSpec& spec) { spec.restarts_all_containers = false; }},
    {Behaviour::toleration_comparisons, "spec.tolerations",
     [](const PodSpec& spec) { return std::ranges::any_of(spec.tolerations, &Toleration::compares); },
     [](PodSpec& spec) { std::erase_if(spec.tolerations, [](const Toleration& one) { return one.compares(); }); }},
};

bool has_counter_fields(const ResourceSlice& slice) {
  const auto consumes = [](const Device& device) { return !device.consumed_counters.empty(); };
  return !slice.nodes || !slice.shared_counters.empty() || std::ranges::any_of(slice.devices, consumes);
}

/// A slice that has lost perDeviceNodeSelection names no nodes, so its devices cannot be used.
void drop_counter_fields(ResourceSlice& slice) {
  slice.shared_counters.clear();
  if (!slice.nodes) slice.devices.clear();
  for (Device& device : slice.devices) device.consumed_counters.clear();
}

bool has_device_taints(const ResourceSlice& slice) {
  return std::ranges::any_of(slice.devices, [](const Device& device) { return !device.taints.empty(); });
}

void drop_device_taints(ResourceSlice& slice) {
  for (Device& device : slice.devices) device.taints.clear();
}

bool has_shared_devices(const ResourceSlice& slice) {
  return std::ranges::any_of(slice.devices, &Device::allows_multiple_allocations);
}

void drop_device_sharing(ResourceSlice& slice) {
  for (Device& device : slice.devices) {
    device.allows_multiple_allocations = false;
    for (DeviceCapacity& capacity : device.capacity) capacity.policy = {};
  }
}

bool has_binding_fields(const ResourceSlice& slice) {
  return std::ranges::any_of(
      slice.devices, [](const Device& device) { return device.has_binding_conditions || device.binds_to_node; });
}

void drop_binding_fields(ResourceSlice& slice) {
  for (Device& device : slice.devices) {
    device.has_binding_conditions = false;
    device.binds_to_node = false;
  }
}

constexpr FieldRule<ResourceSlice> slice_field_rules[] = {
    {Behaviour::device_taints, "spec.devices", has_device_taints, drop_device_taints},
    {Behaviour::device_counters, "spec", has_counter_fields, drop_counter_fields},
    {Behaviour::device_capacity, "spec.devices", has_shared_devices, drop_device_sharing},
    {Behaviour::device_binding_conditions, "spec.devices", has_binding_fields, drop_binding_fields},
};

using DeviceChoice = DeviceRequest::Choice;

template <typename Test>
bool any_choice(const DeviceClaimSpec& spec, Test test) {
  return std::ranges::any_of(spec.requests,
                             [&](const DeviceRequest& request) { return std::ranges::any_of(request.choices, test); });
}

bool has_capacity_fields(const DeviceClaimSpec& spec) {
  return any_choice(spec, [](const DeviceChoice& choice) { return !choice.capacity.empty(); }) ||
         std::ranges::any_of(spec.constraints, &DeviceConstraint::is_distinct);
}

void drop_capacity_fields(DeviceClaimSpec& spec) {
  for (DeviceRequest& request : spec.requests) {
    for (DeviceChoice& choice : request.choices) choice.capacity.clear();
  }
  std::erase_if(spec.constraints, [](const DeviceConstraint& constraint) { return constraint.is_distinct; });
}

void drop_admin_access(DeviceClaimSpec& spec) {
  for (DeviceRequest& request : spec.requests) request.choices.front().admin_access = false;
}

constexpr FieldRule<DeviceClaimSpec> claim_field_rules[] = {
    {Behaviour::device_admin_access, "spec",
     [](const DeviceClaimSpec& spec) { return any_choice(spec, &DeviceChoice::admin_access); }, drop_admin_access},
    {Behaviour::device_capacity, "spec", has_capacity_fields, drop_capacity_fields},
    // DynamicResources refuses such a claim.
    {Behaviour::device_alternatives, "spec",
     [](const DeviceClaimSpec& spec) { return std::ranges::any_of(spec.requests, &DeviceRequest::has_alternatives); },
     [](DeviceClaimSpec&) {}},
};

class GatedFieldFinder {
 public:
  std::vector<GatedField> find_in(const Inventory& inventory) {
    for (const Node& node : inventory.nodes) {
      if (!node.declared_features.empty()) add(Behaviour::declared_features, node.meta, "Node", "status");
    }
    for (const CsiDriver& driver : inventory.csi_drivers) {
      if (driver.is_required_on_node) add(Behaviour::csi_driver_required, driver.meta, "CSIDriver", "spec");
    }
    find_in_devices(inventory);
    find_in_pods(inventory);
    return std::move(found_);
  }

 private:
  void find_in_pods(const Inventory& inventory) {
    for (const Pod& pod : inventory.pods) {
      add_all(pod_field_rules, *pod.spec, pod.meta, "Pod");
      const std::optional<ResizeStatus>& resize = pod.extras().resize;
      if (!resize) continue;
      if (!resize->containers.empty()) add(Behaviour::resized_containers, pod.meta, "Pod", "status");
      if (resize->pod) add(Behaviour::resized_pod_level_resources, pod.meta, "Pod", "status.resources");
    }
    // A template that koordctl wrote into a state keeps the fields that its pods lost, so no template is evidence.
    for (const ObjectList<Workload>& list : inventory.workloads) {
      for (const Workload& workload : list) {
        for (const FieldRule<PodSpec>& rule : pod_field_rules) {
          if (!rule.is_in(*workload.pod.spec) || is_known(rule.behaviour, /*is_stored=*/false)) continue;
          found_.push_back({rule.behaviour, workload.meta.place(workload.kind_name(), "spec"), /*is_stored=*/false});
        }
      }
    }
  }

  void find_in_devices(const Inventory& inventory) {
    for (const DeviceClass& known : inventory.device_classes) {
      add(Behaviour::device_claims, known.meta, "DeviceClass");
      if (known.extended_resource.empty()) continue;
      add(Behaviour::device_extended_resources, known.meta, "DeviceClass", "spec.extendedResourceName");
    }
    // Only drivers make slices, so even one that is written by hand describes a cluster that has devices.
    if (!inventory.resource_slices.empty()) {
      found_.push_back(
          {Behaviour::device_claims, inventory.resource_slices[0].meta.place("ResourceSlice"), /*is_stored=*/true});
    }
    for (const ResourceSlice& slice : inventory.resource_slices) {
      add_all(slice_field_rules, slice, slice.meta, "ResourceSlice");
    }
    for (const ResourceClaim& claim : inventory.resource_claims) {
      add_all(claim_field_rules, *claim.spec, claim.meta, "ResourceClaim");
    }
    for (const ResourceClaimTemplate& model : inventory.claim_templates) {
      add_all(claim_field_rules, *model.spec, model.meta, "ResourceClaimTemplate");
    }
    for (const DeviceTaintRule& rule : inventory.device_taint_rules) {
      add(Behaviour::device_taint_rules, rule.meta, "DeviceTaintRule");
      add(Behaviour::device_taints, rule.meta, "DeviceTaintRule");
    }
    if (const std::optional<Place>& place = inventory.coverage.old_device_api()) {
      found_.push_back({Behaviour::device_claims, *place, /*is_stored=*/true});
    }
  }

  template <typename Rules, typename T>
  void add_all(const Rules& rules, const T& object, const Meta& meta, std::string_view kind) {
    for (const FieldRule<T>& rule : rules) {
      if (rule.is_in(object)) add(rule.behaviour, meta, kind, rule.path);
    }
  }

  void add(Behaviour behaviour, const Meta& meta, std::string_view kind, std::string_view path = {}) {
    const bool is_stored = !meta.is_raw();
    if (!is_known(behaviour, is_stored)) found_.push_back({behaviour, meta.place(kind, std::string(path)), is_stored});
  }

  bool is_known(Behaviour behaviour, bool is_stored) const {
    return std::ranges::any_of(
        found_, [&](const GatedField& field) { return field.behaviour == behaviour && field.is_stored == is_stored; });
  }

  std::vector<GatedField> found_;
};

template <typename Rules, typename T>
T without_gated_fields(T object, const Rules& rules, const Release& release) {
  for (const FieldRule<T>& rule : rules) {
    if (!release.has(rule.behaviour)) rule.drop(object);
  }
  return object;
}

void drop_from_pods(Inventory& inventory) {
  std::unordered_map<SharedSpec, SharedSpec> known;
  const auto drop_from = [&](Pod& pod) {
    const auto [entry, is_new] = known.try_emplace(pod.spec);
    if (is_new)
      entry->second = inventory.specs.intern(without_gated_fields(*pod.spec, pod_field_rules, inventory.release));
    pod.spec = entry->second;
  };
  for (Pod& pod : inventory.pods) drop_from(pod);
  for (Workload& revision : inventory.revisions) drop_from(revision.pod);
  for (ObjectList<Workload>& list : inventory.workloads) {
    for (Workload& workload : list) drop_from(workload.pod);
  }
}

void drop_from_devices(Inventory& inventory) {
  const Release& release = inventory.release;
  if (!release.has(Behaviour::device_claims)) {
    inventory.device_classes = {};
    inventory.resource_slices = {};
    inventory.resource_claims = {};
    inventory.claim_templates = {};
  }
  if (!release.has(Behaviour::device_taint_rules) || !release.has(Behaviour::device_taints)) {
    inventory.device_taint_rules = {};
  }
  for (ResourceSlice& slice : inventory.resource_slices) {
    slice = without_gated_fields(std::move(slice), slice_field_rules, release);
  }
  const auto drop_from = [&](std::shared_ptr<const DeviceClaimSpec>& spec) {
    spec = std::make_shared<const DeviceClaimSpec>(without_gated_fields(*spec, claim_field_rules, release));
  };
  for (ResourceClaim& claim : inventory.resource_claims) drop_from(claim.spec);
  for (ResourceClaimTemplate& model : inventory.claim_templates) drop_from(model.spec);
}

void report_gated_field(const GatedField& field, Inventory& inventory) {
  const BehaviourRow& row = row_of(field.behaviour);
  const std::string release = inventory.release.version().minor_text();
  const bool has_gate = inventory.release.feature_gates().find(row.feature_gate).has_value();
  const std::string lack = has_gate
                               ? fmt::format("Kubernetes {} has the feature gate {} off", release, row.feature_gate)
                               : fmt::format("Kubernetes {} lacks the feature {}", release, row.feature_gate);
  if (field.behaviour == Behaviour::toleration_comparisons && !field.is_stored) {
    throw Error::bad_input("a toleration's operator must be Equal or Exists", field.place, lack);
  }
  inventory.notes.warn("feature-off", field.place, fmt::format("{}, so what needs it is ignored", lack));
}

}  // namespace

std::vector<GatedField> gated_fields_of(const Inventory& inventory) { return GatedFieldFinder().find_in(inventory); }

void drop_gated_fields(Inventory& inventory) {
  bool drops_any = false;
  for (const GatedField& field : gated_fields_of(inventory)) {
    if (inventory.release.has(field.behaviour)) continue;
    report_gated_field(field, inventory);
    drops_any = true;
  }
  if (!drops_any) return;
  drop_from_pods(inventory);
  drop_from_devices(inventory);
}

}  // namespace koord::kube
