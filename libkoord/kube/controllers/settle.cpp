#include <fmt/core.h>

#include "base/parallel.hpp"
#include "kube/admission/admission.hpp"
#include "kube/admission/quota.hpp"
#include "kube/controllers/controllers.hpp"

namespace koord::kube {
namespace {

/// A cluster can have several defaults only by a race, so only a new one is refused.
void check_default_priority(const Inventory& inventory) {
  const PriorityClass* first = nullptr;
  for (const PriorityClass& priority : inventory.priority_classes) {
    if (!priority.is_default) continue;
    if (first != nullptr && (priority.meta.is_raw() || first->meta.is_raw())) {
      const auto [added, known] = priority.meta.is_raw() ? std::pair(&priority, first) : std::pair(first, &priority);
      throw Error::bad_input(fmt::format("PriorityClass {} is already the default", known->meta.name),
                             added->meta.place("PriorityClass", "globalDefault"));
    }
    first = &priority;
  }
}

void admit_raw_pods(Inventory& inventory, std::size_t first, std::size_t last) {
  Admission admission(inventory);
  for (std::size_t at = first; at < last; ++at) {
    Pod& pod = inventory.pods[at];
    if (!pod.meta.is_raw()) continue;
    pod.spec = admission.admit(pod);
    if (const auto& statuses = pod.extras().statuses) {
      pod.change_extras().resized_spec = statuses->applied_to(*pod.spec, inventory.specs);
    }
  }
}

void admit_raw_pods(Inventory& inventory) {
  constexpr std::size_t worth_a_thread = 4000;
  const std::size_t pods = inventory.pods.size(),
                    parts = std::clamp<std::size_t>(pods / worth_a_thread, 1, usable_cores());
  in_parallel(parts,
              [&](std::size_t part) { admit_raw_pods(inventory, pods * part / parts, pods * (part + 1) / parts); });
}

void add_missing_namespaces(Inventory& inventory) {
  std::string_view last;
  for (const Pod& pod : inventory.pods) {
    if (pod.meta.ns == last) continue;
    last = pod.meta.ns;
    if (inventory.namespaces.find(last) == nullptr) inventory.namespaces.add(Namespace::named(pod.meta.ns));
  }
}

void warn_of_oddities(Inventory& inventory) {
  for (const Node& node : inventory.nodes) {
    if (node.allocatable.find("pods") != nullptr) continue;
    inventory.notes.warn("node-without-pods", node.meta.place("Node", "status.allocatable"),
                         "has no entry for pods, so it has room for none");
  }
  for (const Pod& pod : inventory.pods) {
    if (pod.node_name.empty() || pod.finished || inventory.nodes.find(pod.node_name) != nullptr) continue;
    if (inventory.notes.has("node-not-in-input")) break;
    inventory.notes.warn("node-not-in-input", pod.meta.place("Pod", "spec.nodeName"),
                         fmt::format("node {} is not in the input; pods on such nodes are left out", pod.node_name));
  }
}

}  // namespace

void settle(Inventory& inventory, const SettleOptions& options) {
  // A scheduler that starts up lists its nodes by name.
  inventory.nodes.sort([](const Node& left, const Node& right) { return left.meta.name < right.meta.name; });
  check_default_priority(inventory);
  make_workload_pods(inventory, options);
  check_skipped_kinds(inventory, options.scope);
  admit_raw_pods(inventory);
  add_missing_namespaces(inventory);
  enforce_quotas(inventory);
  make_pod_claims(inventory);
  bind_volume_claims(inventory);
  compute_budgets(inventory);
  warn_of_oddities(inventory);
}

}  // namespace koord::kube
