#include "kube/admission/pod_changes.hpp"

#include "base/text.hpp"
#include "kube/admission/vertical_autoscaler.hpp"

namespace koord::kube {
namespace {

bool has_one_named(const std::vector<Container>& containers, const std::string& name) {
  return std::ranges::count(containers, name, &Container::name) > 0;
}

bool has_container(const PodSpec& spec, const std::string& name) {
  return has_one_named(spec.containers, name) || has_one_named(spec.init_containers, name);
}

/// `to` is a PodSpec or a PodChanges.
template <typename Target>
void add_missing(const PodChanges& from, Target& to) {
  const auto is_missing = [&](const Container& container) {
    return !has_one_named(to.containers, container.name) && !has_one_named(to.init_containers, container.name);
  };
  std::ranges::copy_if(from.containers, std::back_inserter(to.containers), is_missing);
  std::ranges::copy_if(from.init_containers, std::back_inserter(to.init_containers), is_missing);
  for (const auto& [key, value] : from.node_selector) {
    if (to.node_selector.find(key) == nullptr) to.node_selector.set(key, value);
  }
  for (const Toleration& toleration : from.tolerations) {
    if (std::ranges::count(to.tolerations, toleration) == 0) to.tolerations.push_back(toleration);
  }
}

template <typename Test>
bool in_no_template(std::span<const Workload* const> templates, Test has_it) {
  return std::ranges::none_of(templates, [&](const Workload* workload) {
    return workload->pod.spec != nullptr && has_it(*workload->pod.spec);
  });
}

}  // namespace

PodChanges PodChanges::containers_added(const Pod& pod, std::span<const Workload* const> templates) {
  const auto is_added = [&](const Container& container) {
    return in_no_template(templates, [&](const PodSpec& spec) { return has_container(spec, container.name); });
  };
  PodChanges changes;
  std::ranges::copy_if(pod.spec->containers, std::back_inserter(changes.containers), is_added);
  std::ranges::copy_if(pod.spec->init_containers, std::back_inserter(changes.init_containers), is_added);
  // With none of its own containers, the pod is of some other template.
  return changes.containers.size() < pod.spec->containers.size() ? changes : PodChanges();
}

void PodChanges::add_placement_rules(const Pod& pod, std::span<const Workload* const> templates) {
  // A RuntimeClass adds both.
  if (!pod.spec->runtime_class.empty()) return;
  for (const Labels::Entry& entry : pod.spec->node_selector) {
    const auto has_it = [&](const PodSpec& spec) { return spec.node_selector.find(entry.first) != nullptr; };
    if (in_no_template(templates, has_it)) node_selector.set(entry.first, entry.second);
  }
  for (const Toleration& toleration : pod.spec->tolerations) {
    const auto has_it = [&](const PodSpec& spec) { return std::ranges::count(spec.tolerations, toleration) > 0; };
    const bool is_for_a_resource = std::ranges::any_of(pod.spec->containers, [&](const Container& container) {
      return container.requests.find(toleration.key) != nullptr;
    });
    if (toleration.key.starts_with("node.kubernetes.io/") || is_for_a_resource) continue;
    if (in_no_template(templates, has_it)) tolerations.push_back(toleration);
  }
}

void PodChanges::add_all(const PodChanges& other) { add_missing(other, *this); }

void PodChanges::keep_common(const PodChanges& other) {
  std::erase_if(containers, [&](const Container& own) { return !has_one_named(other.containers, own.name); });
  std::erase_if(init_containers, [&](const Container& own) { return !has_one_named(other.init_containers, own.name); });
  std::erase_if(tolerations, [&](const Toleration& own) { return std::ranges::count(other.tolerations, own) == 0; });
  Labels common;
  for (const auto& [key, value] : node_selector) {
    if (const std::string* theirs = other.node_selector.find(key); theirs != nullptr && *theirs == value) {
      common.set(key, value);
    }
  }
  node_selector = std::move(common);
}

bool PodChanges::adds_nothing() const {
  return containers.empty() && init_containers.empty() && node_selector.empty() && tolerations.empty();
}

std::string PodChanges::additions_text() const {
  std::vector<std::string> parts;
  for_each_container(*this, [&](const Container& container) { parts.push_back("container " + container.name); });
  for (const Labels::Entry& entry : node_selector) parts.push_back("a node selector on " + entry.first);
  for (const Toleration& toleration : tolerations) parts.push_back("a toleration of " + toleration.key);
  return join(parts, ", ");
}

void PodChanges::apply_to(PodSpec& spec, std::string_view ns, const Inventory& inventory) const {
  if (example != nullptr) spec = *example->spec;
  add_missing(*this, spec);
  if (vertical_autoscaler != nullptr) apply_recommendation(*vertical_autoscaler, spec, ns, inventory);
}

}  // namespace koord::kube
