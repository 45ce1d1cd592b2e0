#include "kube/controllers/settle.hpp"

#include <fmt/core.h>

#include <set>

#include "base/parallel.hpp"
#include "kube/admission/namespaces.hpp"
#include "kube/admission/policy_checks.hpp"
#include "kube/api/gated_fields.hpp"
#include "kube/controllers/autoscalers.hpp"
#include "kube/controllers/claims.hpp"
#include "kube/controllers/device_taint_eviction.hpp"
#include "kube/controllers/planner.hpp"
#include "kube/controllers/release_hooks.hpp"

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

/// A new Pod that may be refused is left for the run to create, which then says why.
void admit_raw_pod(Pod& pod, Admission& admission, Inventory& inventory) {
  const bool is_new = pod.is_pending() && !pod.meta.controller;
  if (const std::optional<std::string> refusal = is_new ? admission.pod_security_refusal(pod) : std::nullopt) {
    pod.change_extras().refusal = *refusal;
    pod.planned = true;
  }
  const bool lacks_its_node = !pod.node_name.empty() && inventory.nodes.find(pod.node_name) == nullptr;
  if ((is_new && !inventory.quotas.empty()) || pod.extras().turns.any()) pod.planned = true;
  if (lacks_its_node && is_active(pod) && !pod.meta.controller) pod.planned = true;
  pod.spec = admission.admit(pod);
}

void admit_raw_pods(Inventory& inventory) {
  constexpr std::size_t worth_a_thread = 4000;
  const std::size_t pods = inventory.pods.size();
  const std::size_t parts = std::clamp<std::size_t>(pods / worth_a_thread, 1, usable_cores());
  in_parallel(parts, [&](std::size_t part) {
    Admission admission(inventory);
    for (std::size_t at = pods * part / parts; at < pods * (part + 1) / parts; ++at) {
      if (inventory.pods[at].meta.is_raw()) admit_raw_pod(inventory.pods[at], admission, inventory);
      inventory.pods[at].update_running_spec(inventory.release, inventory.specs);
    }
  });
}

/// Shows the manifests' new Pods to the webhooks, and then to the policies.
void review_new_pods(const ValidatingPolicies& policies, const PodWebhook* webhook, Inventory& inventory) {
  PodMutations mutations(inventory, webhook);
  Admission admission(inventory);
  if (policies.empty() && !mutations.may_change_pods()) return;
  for (Pod& pod : inventory.pods) {
    if (!pod.meta.is_raw() || !pod.is_pending() || !pod.extras().refusal.empty()) continue;
    if (const PodChanges changes = mutations.of_pod(pod); !changes.empty()) {
      PodSpec spec = *pod.spec;
      changes.apply_to(spec, pod.meta.ns, inventory);
      pod.spec = inventory.specs.intern(std::move(spec));
    }
    if (webhook != nullptr) pass_through(*webhook, pod, admission, inventory.specs);
    if (!pod.extras().refusal.empty()) {
      pod.planned = true;
    } else if (auto refusal = policy_refusal(policies, pod, nullptr, pod.meta.document.root(), inventory)) {
      pod.change_extras().refusal = std::move(*refusal);
      pod.planned = true;
    }
  }
}

void drop_refused_objects(const std::vector<RefusedObject>& refused, Inventory& inventory) {
  if (refused.empty()) return;
  std::set<std::string_view> titles;
  for (const RefusedObject& object : refused) titles.insert(object.object);
  for (ObjectList<Workload>& list : inventory.workloads) {
    list.erase_if(
        [&](const Workload& workload) { return workload.live == nullptr && titles.contains(workload.title()); });
    for (Workload& workload : list) {
      if (titles.contains(workload.title())) workload = Workload(*workload.live);
    }
  }
}

/// The manifests' claims, and the pending pods that were written by hand with a controller.
void charge_manifests(Inventory& inventory, Admitted& admitted) {
  if (inventory.quotas.empty() && inventory.limit_ranges.empty()) return;
  inventory.volume_claims.erase_if([&](const VolumeClaim& claim) {
    if (!claim.meta.is_raw()) return false;
    std::optional<std::string> refusal = claim_limit_refusal(claim, inventory);
    if (!refusal) refusal = admitted.quotas.charge(claim);
    if (refusal) admitted.refused_objects.push_back({"PersistentVolumeClaim " + claim.meta.key(), *refusal});
    return refusal.has_value();
  });
  for (Pod& pod : inventory.pods) {
    if (pod.meta.is_raw() && pod.is_pending() && !pod.planned && admitted.quotas.charge(pod)) pod.planned = true;
  }
}

