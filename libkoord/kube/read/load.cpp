#include "kube/read/load.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "doc/packer.hpp"
#include "doc/read.hpp"
#include "doc/tree_builder.hpp"
#include "kube/admission/update.hpp"
#include "kube/api/fields.hpp"
#include "kube/read/beta_devices.hpp"
#include "kube/read/other_kinds.hpp"

namespace koord::kube {
namespace {

struct Loading {
  const Object& object;
  const LoadOptions& options;
  Inventory& inventory;
  /// If set, it keeps the documents of dumped pods and nodes.
  doc::Packer* packer = nullptr;
};

void note_repeat(const Meta& earlier, const Meta& later, const Loading& loading) {
  const std::string_view kind = loading.object.kind;
  if (!earlier.is_raw() || !later.is_raw() || kind == "Namespace") return;
  const std::string first = fmt::format("{}:{}", *earlier.source.file, earlier.source.line);
  if (kind == "Pod" || kind == "Node") throw Error::bad_input("is already defined at " + first, later.place(kind));
  loading.inventory.notes.warn("object-replaced", later.place(kind), "replaces the one at " + first);
}

void note_moment(std::int64_t seconds, bool is_of_a_manifest, Inventory& inventory) {
  inventory.newest_timestamp = std::max(inventory.newest_timestamp, seconds);
  if (!is_of_a_manifest) inventory.newest_dumped_timestamp = std::max(inventory.newest_dumped_timestamp, seconds);
}

/// What `kubectl apply` makes of a manifest and the cluster's object of its name.
template <typename T>
using Apply = T (*)(const T& manifest, const T& live, const Loading& loading);

template <typename T>
T replace_whole(const T& manifest, const T& /*live*/, const Loading& /*loading*/) {
  return manifest;
}

/// An admission policy, which may come later in the input, judges a manifest whole. Pods can be very many, so of those
/// that come before any policy, only the first are kept.
bool may_meet_a_policy(const Meta& meta, const Loading& loading) {
  constexpr std::size_t pods_kept = 256;
  const Inventory& inventory = loading.inventory;
  if (!meta.is_raw() || meta.ns.empty()) return false;
  return loading.object.kind != "Pod" || inventory.pods.size() < pods_kept ||
         inventory.custom.contains("ValidatingAdmissionPolicy");
}

/// Pods and nodes are most of a dump, and their documents are seldom read.
doc::Document document_to_keep(const Meta& meta, const Loading& loading) {
  const Object& object = loading.object;
  const bool is_packed =
      loading.packer != nullptr && !meta.is_raw() && (object.is_core("Pod") || object.is_core("Node"));
  return is_packed ? loading.packer->pack(object.field) : doc::Document(object.field);
}

/// A manifest is applied over a dumped object of its name, in either order, and so is a later export with the same uid.
template <typename T>
void store(std::type_identity_t<T>&& decoded, ObjectList<T>& list, const Loading& loading,
           Apply<T> apply = replace_whole<T>) {
  Meta& meta = decoded.meta;
  meta.source.order = loading.inventory.objects_read;
  if (meta.name.empty()) {
    meta.name = fmt::format("{}{}", loading.object.field["metadata"]["generateName"].string(), list.size());
  }
  if (!meta.document.root() && (loading.options.keep_documents || may_meet_a_policy(meta, loading)))
    meta.document = document_to_keep(meta, loading);
  note_moment(std::max(meta.created, meta.deleted - std::max<std::int64_t>(0, meta.deletion_grace)), meta.is_raw(),
              loading.inventory);
  if (meta.is_hook) loading.inventory.has_hooks = true;
  T* earlier = list.find(meta.ns, meta.name);
  if (earlier == nullptr) {
    list.add(std::move(decoded));
    return;
  }
  if (earlier->meta.is_hook && meta.is_hook && earlier->meta.hook_events != meta.hook_events) {
    // A chart may give the hooks of two events one name.
    meta.hook_events.add(earlier->meta.hook_events);
  } else {
    note_repeat(earlier->meta, meta, loading);
  }
  const bool met_dumped = earlier->meta.is_raw() != meta.is_raw();
  const bool is_export = !meta.is_raw() && meta.uid == earlier->meta.uid;
  if (!met_dumped && !is_export && !(meta.is_raw() && earlier->meta.is_update)) {
    *earlier = std::move(decoded);
    return;
  }
  const bool manifest_came_first = met_dumped && !meta.is_raw();
  *earlier = manifest_came_first ? apply(*earlier, decoded, loading) : apply(decoded, *earlier, loading);
  earlier->meta.is_update = true;
}

/// Whether the cluster's object is gone by the time that the manifest takes effect.
bool is_made_anew(const Meta& manifest, const Meta& live) { return manifest.is_hook || live.terminating; }

/// The kinds of which a dump has many are decoded on the threads that parse it.
template <typename T>
struct Decoded : doc::Prepared {
  Decoded(const Loading& loading, T (*decode)(const Loading&, Notes&)) : object(decode(loading, notes)) {}

