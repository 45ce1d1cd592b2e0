#include "kube/admission/policy_variables.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/tree_builder.hpp"
#include "kube/api/defaulted.hpp"
#include "kube/api/resource_names.hpp"
#include "kube/write/encode.hpp"

namespace koord::kube {
namespace {

cel::Value cel_text(std::string_view text) { return std::string(text); }

cel::Value cel_map(std::initializer_list<std::pair<std::string_view, cel::Value>> entries) {
  cel::Value::Items items;
  for (const auto& [key, value] : entries) items.insert(items.end(), {cel_text(key), value});
  return {cel::Kind::map, std::move(items)};
}

cel::Value cel_labels(const Labels& labels) {
  cel::Value::Items items;
  for (const auto& [key, value] : labels) items.insert(items.end(), {cel_text(key), cel_text(value)});
  return {cel::Kind::map, std::move(items)};
}

cel::Value with_entry(const cel::Value& map, std::string_view key, cel::Value value) {
  cel::Value::Items items;
  for (std::size_t at = 0; at < map.items().size(); at += 2) {
    if (map.items()[at].text() != key) items.insert(items.end(), {map.items()[at], map.items()[at + 1]});
  }
  items.insert(items.end(), {cel_text(key), std::move(value)});
  return {cel::Kind::map, std::move(items)};
}

/// kube-controller-manager gives each controller a service account, as kubeadm and the managed clusters have it.
cel::Value user_who_creates(const Meta& pod) {
  if (!pod.controller) return cel::Value::unknown("who applies the manifest is not known");
  const std::map<std::string_view, std::string_view> accounts{{"DaemonSet", "daemon-set"},
                                                              {"Job", "job"},
                                                              {"ReplicaSet", "replicaset"},
                                                              {"ReplicationController", "replication"},
                                                              {"StatefulSet", "statefulset"}};
  const auto account = accounts.find(pod.controller.kind);
  if (account == accounts.end()) return cel::Value::unknown("who creates the pod is not known");
  const cel::Value groups(cel::Kind::list,
                          {cel_text("system:serviceaccounts"), cel_text("system:serviceaccounts:kube-system"),
                           cel_text("system:authenticated")});
  return cel_map({{"username", fmt::format("system:serviceaccount:kube-system:{}-controller", account->second)},
                  {"groups", groups},
                  {"uid", cel::Value::unknown("a controller's uid is not known")},
                  {"extra", cel::Value::unknown("a controller's credentials are not known")}});
}

cel::Value request_variable(const AdmissionRequest& request, cel::Value user) {
  const cel::Value version = cel_map({{"group", cel_text(request.group())}, {"version", cel_text(request.version())}});
  const cel::Value kind = with_entry(version, "kind", cel_text(request.kind));
  const cel::Value resource = with_entry(version, "resource", resource_of_kind(request.kind));
  const cel::Value variable = cel_map({{"kind", kind},
                                       {"requestKind", kind},
                                       {"resource", resource},
                                       {"requestResource", resource},
                                       {"name", cel_text(request.name)},
                                       {"operation", cel_text(request.operation())},
                                       {"userInfo", std::move(user)},
                                       {"dryRun", false},
                                       {"options", cel::Value::unknown("a request's options are not known")}});
  return request.ns.empty() ? variable : with_entry(variable, "namespace", cel_text(request.ns));
}

cel::Value namespace_variable(std::string_view name, const Inventory& inventory) {
  if (name.empty()) return {};
  cel::Value metadata =
      cel_map({{"name", cel_text(name)}, {"labels", cel_labels(labels_of_namespace(name, inventory))}});
  const Namespace* ns = inventory.namespaces.find(name);
  const doc::Field annotations = ns != nullptr ? ns->meta.document.root()["metadata"]["annotations"] : doc::Field();
  if (inventory.coverage.taken_at() && (ns == nullptr || !ns->meta.is_raw())) {
    metadata = with_entry(metadata, "annotations", cel::Value::unknown("a snapshot lacks a namespace's annotations"));
  } else if (!annotations.members().empty()) {
    metadata = with_entry(metadata, "annotations", cel_value_of(annotations.value()));
  }
  return cel_map({{"metadata", metadata}, {"status", cel_map({{"phase", cel_text("Active")}})}});
}

cel::Variables variables_around(const AdmissionRequest& request, cel::Value object, cel::Value old_object,
                                cel::Value user, const Inventory& inventory) {
  return {{"object", std::move(object)},
          {"oldObject", std::move(old_object)},
          {"request", request_variable(request, std::move(user))},
          {"namespaceObject", namespace_variable(request.ns, inventory)},
          {"authorizer", cel::Value::unknown("the authorizer is not modelled")}};
}

doc::Value with_item(const doc::Value& object, std::string_view key, const doc::Value& item, doc::TreeBuilder& tree) {
  std::vector<doc::Value> items;
  if (const doc::Value* list = object.find(key)) items.assign(list->children().begin(), list->children().end());
  items.push_back(item);
  return tree.with(object, {key}, tree.array(items));
}

/// Follows plugin/pkg/admission/serviceaccount/admission.go, for an account that does not turn its token off.
doc::Value with_service_account(const doc::Field& written, doc::TreeBuilder& tree) {
  static const doc::Document token = doc::parse(R"(
mount: {name: kube-api-access-xxxxx, readOnly: true, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}
volume:
  name: kube-api-access-xxxxx
  projected:
    sources:
    - serviceAccountToken: {expirationSeconds: 3607, path: token}
    - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
    - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
)",
                                                "a service account's token");
  doc::Value spec = written.value();
  if (written["serviceAccountName"].string("").empty() && written["serviceAccount"].string("").empty()) {
    spec = tree.with(spec, {"serviceAccountName"}, tree.string("default"));
  }
  if (!written["automountServiceAccountToken"].boolean(true)) return spec;
  const doc::Field mount = token.root()["mount"];
  bool needs_volume = false;
  for (const std::string_view key : {"initContainers", "containers"}) {
    std::vector<doc::Value> containers;
    for (const doc::Field container : written[key].items()) {
      bool has_own = false;
      for (const doc::Field own : container["volumeMounts"].items()) {
        has_own = has_own || own["mountPath"].string("") == mount["mountPath"].string();
      }
      containers.push_back(has_own ? container.value()
                                   : with_item(container.value(), "volumeMounts", mount.value(), tree));
      needs_volume = needs_volume || !has_own;
    }
    spec = tree.with(spec, {key}, tree.array(containers));
  }
  return needs_volume ? with_item(spec, "volumes", token.root()["volume"].value(), tree) : spec;
}

}  // namespace

