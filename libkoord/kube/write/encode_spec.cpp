#include "kube/write/encode_spec.hpp"

#include <algorithm>

namespace koord::kube::encoding {
namespace {

doc::Field item_at(const doc::Field& list, std::size_t index) {
  return index < list.items().size() ? list.items()[index] : doc::Field();
}

doc::Field item_named(const doc::Field& list, std::string_view name) {
  for (const doc::Field item : list.items()) {
    if (item["name"].string("") == name) return item;
  }
  return {};
}

/// Calls `write_members(item, what was written for it)` inside an object for each item.
template <typename Items, typename Write>
void put_objects(doc::Writer& out, std::string_view key, const Items& items, const doc::Field& parent,
                 Write write_members) {
  if (items.empty()) return;
  out.key(key).begin_array();
  for (std::size_t index = 0; index < items.size(); ++index) {
    out.begin_object();
    write_members(items[index], item_at(parent[key], index));
    out.end();
  }
  out.end();
}

void put_strings(doc::Writer& out, std::string_view key, const std::vector<std::string>& strings) {
  if (!strings.empty()) out.array_member(key, strings);
}

void put_resources(doc::Writer& out, const ResourceList& requests, const ResourceList& limits,
                   const doc::Field& written) {
  if (requests.empty() && limits.empty() && !written) return;
  out.key("resources").begin_object();
  put_amounts(out, "limits", limits, written["limits"]);
  put_amounts(out, "requests", requests, written["requests"]);
  copy_members_except(out, written, {"limits", "requests"});
  out.end();
}

void put_containers(doc::Writer& out, std::string_view key, const std::vector<Container>& containers,
                    const doc::Field& spec) {
  put_objects(out, key, containers, spec, [&](const Container& container, const doc::Field& written) {
    put_text(out, "name", container.name);
    put_text(out, "image", container.image);
    copy_members_except(out, written, {"name", "image", "ports", "resources"});
    if (container.restarts_always && !written["restartPolicy"]) out.member("restartPolicy", "Always");
    put_objects(out, "ports", container.ports, written, [&](const Port& port, const doc::Field& written_port) {
      put_text(out, "name", written_port["name"].value().text());
      out.member("containerPort", port.container_port).member("protocol", port.protocol);
      if (port.host_port != 0) out.member("hostPort", port.host_port);
      put_text(out, "hostIP", port.host_ip);
    });
    put_resources(out, container.requests, container.limits, written["resources"]);
  });
}

void put_requirements(doc::Writer& out, std::string_view key, std::span<const Requirement> requirements) {
  put_objects(out, key, requirements, {}, [&](const Requirement& requirement, const doc::Field&) {
    out.member("key", requirement.key);
    out.member("operator", Requirement::operator_names[static_cast<int>(requirement.op)]);
    put_strings(out, "values", requirement.values);
  });
}

/// Decoding puts matchLabels first among the requirements, so those that were written that way stay that way.
void put_selector(doc::Writer& out, std::string_view key, const LabelSelector& selector, const doc::Field& parent) {
  if (selector.is_null) return;
  std::span<const Requirement> rest = selector.requirements;
  Labels labels;
  for (const doc::Field label : parent[key]["matchLabels"].members()) {
    if (rest.empty() || rest[0] != Requirement{std::string(label.key()), Requirement::Operator::in, {label.text()}}) {
      break;
    }
    labels.set(label.key(), label.text());
    rest = rest.subspan(1);
  }
  out.key(key).begin_object();
  put_labels(out, "matchLabels", labels);
  put_requirements(out, "matchExpressions", rest);
  out.end();
}

void put_node_affinity(doc::Writer& out, const NodeAffinity& affinity) {
  if (affinity == NodeAffinity()) return;
  const auto write_term = [&](const NodeTerm& term, const doc::Field&) {
    put_requirements(out, "matchExpressions", term.expressions);
    put_requirements(out, "matchFields", term.fields);
  };
  out.key("nodeAffinity").begin_object();
  if (affinity.required) {
    out.key(required_key).begin_object();
    put_objects(out, "nodeSelectorTerms", affinity.required->terms, {}, write_term);
    out.end();
  }
  put_objects(out, preferred_key, affinity.preferred, {}, [&](const auto& preference, const doc::Field& none) {
    out.member("weight", preference.weight).key("preference").begin_object();
    write_term(preference.term, none);
    out.end();
  });
  out.end();
}

void put_pod_affinity(doc::Writer& out, std::string_view key, const PodAffinity& affinity, const doc::Field& parent) {
  if (affinity.empty()) return;
  const auto write_term = [&](const AffinityTerm& term, const doc::Field& written) {
    put_selector(out, "labelSelector", term.selector, written);
    out.member("topologyKey", term.topology_key);
    put_strings(out, "namespaces", term.namespaces);
    put_selector(out, "namespaceSelector", term.namespace_selector, written);
    put_strings(out, "matchLabelKeys", term.match_label_keys);
    put_strings(out, "mismatchLabelKeys", term.mismatch_label_keys);
  };
  out.key(key).begin_object();
  put_objects(out, required_key, affinity.required, parent[key], write_term);
  put_objects(out, preferred_key, affinity.preferred, parent[key], [&](const auto& term, const doc::Field& written) {
    out.member("weight", term.weight).key("podAffinityTerm").begin_object();
    write_term(term, written["podAffinityTerm"]);
    out.end();
  });
  out.end();
}

void put_affinity(doc::Writer& out, const PodSpec& spec, const doc::Field& written) {
  if (spec.node_affinity == NodeAffinity() && spec.pod_affinity.empty() && spec.pod_anti_affinity.empty()) return;
  out.key("affinity").begin_object();
  put_node_affinity(out, spec.node_affinity);
  put_pod_affinity(out, "podAffinity", spec.pod_affinity, written);
  put_pod_affinity(out, "podAntiAffinity", spec.pod_anti_affinity, written);
  out.end();
}

void put_spread(doc::Writer& out, const std::vector<SpreadConstraint>& spread, const doc::Field& spec) {
  put_objects(out, "topologySpreadConstraints", spread, spec, [&](const auto& rule, const doc::Field& written) {
    out.member("maxSkew", rule.max_skew).member("topologyKey", rule.topology_key);
    out.member("whenUnsatisfiable", rule.is_hard ? "DoNotSchedule" : "ScheduleAnyway");
    put_selector(out, "labelSelector", rule.selector, written);
    if (rule.min_domains != 1) out.member("minDomains", rule.min_domains);
    if (!rule.honours_node_affinity) out.member("nodeAffinityPolicy", "Ignore");
    if (rule.honours_taints) out.member("nodeTaintsPolicy", "Honor");
    put_strings(out, "matchLabelKeys", rule.match_label_keys);
  });
}

void put_tolerations(doc::Writer& out, const Tolerations& tolerations) {
  put_objects(out, "tolerations", tolerations, {}, [&](const Toleration& toleration, const doc::Field&) {
    put_text(out, "key", toleration.key);
    const std::string_view plain_operator = toleration.any_value ? "Exists" : "Equal";
    out.member("operator", toleration.compares() ? toleration.comparison : plain_operator);
    put_text(out, "value", toleration.value);
    put_text(out, "effect", effect_name(toleration.effect));
    if (toleration.seconds) out.member("tolerationSeconds", *toleration.seconds);
  });
}

/// A StatefulSet's claims take the place of the template's volumes of their names, and come last.
void put_volumes(doc::Writer& out, const std::vector<Volume>& volumes, const doc::Field& written) {
  std::vector<const Volume*> added;
  for (const Volume& volume : volumes) {
    if (volume.claim.empty()) continue;
    const doc::Field claim = item_named(written, volume.name)["persistentVolumeClaim"];
    if (claim["claimName"].string("") != volume.claim) added.push_back(&volume);
  }
  if (added.empty() && written.items().empty()) return;
  out.key("volumes").begin_array();
  for (const doc::Field volume : written.items()) {
    const auto replaces_it = [&](const Volume* other) { return other->name == volume["name"].string(""); };
    if (std::none_of(added.begin(), added.end(), replaces_it)) out.value(volume.value());
  }
  for (const Volume* volume : added) {
    out.begin_object().member("name", volume->name);
    out.key("persistentVolumeClaim").begin_object().member("claimName", volume->claim).end().end();
  }
  out.end();
}

}  // namespace

void copy_members_except(doc::Writer& out, const doc::Field& written, FieldNames replaced) {
  for (const doc::Field member : written.members()) {
    if (member && std::find(replaced.begin(), replaced.end(), member.key()) == replaced.end()) {
      out.member(member.key(), member.value());
    }
  }
}

void put_text(doc::Writer& out, std::string_view key, std::string_view text) {
  if (!text.empty()) out.member(key, text);
}

void put_labels(doc::Writer& out, std::string_view key, const Labels& labels) {
  if (labels.empty()) return;
  out.key(key).begin_object();
  for (const auto& [name, value] : labels) out.member(name, value);
  out.end();
}

void put_amounts(doc::Writer& out, std::string_view key, const ResourceList& amounts, const doc::Field& written) {
  if (amounts.empty()) return;
  out.key(key).begin_object();
  for (const auto& [name, amount] : amounts) {
    const std::string_view spelling = written[name].value().text();
    out.member(name, Quantity::parse(spelling) == amount ? std::string(spelling) : amount.text());
  }
  out.end();
}

void write_spec(doc::Writer& out, const PodSpec& spec, std::string_view node_name, const doc::Field& written) {
  out.begin_object();
  put_text(out, "nodeName", node_name);
  put_containers(out, "initContainers", spec.init_containers, written);
  put_containers(out, "containers", spec.containers, written);
  put_resources(out, spec.requests, spec.limits, written["resources"]);
  put_amounts(out, "overhead", spec.overhead, written["overhead"]);
  put_labels(out, "nodeSelector", spec.node_selector);
  put_affinity(out, spec, written["affinity"]);
  put_spread(out, spec.spread, written);
  put_tolerations(out, spec.tolerations);
  put_volumes(out, spec.volumes, written["volumes"]);
  put_objects(out, "resourceClaims", spec.resource_claims, {}, [&](const ClaimReference& claim, const doc::Field&) {
    out.member("name", claim.name);
    put_text(out, "resourceClaimName", claim.claim);
    put_text(out, "resourceClaimTemplateName", claim.claim_template);
  });
  put_objects(out, "schedulingGates", spec.scheduling_gates, {},
              [&](const std::string& gate, const doc::Field&) { out.member("name", gate); });
  put_text(out, "schedulerName", spec.scheduler_name);
  put_text(out, "priorityClassName", spec.priority_class);
  put_text(out, "runtimeClassName", spec.runtime_class);
  if (spec.priority) out.member("priority", *spec.priority);
  if (spec.may_preempt) out.member("preemptionPolicy", *spec.may_preempt ? "PreemptLowerPriority" : "Never");
  if (spec.host_network) out.member("hostNetwork", true);
  copy_members_except(
      out, written,
      {"nodeName", "initContainers", "containers", "resources", "overhead", "nodeSelector", "affinity",
       "topologySpreadConstraints", "tolerations", "volumes", "resourceClaims", "schedulingGates", "schedulerName",
       "priorityClassName", "runtimeClassName", "priority", "preemptionPolicy", "hostNetwork"});
  out.end();
}

}  // namespace koord::kube::encoding
