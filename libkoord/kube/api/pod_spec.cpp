#include "kube/api/pod_spec.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::kube {
namespace {

ResourceList decode_amounts(const doc::Field& map, Notes& notes) {
  constexpr std::string_view standard[] = {"cpu", "memory", "ephemeral-storage"};
  for (const doc::Field member : map.members()) {
    const std::string_view name = member.key();
    if (name == standard[0] || name == standard[1] || name == standard[2] || is_scalar_resource(name)) continue;
    const std::string hint = did_you_mean(name, standard);
    member.fail("is not a resource that a container can ask for",
                hint.empty() ? "an extended resource has a domain, as in nvidia.com/gpu" : hint);
  }
  return ResourceList::decode(map, notes);
}

void decode_resources(const doc::Field& resources, ResourceList& requests, ResourceList& limits, Notes& notes) {
  if (!resources) return;
  requests = decode_amounts(resources["requests"], notes);
  limits = decode_amounts(resources["limits"], notes);
}

Port decode_port(const doc::Field& field) {
  constexpr const char* protocols[] = {"TCP", "UDP", "SCTP"};
  return {static_cast<std::int32_t>(field["containerPort"].integer_in(0, 65535, 0)),
          static_cast<std::int32_t>(field["hostPort"].integer_in(0, 65535, 0)),
          protocols[field["protocol"].choice({"TCP", "UDP", "SCTP"}, 0)], field["hostIP"].text()};
}

/// The API server stores any word here.
bool restarts_always(const doc::Field& policy, Notes& notes) {
  const std::string_view word = policy.string("Never");
  if (word != "Always" && word != "Never" && word != "OnFailure" && !notes.has("not-a-sidecar")) {
    notes.warn("not-a-sidecar", policy.place(), "only \"Always\" makes a sidecar, so this is ignored");
  }
  return word == "Always";
}

Container decode_container(const doc::Field& field, Notes& notes) {
  Container container{field["name"].text(), field["image"].text()};
  decode_resources(field["resources"], container.requests, container.limits, notes);
  container.restarts_always = restarts_always(field["restartPolicy"], notes);
  return container;
}

void check_claim_uses(const doc::Field& containers, const std::vector<ClaimReference>& claims) {
  for (const doc::Field container : containers.items()) {
    for (const doc::Field use : container["resources"]["claims"].items()) {
      const auto is_meant = [&](const ClaimReference& claim) { return claim.name == use["name"].string(); };
      if (std::none_of(claims.begin(), claims.end(), is_meant)) use["name"].fail("is not in the pod's resourceClaims");
    }
  }
}

ClaimReference decode_claim_reference(const doc::Field& field) {
  // 1.30 has the two names one level down.
  const doc::Field source = field["source"] ? field["source"] : field;
  ClaimReference reference{std::string(field["name"].string()), source["resourceClaimName"].text(),
                           source["resourceClaimTemplateName"].text()};
  if (reference.claim.empty() == reference.claim_template.empty()) {
    field.fail("needs either resourceClaimName or resourceClaimTemplateName");
  }
  return reference;
}

void decode_affinity(const doc::Field& affinity, PodSpec& spec) {
  spec.node_affinity = NodeAffinity::decode(affinity["nodeAffinity"]);
  spec.pod_affinity = PodAffinity::decode(affinity["podAffinity"]);
  spec.pod_anti_affinity = PodAffinity::decode(affinity["podAntiAffinity"]);
}

void decode_ports(const doc::Field& list, std::vector<Container>& containers) {
  for (std::size_t at = 0; at < containers.size(); ++at) {
    containers[at].ports = doc::decode_each(list.items()[at]["ports"], decode_port);
  }
}

bool has_rule_to_restart_all(const doc::Field& containers) {
  for (const doc::Field container : containers.items()) {
    for (const doc::Field rule : container["restartPolicyRules"].items()) {
      if (rule["action"].string("") == "RestartAllContainers") return true;
    }
  }
  return false;
}

std::string scheduler_of(const doc::Field& spec) {
  const std::string_view name = spec["schedulerName"].string("");
  return std::string(name.empty() ? "default-scheduler" : name);
}

}  // namespace

