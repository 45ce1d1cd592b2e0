#include "koordinator/manager/profile_patch.hpp"

#include "base/text.hpp"

namespace koord::koordinator {
namespace {

/// The first key such as "$patch", at any depth.
std::string_view find_directive(const doc::Value& value) {
  if (value.type() != doc::Type::object && value.type() != doc::Type::array) return {};
  for (const doc::Value& child : value.children()) {
    if (child.key().starts_with('$')) return child.key();
    if (const std::string_view deeper = find_directive(child); !deeper.empty()) return deeper;
  }
  return {};
}

/// A null in the patch removes its key. `Map` is Labels or a ResourceList.
template <typename Map, typename Decode>
void merge_map(const doc::Field& patch, Map& map, Decode decode) {
  if (patch.members().empty()) return;
  Map merged;
  for (const auto& [key, value] : map) {
    if (patch.value().find(key) == nullptr) merged.set(key, value);
  }
  for (const doc::Field value : patch.members()) {
    if (value) merged.set(value.key(), decode(value));
  }
  map = std::move(merged);
}

void merge_labels(const doc::Field& patch, kube::Labels& labels) {
  merge_map(patch, labels, [](const doc::Field& value) { return value.string(); });
}

void merge_containers(const doc::Field& patches, std::vector<kube::Container>& containers) {
  const auto decode_amount = [](const doc::Field& amount) {
    if (amount.quantity().is_negative()) amount.fail("may not be negative");
    return amount.quantity().rounded_to_millis();
  };
  for (const doc::Field patch : patches.items()) {
    auto container = std::ranges::find(containers, patch["name"].string(), &kube::Container::name);
    if (container == containers.end()) container = containers.insert(containers.begin(), {patch["name"].text()});
    if (patch["image"]) container->image = patch["image"].string();
    if (patch["restartPolicy"]) container->restarts_always = patch["restartPolicy"].string() == "Always";
    merge_map(patch["resources"]["requests"], container->requests, decode_amount);
    merge_map(patch["resources"]["limits"], container->limits, decode_amount);
  }
}

/// Each list of terms is replaced whole.
template <typename Affinity>
void merge_affinity(const doc::Field& patch, Affinity& affinity) {
  Affinity written = Affinity::decode(patch);
  if (patch[kube::required_key]) affinity.required = std::move(written.required);
  if (patch[kube::preferred_key]) affinity.preferred = std::move(written.preferred);
}

}  // namespace

std::string_view unmodelled_patch_field(const doc::Field& patch) {
  for (const doc::Field member : patch["spec"].members()) {
    const bool is_modelled_unless_null =
        is_one_of(member.key(), {"nodeSelector", "tolerations", "affinity", "schedulerName", "priority",
                                 "priorityClassName", "preemptionPolicy", "containers", "initContainers"});
    const bool is_unmodelled =
        is_one_of(member.key(), {"nodeName", "topologySpreadConstraints", "schedulingGates", "runtimeClassName",
                                 "overhead", "resources", "resourceClaims", "hostNetwork", "volumes", "os"});
    if (is_unmodelled || (is_modelled_unless_null && !member)) return member.key();
  }
  for (const char* list : {"containers", "initContainers"}) {
    for (const doc::Field container : patch["spec"][list].items()) {
      if (container["ports"]) return "ports";
    }
  }
  return find_directive(patch.value());
}

void apply_profile_patch(const doc::Field& patch, kube::Meta& pod, kube::PodSpec& spec) {
  merge_labels(patch["metadata"]["labels"], pod.labels);
  merge_labels(patch["metadata"]["annotations"], pod.annotations);
  const doc::Field fields = patch["spec"];
  if (!fields) return;
  merge_labels(fields["nodeSelector"], spec.node_selector);
  if (fields["tolerations"]) spec.tolerations = doc::decode_each(fields["tolerations"], kube::Toleration::decode);
  merge_affinity(fields["affinity"]["nodeAffinity"], spec.node_affinity);
  merge_affinity(fields["affinity"]["podAffinity"], spec.pod_affinity);
  merge_affinity(fields["affinity"]["podAntiAffinity"], spec.pod_anti_affinity);
  merge_containers(fields["containers"], spec.containers);
  merge_containers(fields["initContainers"], spec.init_containers);
  if (fields["schedulerName"]) spec.scheduler_name = fields["schedulerName"].string();
  if (fields["priorityClassName"]) spec.priority_class = fields["priorityClassName"].string();
  if (fields["priority"]) spec.priority = fields["priority"].integer_in(INT32_MIN, INT32_MAX);
  if (const doc::Field policy = fields["preemptionPolicy"])
    spec.may_preempt = policy.choice({"PreemptLowerPriority", "Never"}) == 0;
}

}  // namespace koord::koordinator
