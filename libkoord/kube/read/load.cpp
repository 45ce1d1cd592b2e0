#include "kube/read/load.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "doc/read.hpp"
#include "kube/read/other_kinds.hpp"

namespace koord::kube {
namespace {

struct Loading {
  const Object& object;
  const LoadOptions& options;
  Inventory& inventory;
};

void note_repeat(const Meta& earlier, const Meta& later, const Loading& loading) {
  const std::string_view kind = loading.object.kind;
  if (!earlier.is_raw() || !later.is_raw() || kind == "Namespace") return;
  const std::string first = fmt::format("{}:{}", *earlier.source.file, earlier.source.line);
  if (kind == "Pod" || kind == "Node") throw Error::bad_input("is already defined at " + first, later.place(kind));
  loading.inventory.notes.warn("object-replaced", later.place(kind), "replaces the one at " + first);
}

/// Returns whether a manifest met a dumped object of its name. The manifest wins, in either order.
template <typename T>
bool store(T decoded, ObjectList<T>& list, const Loading& loading) {
  Meta& meta = decoded.meta;
  meta.source.order = loading.inventory.objects_read;
  if (meta.name.empty()) {
    meta.name = fmt::format("{}{}", loading.object.field["metadata"]["generateName"].string(), list.size());
  }
  if (loading.options.keep_documents && !meta.document.root()) meta.document = doc::Document(loading.object.field);
  T* earlier = list.find(meta.ns, meta.name);
  if (earlier == nullptr) {
    list.add(std::move(decoded));
    return false;
  }
  note_repeat(earlier->meta, meta, loading);
  const bool met_dumped = earlier->meta.is_raw() != meta.is_raw();
  if (!met_dumped || meta.is_raw()) *earlier = std::move(decoded);
  return met_dumped;
}

template <auto list>
void load_kind(const Loading& loading) {
  auto& objects = loading.inventory.*list;
  using T = std::remove_reference_t<decltype(objects[0])>;
  store(T::decode(loading.object.field, loading.inventory.notes), objects, loading);
}

/// Applying a claim's manifest again does not unbind it, so the dumped one is kept.
template <auto list>
void load_claim(const Loading& loading) {
  auto& claims = loading.inventory.*list;
  auto claim = std::remove_reference_t<decltype(claims[0])>::decode(loading.object.field, loading.inventory.notes);
  if (auto* earlier = claims.find(claim.meta.ns, claim.meta.name);
      earlier && earlier->meta.is_raw() != claim.meta.is_raw()) {
    if (claim.meta.is_raw()) return;
    earlier->meta.uid = claim.meta.uid;
  }
  store(std::move(claim), claims, loading);
}

/// Pods and nodes are most of a dump, so they are decoded on the threads that parse it.
template <typename T>
struct Decoded : doc::Prepared {
  Decoded(const doc::Field& field, Inventory& inventory) : object(decode(field, inventory, notes)) {}

  static T decode(const doc::Field& field, Inventory& inventory, Notes& into) {
    if constexpr (std::same_as<T, Pod>) {
      return Pod::decode(field, inventory.specs, into);
    } else {
      return T::decode(field, into);
    }
  }