PodSpec PodSpec::decode_for_node(const doc::Field& field, Notes& notes) {
  const auto container = [&](const doc::Field& item) { return decode_container(item, notes); };
  PodSpec spec{doc::decode_each(field["containers"], container), doc::decode_each(field["initContainers"], container)};
  if (spec.containers.empty()) field["containers"].fail("needs at least one container");
  decode_resources(field["resources"], spec.requests, spec.limits, notes);
  spec.overhead = decode_amounts(field["overhead"], notes);
  spec.runtime_class = field["runtimeClassName"].string("");
  return spec;
}

PodSpec PodSpec::decode(const doc::Field& field, Notes& notes) {
  PodSpec spec = decode_for_node(field, notes);
  decode_ports(field["containers"], spec.containers);
  decode_ports(field["initContainers"], spec.init_containers);
  spec.node_selector = Labels::decode(field["nodeSelector"]);
  if (const doc::Field affinity = field["affinity"]) decode_affinity(affinity, spec);
  spec.spread = SpreadConstraint::decode_all(field["topologySpreadConstraints"]);
  spec.tolerations = doc::decode_each(field["tolerations"], Toleration::decode);
  for (const doc::Field item : field["volumes"].items()) {
    if (std::optional<Volume> volume = Volume::decode(item)) spec.volumes.push_back(std::move(*volume));
    if (const doc::Field image = item["image"]) spec.volume_images.push_back(image["reference"].text());
    if (item["emptyDir"]) spec.has_empty_dir = true;
    if (item["hostPath"] || (item["emptyDir"] && item["emptyDir"]["medium"].string("") != "Memory"))
      spec.local_volumes.push_back(item["name"].text());
  }
  spec.resource_claims = doc::decode_each(field["resourceClaims"], decode_claim_reference);
  for (const char* list : {"containers", "initContainers"}) check_claim_uses(field[list], spec.resource_claims);
  for (const doc::Field gate : field["schedulingGates"].items())
    spec.scheduling_gates.emplace_back(gate["name"].string());
  spec.scheduler_name = scheduler_of(field);
  spec.priority_class = field["priorityClassName"].string("");
  if (const doc::Field priority = field["priority"]) spec.priority = priority.integer_in(INT32_MIN, INT32_MAX);
  if (const doc::Field policy = field["preemptionPolicy"]) {
    spec.may_preempt = policy.choice({"PreemptLowerPriority", "Never"}) == 0;
  }
  spec.os = field["os"]["name"].string("");
  spec.host_network = field["hostNetwork"].boolean(false);
  spec.has_user_namespace = !field["hostUsers"].boolean(true);
  spec.restarts_all_containers =
      has_rule_to_restart_all(field["containers"]) || has_rule_to_restart_all(field["initContainers"]);
  spec.has_scheduling_group = field["workloadRef"] || field["schedulingGroup"];
  spec.has_deadline = static_cast<bool>(field["activeDeadlineSeconds"]);
  return spec;
}

bool PodSpec::selects_node(const std::string& node_name, const Labels& labels) const {
  return labels.includes(node_selector) &&
         (!node_affinity.required || node_affinity.required->matches(node_name, labels));
}

std::uint64_t PodSpec::hash() const {
  Hash hash;
  for_each_container(*this, [&](const Container& container) {
    hash.add(container.name).add(container.image);
    container.requests.add_to(hash);
    container.limits.add_to(hash);
    for (const Port& port : container.ports) hash.add(port.container_port).add(port.host_port);
  });
  requests.add_to(hash);
  node_selector.add_to(hash);
  node_affinity.add_to(hash);
  pod_affinity.add_to(hash);
  pod_anti_affinity.add_to(hash);
  for (const SpreadConstraint& constraint : spread) add_to(hash, constraint.selector.requirements);
  for (const Toleration& toleration : tolerations) hash.add(toleration.key).add(toleration.value);
  for (const Volume& volume : volumes) hash.add(volume.claim).add(volume.disk ? volume.disk->id : volume.name);
  for (const ClaimReference& reference : resource_claims) hash.add(reference.claim).add(reference.claim_template);
  for (const std::string& gate : scheduling_gates) hash.add(gate);
  return hash.add(priority_class).add(priority.value_or(0)).value();
}

}  // namespace koord::kube