cel::Value cel_value_of(const doc::Value& value) {
  cel::Value::Items items;
  switch (value.type()) {
    case doc::Type::null: return {};
    case doc::Type::boolean: return value.text() == "true";
    case doc::Type::string: return cel_text(value.text());
    case doc::Type::number:
      if (const std::optional<std::int64_t> whole = parse_integer(value.text())) return *whole;
      return parse_real(value.text()).value_or(0);
    case doc::Type::array:
      for (const doc::Value& item : value.children()) items.push_back(cel_value_of(item));
      return {cel::Kind::list, std::move(items)};
    case doc::Type::object: break;
  }
  for (const doc::Value& member : value.children())
    items.insert(items.end(), {cel_text(member.key()), cel_value_of(member)});
  return {cel::Kind::map, std::move(items)};
}

cel::Variables variables_of_manifest(const AdmissionRequest& request, const doc::Field& manifest,
                                     const doc::Field& live, const Inventory& inventory) {
  const auto value_of = [&](const doc::Field& written) {
    const cel::Value object = cel_value_of(defaulted(written, request.kind).root().value());
    const cel::Value* metadata = object.find(cel_text("metadata"));
    if (request.ns.empty() || metadata == nullptr || metadata->kind != cel::Kind::map) return object;
    return with_entry(object, "metadata", with_entry(*metadata, "namespace", cel_text(request.ns)));
  };
  cel::Value old_object;
  if (request.old_labels != nullptr) {
    old_object = live ? value_of(live) : cel::Value::unknown("the input lacks parts of the cluster's object");
  }
  return variables_around(request, value_of(manifest), std::move(old_object), user_who_creates({}), inventory);
}

cel::Variables variables_of_pod(const Pod& pod, const doc::Field& written, const Inventory& inventory) {
  Pod shown = pod;
  shown.meta.document = written ? doc::Document(written) : doc::Document();
  if (pod.generated) shown.meta.name += pod.meta.controller.kind == "StatefulSet" ? "-0" : "-xxxxx";
  const doc::Document encoded = doc::parse_json(
      doc::json_text([&](doc::Writer& out) { write_pod(out, shown, {.as_created = true}); }), "a new pod");
  const doc::Field spec = encoded.root()["spec"];

  doc::TreeBuilder tree;
  // The encoder spells out a toleration's operator, which has no default.
  std::vector<doc::Value> tolerations;
  for (const doc::Field toleration : spec["tolerations"].items()) {
    const doc::Field::Children own = written["spec"]["tolerations"].items();
    const std::size_t at = tolerations.size();
    const bool lacks_operator =
        at < own.size() && !own[at]["operator"] && own[at]["key"].string("") == toleration["key"].string("");
    tolerations.push_back(lacks_operator ? tree.without(toleration.value(), "operator") : toleration.value());
  }
  doc::Value object = tree.with(encoded.root().value(), {"spec"}, with_service_account(spec, tree));
  object = tree.with(object, {"spec", "tolerations"}, tree.array(tolerations));
  if (pod.generated)
    object = tree.with(object, {"metadata", "generateName"}, tree.string(pod.meta.controller.name + "-"));
  const doc::Document whole = defaulted(doc::TreeBuilder::document(object, written).root(), "Pod");
  return variables_around(AdmissionRequest::to_create(shown.meta), cel_value_of(whole.root().value()), {},
                          user_who_creates(pod.meta), inventory);
}

}  // namespace koord::kube