  /// They accept no gap: an object that has one throws here, and is decoded again with the inventory's notes.
  Notes notes;
  T object;
};

template <typename T, ObjectList<T> Inventory::* list>
void load_prepared(const Loading& loading) {
  Inventory& inventory = loading.inventory;
  auto* early = static_cast<Decoded<T>*>(loading.object.field.origin()->prepared);
  if (early != nullptr) inventory.notes.add_all(early->notes);
  store(early != nullptr ? std::move(early->object)
                         : Decoded<T>::decode(loading.object.field, inventory, inventory.notes),
        inventory.*list, loading);
}

std::unique_ptr<doc::Prepared> prepare(const Object& object, Inventory& inventory) {
  if (object.api_version != "v1") return nullptr;
  if (object.kind == "Pod") return std::make_unique<Decoded<Pod>>(object.field, inventory);
  return object.kind == "Node" ? std::make_unique<Decoded<Node>>(object.field, inventory) : nullptr;
}

/// Applying a manifest without replicas, as one for an autoscaler is, leaves the running workload's number alone.
void carry_replicas_over(Workload& later, const Loading& loading) {
  const auto leaves_them_out = [](const Workload& workload, const doc::Field& written) {
    return workload.meta.is_raw() && workload.has_replicas() && written && !written["spec"]["replicas"];
  };
  // The dump may yet come, and only the document tells the default from a 1 that was written.
  if (leaves_them_out(later, loading.object.field)) later.meta.document = doc::Document(loading.object.field);
  Workload* earlier = loading.inventory.workloads_of(later.kind).find(later.meta.ns, later.meta.name);
  if (earlier == nullptr || earlier->meta.is_raw() == later.meta.is_raw()) return;
  const auto [manifest, dumped] = later.meta.is_raw() ? std::pair(&later, earlier) : std::pair(earlier, &later);
  if (!leaves_them_out(*manifest, manifest->meta.document.root())) return;
  manifest->replicas = dumped->replicas;
  loading.inventory.notes.assume("replicas-kept", fmt::format("{} does not set replicas, so it keeps the cluster's {}",
                                                              manifest->title(), manifest->replicas));
}

template <Workload::Kind kind>
void load_workload(const Loading& loading) {
  Inventory& inventory = loading.inventory;
  Workload workload =
      Workload::decode(loading.object.field, kind, inventory.specs, inventory.notes, loading.options.keep_documents);
  carry_replicas_over(workload, loading);
  Inventory::Replacement name{kind, workload.meta.ns, workload.meta.name};
  if (store(std::move(workload), inventory.workloads_of(kind), loading)) inventory.replacements.push_back(name);
}

struct KindLoader {
  std::string_view kind;
  void (*load)(const Loading&);
};

using enum Workload::Kind;
constexpr KindLoader loaders[] = {
    {"Pod", load_prepared<Pod, &Inventory::pods>},
    {"Node", load_prepared<Node, &Inventory::nodes>},
    {"Namespace", load_kind<&Inventory::namespaces>},
    {"Service", load_kind<&Inventory::services>},
    {"LimitRange", load_kind<&Inventory::limit_ranges>},
    {"ResourceQuota", load_kind<&Inventory::quotas>},
    {"PersistentVolumeClaim", load_claim<&Inventory::volume_claims>},
    {"PersistentVolume", load_claim<&Inventory::volumes>},
    {"ReplicationController", load_workload<replication_controller>},
    {"Deployment", load_workload<deployment>},
    {"ReplicaSet", load_workload<replica_set>},
    {"StatefulSet", load_workload<stateful_set>},
    {"DaemonSet", load_workload<daemon_set>},
    {"Job", load_workload<job>},
    {"CronJob", load_workload<cron_job>},
    {"PodDisruptionBudget", load_kind<&Inventory::budgets>},
    {"PriorityClass", load_kind<&Inventory::priority_classes>},
    {"RuntimeClass", load_kind<&Inventory::runtime_classes>},
    {"StorageClass", load_kind<&Inventory::storage_classes>},
    {"CSINode", load_kind<&Inventory::csi_nodes>},
    {"CSIDriver", load_kind<&Inventory::csi_drivers>},
    {"CSIStorageCapacity", load_kind<&Inventory::storage_capacities>},
    {"VolumeAttachment", load_kind<&Inventory::attachments>},
    {"DeviceClass", load_kind<&Inventory::device_classes>},
    {"ResourceSlice", load_kind<&Inventory::resource_slices>},
    {"ResourceClaim", load_claim<&Inventory::resource_claims>},
    {"ResourceClaimTemplate", load_kind<&Inventory::claim_templates>},
};

void check_version(const Object& object, std::string_view wanted) {
  if (object.api_version == wanted || object.api_version.empty()) return;
  // It has the same shape as v1.
  if (wanted == "resource.k8s.io/v1" && object.api_version == "resource.k8s.io/v1beta2") return;
  object.field["apiVersion"].fail(fmt::format("Kubernetes 1.34 has no {} in {}", object.kind, object.api_version),
                                  fmt::format("use {}", wanted));
}

/// Devices and their claims had another shape before v1beta2.
bool has_old_device_api(const Object& object) {
  return object.api_version == "resource.k8s.io/v1beta1" || object.api_version.starts_with("resource.k8s.io/v1alpha");
}

void load_built_in(const Loading& loading, const BuiltInKind& kind) {
  const Object& object = loading.object;
  if (has_old_device_api(object) && kind.api_version == "resource.k8s.io/v1") {
    loading.inventory.coverage.add_old_device_api(object.field["apiVersion"].place());
    return;
  }
  check_version(object, kind.api_version);
  std::ranges::find(loaders, kind.name, &KindLoader::kind)->load(loading);
}

void load_config(const Loading& loading) {
  check_version(loading.object, "kubescheduler.config.k8s.io/v1");
  doc::refuse_repeated_keys(loading.object.field);
  loading.inventory.scheduler_config = doc::Document(loading.object.field);
}

void load_custom(const Loading& loading, Scope scope) {
  const Object& object = loading.object;
  CustomObject custom{decode_meta(object.field, scope, loading.inventory.notes), std::string(object.api_version)};
  custom.meta.document = doc::Document(object.field);
  store(std::move(custom), loading.inventory.custom[std::string(object.kind)], loading);
}

}  // namespace

void load_object(const Object& object, const LoadOptions& options, Inventory& inventory) {
  const Loading loading{object, options, inventory};
  ++inventory.objects_read;
  const bool is_built_in = is_built_in_group(object.group());
  if (const BuiltInKind* kind = is_built_in ? find_built_in_kind(object.kind) : nullptr) {
    load_built_in(loading, *kind);
  } else if (is_built_in && object.kind == "KubeSchedulerConfiguration") {
    load_config(loading);
  } else if (const std::optional<Scope> scope = scope_of_plugin_object(object)) {
    load_custom(loading, *scope);
  } else {
    account_for_other_kind(object, inventory.notes);
  }
}

void load_objects(const std::vector<std::string>& paths, const LoadOptions& options, Inventory& inventory) {
  const Coverage coverage = read_objects(
      paths, [&](const Object& object) { load_object(object, options, inventory); },
      [&](const Object& object) { return prepare(object, inventory); });
  inventory.coverage.add_all(coverage);
}

}  // namespace koord::kube
