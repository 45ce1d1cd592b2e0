#include "kube/read/load.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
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
  if (earlier == nullptr) return list.add(std::move(decoded)), false;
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

void load_config(const Loading& loading) { loading.inventory.scheduler_config = doc::Document(loading.object.field); }

struct KnownKind {
  std::string_view kind;
  std::string_view api_version;
  void (*load)(const Loading&);
};

using enum Workload::Kind;
constexpr std::string_view storage = "storage.k8s.io/v1", resource = "resource.k8s.io/v1";
constexpr KnownKind known_kinds[] = {
    {"Pod", "v1", load_prepared<Pod, &Inventory::pods>},
    {"Node", "v1", load_prepared<Node, &Inventory::nodes>},
    {"Namespace", "v1", load_kind<&Inventory::namespaces>},
    {"Service", "v1", load_kind<&Inventory::services>},
    {"LimitRange", "v1", load_kind<&Inventory::limit_ranges>},
    {"ResourceQuota", "v1", load_kind<&Inventory::quotas>},
    {"PersistentVolumeClaim", "v1", load_claim<&Inventory::volume_claims>},
    {"PersistentVolume", "v1", load_claim<&Inventory::volumes>},
    {"ReplicationController", "v1", load_workload<replication_controller>},
    {"Deployment", "apps/v1", load_workload<deployment>},
    {"ReplicaSet", "apps/v1", load_workload<replica_set>},
    {"StatefulSet", "apps/v1", load_workload<stateful_set>},
    {"DaemonSet", "apps/v1", load_workload<daemon_set>},
    {"Job", "batch/v1", load_workload<job>},
    {"CronJob", "batch/v1", load_workload<cron_job>},
    {"PodDisruptionBudget", "policy/v1", load_kind<&Inventory::budgets>},
    {"PriorityClass", "scheduling.k8s.io/v1", load_kind<&Inventory::priority_classes>},
    {"RuntimeClass", "node.k8s.io/v1", load_kind<&Inventory::runtime_classes>},
    {"StorageClass", storage, load_kind<&Inventory::storage_classes>},
    {"CSINode", storage, load_kind<&Inventory::csi_nodes>},
    {"CSIDriver", storage, load_kind<&Inventory::csi_drivers>},
    {"CSIStorageCapacity", storage, load_kind<&Inventory::storage_capacities>},
    {"VolumeAttachment", storage, load_kind<&Inventory::attachments>},
    {"DeviceClass", resource, load_kind<&Inventory::device_classes>},
    {"ResourceSlice", resource, load_kind<&Inventory::resource_slices>},
    {"ResourceClaim", resource, load_claim<&Inventory::resource_claims>},
    {"ResourceClaimTemplate", resource, load_kind<&Inventory::claim_templates>},
    {"KubeSchedulerConfiguration", "kubescheduler.config.k8s.io/v1", load_config},
};

void check_version(const Object& object, const KnownKind& known) {
  // v1beta2 has the same shape as v1.
  if (object.api_version == known.api_version || object.api_version.empty()) return;
  if (known.api_version == resource && object.api_version == "resource.k8s.io/v1beta2") return;
  const doc::Field version = object.field["apiVersion"];
  const std::string hint = fmt::format("use {}", known.api_version);
  if (known.api_version == resource && object.group() == "resource.k8s.io") {
    throw Error::not_modelled(fmt::format("{} is not modelled", object.api_version), version.place(), hint);
  }
  version.fail(fmt::format("Kubernetes 1.34 has no {} in {}", object.kind, object.api_version), hint);
}

void refuse_misspelt_kind(const Object& object) {
  std::vector<std::string_view> kinds;
  for (const KnownKind& known : known_kinds) {
    if (known.api_version == object.api_version) kinds.push_back(known.kind);
  }
  if (const std::string hint = did_you_mean(object.kind, kinds); !hint.empty()) {
    object.field["kind"].fail(fmt::format("there is no kind \"{}\"", object.kind), hint);
  }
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
  if (is_built_in_group(object.group())) {
    for (const KnownKind& known : known_kinds) {
      if (known.kind == object.kind) return check_version(object, known), known.load(loading);
    }
    refuse_misspelt_kind(object);
  }
  if (const std::optional<Scope> scope = scope_of_plugin_object(object)) return load_custom(loading, *scope);
  account_for_other_kind(object, inventory.notes);
}

void load_objects(const std::vector<std::string>& paths, const LoadOptions& options, Inventory& inventory) {
  for (const std::string& path : paths) {
    const std::uint32_t before = inventory.objects_read;
    read_objects(
        {path}, [&](const Object& object) { load_object(object, options, inventory); },
        [&](const Object& object) { return prepare(object, inventory); });
    // A failed export, or a failed command before a pipe, would otherwise pass for a release that fits.
    if (inventory.objects_read == before)
      inventory.notes.warn("empty-input", {.file = path == "-" ? "<stdin>" : path}, "holds no objects");
  }
}

}  // namespace koord::kube
