#include "kube/admission/request_filter.hpp"

namespace koord::kube {
namespace {

bool names_or_takes_any(const doc::Field& list, std::string_view wanted) {
  for (const doc::Field item : list.items()) {
    if (item.string("") == wanted || item.string("") == "*") return true;
  }
  return false;
}

bool rule_matches(const doc::Field& rule, const AdmissionRequest& request) {
  if (!names_or_takes_any(rule["operations"], request.operation()) ||
      !names_or_takes_any(rule["apiGroups"], request.group()) ||
      !names_or_takes_any(rule["apiVersions"], request.version())) {
    return false;
  }
  const std::string_view scope = rule["scope"].string("*");
  if (scope != "*" && (scope == "Cluster") != request.ns.empty()) return false;
  const std::vector<std::string> names = rule["resourceNames"].strings();
  if (!names.empty() && std::ranges::count(names, request.name) == 0) return false;
  // Any subresource includes none.
  const std::string resource = resource_of_kind(request.kind);
  return std::ranges::any_of(rule["resources"].strings(), [&](const std::string& named) {
    return named == resource || named == "*" || named == "*/*" || named == resource + "/*";
  });
}

bool any_rule_matches(const doc::Field& rules, const AdmissionRequest& request) {
  for (const doc::Field rule : rules.items()) {
    if (rule_matches(rule, request)) return true;
  }
  return false;
}

}  // namespace

Labels labels_of_namespace(std::string_view name, const Inventory& inventory) {
  const Namespace* ns = inventory.namespaces.find(name);
  return ns != nullptr ? ns->meta.labels : Namespace::named(std::string(name)).meta.labels;
}

RequestFilter::RequestFilter(const doc::Field& field, WithoutRules without_rules)
    : rules_(field["rules"] ? field["rules"] : field["resourceRules"]),
      excluded_rules_(field["excludeResourceRules"]),
      namespace_selector_(LabelSelector::decode(field["namespaceSelector"])),
      object_selector_(LabelSelector::decode(field["objectSelector"])),
      without_rules_(without_rules) {}

bool RequestFilter::matches(const AdmissionRequest& request, const Inventory& inventory) const {
  // An absent selector defaults to the empty one.
  const auto selects = [](const LabelSelector& selector, const Labels& labels) {
    return all_accept(selector.requirements, labels);
  };
  const bool is_selected = selects(object_selector_, request.labels) ||
                           (request.old_labels != nullptr && selects(object_selector_, *request.old_labels));
  if (!is_selected || any_rule_matches(excluded_rules_, request)) return false;
  const bool is_named =
      rules_.items().empty() ? without_rules_ == WithoutRules::everything : any_rule_matches(rules_, request);
  if (!is_named || namespace_selector_.requirements.empty()) return is_named;
  if (request.kind == "Namespace") return selects(namespace_selector_, request.labels);
  return request.ns.empty() || selects(namespace_selector_, labels_of_namespace(request.ns, inventory));
}

}  // namespace koord::kube