  /// They accept no gap: an object that has one throws here, and is decoded again with the inventory's notes.
  Notes notes;
  T object;
};

template <typename T>
T take_decoded(const Loading& loading, T (*decode)(const Loading&, Notes&)) {
  auto* early = static_cast<Decoded<T>*>(loading.object.field.origin()->prepared);
  if (early == nullptr) return decode(loading, loading.inventory.notes);
  loading.inventory.notes.add_all(early->notes);
  return std::move(early->object);
}

template <typename T>
T decode_kind(const Loading& loading, Notes& notes) {
  return T::decode(loading.object.field, notes);
}

template <auto list>
using ObjectOf = std::remove_reference_t<decltype((std::declval<Inventory&>().*list)[0])>;

template <auto list, Apply<ObjectOf<list>> apply = replace_whole<ObjectOf<list>>>
void load_kind(const Loading& loading) {
  store(take_decoded(loading, decode_kind<ObjectOf<list>>), loading.inventory.*list, loading, apply);
}

template <typename T>
T apply_patch(const T& manifest, const T& live, const Loading& loading) {
  if (manifest.meta.is_hook) return manifest;
  const doc::Document document =
      applied_over(manifest.meta.document.root(), live.meta.document.root(), loading.object.kind);
  T updated = T::decode(document.root(), loading.inventory.notes);
  take_identity(updated.meta, manifest.meta, live.meta, document);
  return updated;
}

/// For a kind that has few objects, and fields that an update keeps or may not change.
template <auto list>
void load_patchable(const Loading& loading) {
  auto object = ObjectOf<list>::decode(loading.object.field, loading.inventory.notes);
  object.meta.document = doc::Document(loading.object.field);
  store(std::move(object), loading.inventory.*list, loading, apply_patch<ObjectOf<list>>);
}

Service apply_service(const Service& manifest, const Service& live, const Loading& /*loading*/) {
  Service updated = manifest;
  updated.live_exposure = live.live_exposure.value_or(live.exposure);
  return updated;
}

/// Applying the manifest of a claim or a volume again does not unbind it.
template <typename T>
T keep_bound(const T& manifest, const T& live, const Loading& /*loading*/) {
  return manifest.meta.is_raw() ? live : manifest;
}

VolumeClaim apply_claim(const VolumeClaim& manifest, const VolumeClaim& live, const Loading& loading) {
  if (!manifest.meta.is_raw() || is_made_anew(manifest.meta, live.meta)) return keep_bound(manifest, live, loading);
  return applied_over(manifest, live);
}

Pod apply_pod(const Pod& manifest, const Pod& live, const Loading& loading) {
  if (!manifest.meta.is_raw() || is_made_anew(manifest.meta, live.meta)) return manifest;
  return applied_over(manifest, live, loading.inventory.specs);
}

Workload apply_workload(const Workload& manifest, const Workload& live, const Loading& loading) {
  if (is_made_anew(manifest.meta, live.meta)) return manifest;
  const auto shared = std::make_shared<const Workload>(live);
  const bool can_patch = manifest.meta.document.root() && live.meta.document.root() && !live.meta.controller;
  Workload updated =
      can_patch ? applied_over(manifest, shared, loading.inventory.specs, loading.inventory.notes) : manifest;
  updated.live = live.live != nullptr ? live.live : shared;
  return updated;
}

Pod decode_pod(const Loading& loading, Notes& notes) {
  return Pod::decode(loading.object.field, loading.inventory.specs, notes);
}

template <Workload::Kind kind>
Workload decode_workload(const Loading& loading, Notes& notes) {
  const doc::Field& field = loading.object.field;
  Workload workload = Workload::decode(field, kind, loading.inventory.specs, notes, loading.options.keep_documents);
  // The other half of an update may yet come. Nobody applies a manifest over what Kubernetes' controllers made.
  if (!is_one_of(workload.meta.controller.kind, {"Deployment", "CronJob"}))
    workload.meta.document = doc::Document(field);
  return workload;
}

bool takes_the_options_namespace(const Object& object, const LoadOptions& options) {
  if (options.ns.empty() || object.field["metadata"].type() != doc::Type::object) return false;
  const BuiltInKind* known = is_built_in_group(object.group()) ? find_built_in_kind(object.kind) : nullptr;
  if (known != nullptr && known->scope == Scope::cluster) return false;
  const doc::Field ns = object.field["metadata"]["namespace"];
  return (!ns || (ns.type() == doc::Type::string && ns.string().empty())) && !object.field["metadata"]["uid"];
}

template <typename T>
std::unique_ptr<doc::Prepared> decoded_early(const Loading& loading) {
  return std::make_unique<Decoded<T>>(loading, decode_kind<T>);
}

std::unique_ptr<doc::Prepared> prepare(const Loading& loading) {
  if (takes_the_options_namespace(loading.object, loading.options)) return nullptr;
  const auto is = [&](std::string_view api_version, std::string_view kind) {
    return loading.object.kind == kind && loading.object.api_version == api_version;
  };
  using enum Workload::Kind;
  if (is("v1", "Pod")) return std::make_unique<Decoded<Pod>>(loading, decode_pod);
  if (is("v1", "Node")) return decoded_early<Node>(loading);
  if (is("apps/v1", "ReplicaSet")) return std::make_unique<Decoded<Workload>>(loading, decode_workload<replica_set>);
  if (is("apps/v1", "Deployment")) return std::make_unique<Decoded<Workload>>(loading, decode_workload<deployment>);
  if (is("v1", "Service")) return decoded_early<Service>(loading);
  if (is("v1", "PersistentVolumeClaim")) return decoded_early<VolumeClaim>(loading);
  if (is("v1", "PersistentVolume")) return decoded_early<PersistentVolume>(loading);
  if (is("policy/v1", "PodDisruptionBudget")) return decoded_early<DisruptionBudget>(loading);
  if (is("resource.k8s.io/v1", "ResourceClaim")) return decoded_early<ResourceClaim>(loading);
  if (is("resource.k8s.io/v1", "ResourceSlice")) return decoded_early<ResourceSlice>(loading);
  return nullptr;
}

void load_pod(const Loading& loading) {
  Pod pod = take_decoded(loading, decode_pod);
  if (pod.start_time != INT64_MAX) note_moment(pod.start_time, pod.meta.is_raw(), loading.inventory);
  store(std::move(pod), loading.inventory.pods, loading, apply_pod);
}

void load_node(const Loading& loading) {
  store(take_decoded(loading, decode_kind<Node>), loading.inventory.nodes, loading);
  for (const doc::Field condition : loading.object.field["status"]["conditions"].items()) {
    if (condition["type"].string("") != "Ready") continue;
    note_moment(parse_timestamp(condition["lastHeartbeatTime"].string("")).value_or(0),
                !is_dumped(loading.object.field), loading.inventory);
  }
}

template <Workload::Kind kind>
void load_workload(const Loading& loading) {
  Inventory& inventory = loading.inventory;
  store(take_decoded(loading, decode_workload<kind>), inventory.workloads_of(kind), loading, apply_workload);
}

void load_revision(const Loading& loading) {
  Inventory& inventory = loading.inventory;
  // The API server does not look into a revision, and an old one may hold what no pod has any more.
  try {
    Notes ignored = inventory.notes.with_same_acceptance();
    auto revision =
        Workload::decode_revision(loading.object.field, inventory.specs, ignored, loading.options.keep_documents);
    if (revision) store(std::move(*revision), inventory.revisions, loading);
  } catch (const Error&) {
    inventory.notes.warn("revision-unread", loading.object.field.place(),
                         "its template cannot be read, so it is left out");
  }
}

struct KindLoader {
  std::string_view kind;
  void (*load)(const Loading&);
};

using enum Workload::Kind;
constexpr KindLoader loaders[] = {
    {"Pod", load_pod},
    {"Node", load_node},
    {"Namespace", load_patchable<&Inventory::namespaces>},
    {"Service", load_kind<&Inventory::services, apply_service>},
    {"LimitRange", load_kind<&Inventory::limit_ranges>},
    {"ResourceQuota", load_patchable<&Inventory::quotas>},
    {"PersistentVolumeClaim", load_kind<&Inventory::volume_claims, apply_claim>},
    {"PersistentVolume", load_kind<&Inventory::volumes, keep_bound<PersistentVolume>>},
    {"ReplicationController", load_workload<replication_controller>},
    {"Deployment", load_workload<deployment>},
    {"ReplicaSet", load_workload<replica_set>},
    {"StatefulSet", load_workload<stateful_set>},
    {"DaemonSet", load_workload<daemon_set>},
    {"Job", load_workload<job>},
    {"CronJob", load_workload<cron_job>},
    {"PodDisruptionBudget", load_kind<&Inventory::budgets>},
    {"PriorityClass", load_patchable<&Inventory::priority_classes>},
    {"RuntimeClass", load_patchable<&Inventory::runtime_classes>},
    {"StorageClass", load_patchable<&Inventory::storage_classes>},
    {"CSINode", load_kind<&Inventory::csi_nodes>},
    {"CSIDriver", load_kind<&Inventory::csi_drivers>},
    {"CSIStorageCapacity", load_kind<&Inventory::storage_capacities>},
    {"VolumeAttachment", load_kind<&Inventory::attachments>},
    {"DeviceClass", load_kind<&Inventory::device_classes>},
    {"ResourceSlice", load_kind<&Inventory::resource_slices>},
    {"ResourceClaim", load_kind<&Inventory::resource_claims, keep_bound<ResourceClaim>>},
    {"ResourceClaimTemplate", load_kind<&Inventory::claim_templates>},
    {"DeviceTaintRule", load_kind<&Inventory::device_taint_rules>},
};

void check_version(const Object& object, std::string_view wanted) {
  if (object.api_version == wanted || object.api_version.empty()) return;
  // These have the same shape as in v1.
  if (object.kind == "DeviceTaintRule" && object.api_version == "resource.k8s.io/v1alpha3") return;
  if (wanted == "resource.k8s.io/v1" && object.api_version == "resource.k8s.io/v1beta2") return;
  object.field["apiVersion"].fail(
      fmt::format("Kubernetes has no {} in {}", object.kind, object.api_version),
      fmt::format("use {0}; if Helm rendered it, give helm template --api-versions {0}/{1}", wanted, object.kind));
}

/// Devices and their claims were of another design while they were alpha.
bool has_old_device_api(const Object& object) {
  return object.api_version.starts_with("resource.k8s.io/v1alpha") && object.kind != "DeviceTaintRule";
}

void load_built_in(const Loading& loading, const BuiltInKind& kind) {
  const Object& object = loading.object;
  if (has_old_device_api(object) && kind.api_version == "resource.k8s.io/v1") {
    loading.inventory.coverage.add_old_device_api(object.field["apiVersion"].place());
    return;
  }
  if (object.api_version == first_beta_device_api && kind.api_version == "resource.k8s.io/v1") {
    convert_beta_device_object(
        object, [&](const Object& converted) { load_built_in({converted, loading.options, loading.inventory}, kind); });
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

/// The result has the status of the live object.
CustomObject apply_custom(const CustomObject& manifest, const CustomObject& live, const Loading& loading) {
  if (is_made_anew(manifest.meta, live.meta)) return manifest;
  CustomObject updated = manifest;
  take_identity(updated.meta, manifest.meta, live.meta,
                applied_over(manifest.meta.document.root(), live.meta.document.root(), loading.object.kind));
  return updated;
}

void load_custom(const Loading& loading, Scope scope, Apply<CustomObject> apply) {
  const Object& object = loading.object;
  CustomObject custom{decode_meta(object.field, scope, loading.inventory.notes), std::string(object.api_version)};
  custom.meta.document = doc::Document(object.field);
  store(std::move(custom), loading.inventory.custom[std::string(object.kind)], loading, apply);
}

void load(const Loading& loading) {
  const auto& [object, options, inventory, packer] = loading;
  if (takes_the_options_namespace(object, options)) {
    doc::TreeBuilder tree(object.field.value().line());
    const doc::Value placed = tree.with(object.field.value(), {"metadata", "namespace"}, tree.string(options.ns));
    const doc::Origin origin{.file = object.field.origin()->file, .root = &placed, .kind = object.kind};
    load({{object.api_version, object.kind, doc::Field(origin)}, options, inventory, packer});
    return;
  }
  ++inventory.objects_read;
  const bool is_built_in = is_built_in_group(object.group());
  if (const BuiltInKind* kind = is_built_in ? find_built_in_kind(object.kind) : nullptr) {
    load_built_in(loading, *kind);
  } else if (is_built_in && object.kind == "KubeSchedulerConfiguration") {
    load_config(loading);
  } else if (object.kind == "ControllerRevision" && object.api_version == "apps/v1") {
    load_revision(loading);
  } else if (const std::optional<Scope> scope = scope_of_plugin_object(object)) {
    load_custom(loading, *scope, object.kind == "Reservation" ? apply_custom : replace_whole<CustomObject>);
  } else if (const std::optional<Scope> own_scope = scope_of_policy_object(object)) {
    load_custom(loading, *own_scope, apply_custom);
  } else {
    load_other_kind(object, inventory);
  }
}

}  // namespace

void load_object(const Object& object, const LoadOptions& options, Inventory& inventory) {
  load({object, options, inventory});
}

void load_objects(const std::vector<std::string>& paths, const LoadOptions& options, Inventory& inventory) {
  doc::Packer packer;
  const Coverage coverage = read_objects(
      paths, [&](const Object& object) { load({object, options, inventory, &packer}); },
      [&](const Object& object) { return prepare({object, options, inventory}); });
  inventory.coverage.add_all(coverage);
  if (!coverage.passed_over().empty()) {
    inventory.notes.assume("files-passed-over",
                           "these files hold no Kubernetes objects: " + some_of(coverage.passed_over()));
  }
  check_expansions(inventory);
}

}  // namespace koord::kube
