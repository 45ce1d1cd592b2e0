#include "kube/read/other_kinds.hpp"

#include "base/text.hpp"
#include "kube/workload_kinds/kind_table.hpp"

namespace koord::kube {
namespace {

struct PolicyKind {
  std::string_view group, kind;
  Scope scope;
};

constexpr PolicyKind policy_kinds[] = {
    {"autoscaling", "HorizontalPodAutoscaler", Scope::namespaced},
    {"keda.sh", "ScaledObject", Scope::namespaced},
    {"autoscaling.k8s.io", "VerticalPodAutoscaler", Scope::namespaced},
    {"admissionregistration.k8s.io", "MutatingWebhookConfiguration", Scope::cluster},
    {"admissionregistration.k8s.io", "MutatingAdmissionPolicy", Scope::cluster},
    {"admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding", Scope::cluster},
    {"admissionregistration.k8s.io", "ValidatingAdmissionPolicy", Scope::cluster},
    {"admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding", Scope::cluster},
    {"config.koordinator.sh", "ClusterColocationProfile", Scope::cluster},
};

/// Of an add-on's object, all that can be read; and of any other, only the name.
Meta meta_of_other_kind(const Object& object) {
  try {
    Notes ignored;
    if (is_an_add_ons(object.api_version)) return decode_meta(object.field, Scope::namespaced, ignored);
  } catch (const Error&) {
    // Its own rules for names and labels are not known.
  }
  const auto text_of = [&](std::string_view key) {
    const doc::Field field = object.field["metadata"][key];
    return field.type() == doc::Type::string ? field.text() : "";
  };
  const std::string ns = text_of("namespace");
  return {.name = text_of("name"),
          .ns = ns.empty() ? "default" : ns,
          .uid = text_of("uid"),
          .source = source_of(object.field)};
}

/// It may be a workload, which must not be passed over. A tool's own file, such as a Kustomization, has no spec.
void refuse_if_nameless(const Object& object) {
  if (!is_an_add_ons(object.api_version) || !object.field["spec"]) return;
  const doc::Field metadata = object.field["metadata"];
  if (metadata["name"].value().text().empty() && !metadata["generateName"]) metadata["name"].fail("is missing");
}

/// Null if the input had none so far.
CustomObject* find_earlier(const Object& object, const Meta& meta, ObjectList<CustomObject>& list) {
  CustomObject* earlier = list.find(meta.ns, meta.name);
  if (earlier != nullptr) return Object{earlier->api_version}.group() == object.group() ? earlier : nullptr;
  // The dump shows that the kind is cluster-wide, so the manifest's namespace does not count.
  earlier = list.find("default", meta.name);
  const doc::Field live = earlier != nullptr ? earlier->live.root() : doc::Field();
  return meta.is_raw() && live && !live["metadata"]["namespace"] ? earlier : nullptr;
}

}  // namespace

bool is_built_in_group(std::string_view group) {
  // A group without a dot cannot be an add-on's, so a misspelt "app/v1" is caught too.
  return group.find('.') == std::string_view::npos ||
         is_one_of(group, {"scheduling.k8s.io", "node.k8s.io", "storage.k8s.io", "resource.k8s.io",
                           "kubescheduler.config.k8s.io"});
}

std::optional<Scope> scope_of_plugin_object(const Object& object) {
  const std::string_view group = object.group();
  // Koordinator's settings for colocation. A snapshot has no other ConfigMap, so this one must not stand for the rest.
  if (group.empty() && object.kind == "ConfigMap" && object.field["metadata"].type() == doc::Type::object &&
      object.field["metadata"]["name"].value().text() == "slo-controller-config")
    return Scope::namespaced;
  if (is_one_of(group, {"scheduling.sigs.k8s.io", "scheduling.x-k8s.io"})) return Scope::namespaced;
  if (is_one_of(group, {"scheduling.koordinator.sh", "slo.koordinator.sh", "topology.node.k8s.io"}))
    return Scope::cluster;
  return std::nullopt;
}

std::optional<Scope> scope_of_policy_object(const Object& object) {
  for (const PolicyKind& known : policy_kinds) {
    if (known.kind == object.kind && known.group == object.group()) return known.scope;
  }
  return std::nullopt;
}

void load_other_kind(const Object& object, Inventory& inventory) {
  refuse_if_nameless(object);
  if (object.kind == "Event" || object.field["metadata"].type() != doc::Type::object) return;
  if (object.kind == "NodePool") {
    inventory.notes.warn("nodes-not-provisioned", object.field.place(),
                         "nodes are not provisioned: only the Nodes of the input exist");
  }
  Meta meta = meta_of_other_kind(object);
  if (meta.name.empty()) meta.name = object.field["metadata"]["generateName"].value().text();
  if (meta.name.empty()) return;
  meta.source.order = inventory.objects_read;
  const bool is_raw = meta.is_raw();
  ObjectList<CustomObject>& list = inventory.others[std::string(object.kind)];
  CustomObject* known = find_earlier(object, meta, list);
  if (known != nullptr) {
    known->meta.is_update = known->meta.is_update || known->meta.is_raw() != is_raw;
  } else {
    // Two groups may have kinds of one name.
    meta.is_namesake = list.find(meta.ns, meta.name) != nullptr;
    known = &list.add({std::move(meta), std::string(object.api_version)});
  }
  // A ConfigMap may hold a policy's parameters.
  if (!is_raw && !is_an_add_ons(object.api_version) && object.kind != "ConfigMap") return;
  // A second one from the cluster is an export, which may have been edited.
  doc::Document& kept = is_raw || known->live.root() ? known->manifest : known->live;
  kept = doc::Document(object.field);
}

}  // namespace koord::kube