void add_missing_namespaces(Inventory& inventory) {
  std::string_view last;
  for (const Pod& pod : inventory.pods) {
    if (pod.meta.ns == last) continue;
    last = pod.meta.ns;
    if (inventory.namespaces.find(last) == nullptr) inventory.namespaces.add(Namespace::named(pod.meta.ns));
  }
}

void warn_of_oddities(Inventory& inventory, const SettleOptions& options) {
  for (const Node& node : inventory.nodes) {
    if (node.allocatable.find("pods") != nullptr) continue;
    inventory.notes.warn("node-without-pods", node.meta.place("Node", "status.allocatable"),
                         "has no entry for pods, so it has room for none");
  }
  if (options.places_afresh) return;
  const auto stray = std::ranges::find_if(inventory.pods, [&](const Pod& pod) {
    return !pod.node_name.empty() && !pod.finished && !pod.planned && inventory.nodes.find(pod.node_name) == nullptr;
  });
  if (stray == inventory.pods.end()) return;
  inventory.notes.warn("node-not-in-input", stray->meta.place("Pod", "spec.nodeName"),
                       fmt::format("node {} is not in the input; pods on such nodes are left out", stray->node_name));
}

void add_to_its_turn(std::uint32_t pod, std::vector<PodsOfATurn>& turns, const Inventory& inventory) {
  const auto maker_of = [&](std::uint32_t at) { return inventory.pods[at].meta.source.order; };
  if (turns.empty() || maker_of(turns.back().front()) != maker_of(pod)) turns.emplace_back();
  turns.back().push_back(pod);
}

void list_pods_that_end(const Inventory& inventory, Admitted& admitted) {
  for (std::uint32_t at = 0; at < inventory.pods.size(); ++at) {
    const Pod& pod = inventory.pods[at];
    const PodExtras& extras = pod.extras();
    if (extras.turns.before_release) add_to_its_turn(at, admitted.before_release, inventory);
    if (extras.turns.after_release) add_to_its_turn(at, admitted.after_release, inventory);
    if (extras.deletion == PodExtras::Deletion::none || pod.planned) continue;
    if (extras.deletion == PodExtras::Deletion::by_user) {
      admitted.deleted_pods.push_back(at);
    } else {
      admitted.collected_pods.push_back(at);
    }
  }
}

}  // namespace

Admitted settle(Inventory& inventory, const SettleOptions& options) {
  drop_gated_fields(inventory);
  // A scheduler that starts up lists its nodes by name.
  inventory.nodes.sort([](const Node& left, const Node& right) { return left.meta.name < right.meta.name; });
  choose_hooks(inventory);
  refuse_missing_namespaces(inventory);
  autoscale_workloads(inventory);
  check_default_priority(inventory);
  // Before admission, which would miss a skipped PriorityClass, and again once the workloads' pods are known.
  check_skipped_kinds(inventory, options.scope);
  admit_raw_pods(inventory);
  const ValidatingPolicies policies(inventory);
  review_new_pods(policies, options.webhook, inventory);
  std::vector<RefusedObject> refused = refused_by_policies(policies, inventory);
  std::ranges::move(refused_by_count_quotas(inventory, &inventory.notes), std::back_inserter(refused));
  drop_refused_objects(refused, inventory);
  Admitted admitted{QuotaLedger(inventory), std::move(refused)};
  charge_manifests(inventory, admitted);
  plan_workloads(inventory, options, admitted);
  check_skipped_kinds(inventory, options.scope);
  add_missing_namespaces(inventory);
  make_pod_claims(inventory);
  bind_volume_claims(inventory);
  check_device_taint_evictions(inventory);
  warn_of_oddities(inventory, options);
  list_pods_that_end(inventory, admitted);
  return admitted;
}

}  // namespace koord::kube
