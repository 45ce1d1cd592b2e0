// Follows the admission plugin NamespaceLifecycle.
#include "kube/admission/namespaces.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::kube {
namespace {

/// kubectl drops the namespace of a cluster-wide object, and the scope of most other kinds is not known.
bool is_known_to_be_namespaced(std::string_view kind) {
  if (const BuiltInKind* known = find_built_in_kind(kind)) return known->scope == Scope::namespaced;
  return is_one_of(kind, {"ConfigMap", "HorizontalPodAutoscaler", "Ingress", "NetworkPolicy", "Role", "RoleBinding",
                          "Secret", "ServiceAccount"});
}

std::set<std::string_view> existing_namespaces(const Inventory& inventory) {
  std::set<std::string_view> names{"default", "kube-node-lease", "kube-public", "kube-system"};
  for (const Namespace& ns : inventory.namespaces) names.insert(ns.meta.name);
  for_each_list(inventory, [&](std::string_view, const auto& list) {
    std::string_view last;
    for (const auto& object : list) {
      if (object.meta.ns == last || (object.meta.is_raw() && !object.meta.is_update)) continue;
      last = object.meta.ns;
      names.insert(last);
    }
  });
  return names;
}

}  // namespace

void refuse_missing_namespaces(Inventory& inventory) {
  if (!inventory.coverage.has("Namespace")) return;
  const std::set<std::string_view> names = existing_namespaces(inventory);
  for_each_list(inventory, [&](std::string_view kind, const auto& list) {
    if (!is_known_to_be_namespaced(kind)) return;
    for (const auto& object : list) {
      if (!object.meta.is_raw() || names.contains(object.meta.ns)) continue;
      const Place place = object.meta.place(kind, "metadata.namespace");
      const std::string message = fmt::format("namespaces \"{}\" not found", object.meta.ns);
      if (inventory.notes.accepts("missing-namespace")) {
        inventory.notes.warn("missing-namespace", place, message);
        continue;
      }
      const std::string slip = did_you_mean(object.meta.ns, std::vector(names.begin(), names.end()));
      throw Error::bad_input(message, place,
                             fmt::format("{}{}add its Namespace to the input; or, if helm --create-namespace makes it, "
                                         "give --assume missing-namespace",
                                         slip, slip.empty() ? "" : " If not, "));
    }
  });
}

}  // namespace koord::kube
