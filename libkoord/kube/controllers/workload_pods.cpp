#include <fmt/core.h>

#include <unordered_set>

#include "base/text.hpp"
#include "kube/admission/admission.hpp"
#include "kube/controllers/controllers.hpp"
#include "kube/controllers/pod_maker.hpp"
#include "kube/controllers/size_limits.hpp"

namespace koord::kube {
namespace {

using Kind = Workload::Kind;
using PodsByWorkload = std::unordered_map<const Workload*, std::vector<const Pod*>>;

/// Returns whether any was adopted. Deployments and Jobs select by a label that no bare pod has.
bool adopt_bare_pods(Inventory& inventory) {
  bool has_adopted = false;
  for (const Kind kind : {Kind::replica_set, Kind::replication_controller}) {
    for (const Workload& workload : inventory.workloads_of(kind)) {
      if (!workload.meta.is_raw()) continue;
      for (Pod& pod : inventory.pods) {
        if (pod.meta.controller || pod.meta.terminating || pod.meta.ns != workload.meta.ns) continue;
        if (!workload.selector.matches(pod.meta.labels)) continue;
        pod.meta.controller = template_pod(workload).meta.controller;
        has_adopted = true;
      }
    }
  }
  return has_adopted;
}

PodsByWorkload group_pods(const Inventory& inventory) {
  PodsByWorkload groups;
  for (const Pod& pod : inventory.pods) {
    if (const Workload* top = inventory.top_controller_of(pod.meta)) groups[top].push_back(&pod);
  }
  return groups;
}

/// Only what the template sets is compared: webhooks add containers, labels and rules of their own.
bool runs_template(const Pod& pod, const PodSpec& wanted, const Workload& workload) {
  const PodSpec& running = *pod.spec;
  const auto has_container = [&](const Container& container) {
    return std::any_of(running.containers.begin(), running.containers.end(), [&](const Container& other) {
      return other.name == container.name && other.image == container.image && other.requests == container.requests;
    });
  };
  const auto term_count = [](const PodSpec& spec) {
    return spec.pod_affinity.required.size() + spec.pod_anti_affinity.required.size() + spec.spread.size();
  };
  return std::all_of(wanted.containers.begin(), wanted.containers.end(), has_container) &&
         running.node_selector.includes(wanted.node_selector) && term_count(running) >= term_count(wanted) &&
         (workload.kind == Kind::daemon_set || running.node_affinity == wanted.node_affinity);
}

/// A manifest whose pods are in a dump that lacks the workload itself replaces them only if they differ from it.
void find_changed_templates(Inventory& inventory, const PodsByWorkload& groups) {
  Admission admission(inventory);
  for (const ObjectList<Workload>& list : inventory.workloads) {
    for (const Workload& workload : list) {
      const auto group = groups.find(&workload);
      if (!workload.meta.is_raw() || group == groups.end()) continue;
      const SharedSpec wanted = admission.admit(template_pod(workload));
      const bool is_running = std::any_of(group->second.begin(), group->second.end(), [&](const Pod* pod) {
        return pod->meta.is_raw() || runs_template(*pod, *wanted, workload);
      });
      if (!is_running) inventory.replacements.push_back({workload.kind, workload.meta.ns, workload.meta.name});
    }
  }
}

/// Returns the workloads whose old pods stay, though they no longer count.
std::unordered_set<const Workload*> remove_replaced_pods(Inventory& inventory, const PodsByWorkload& groups,
                                                         const SettleOptions& options) {
  std::unordered_set<const Workload*> removed, kept;
  for (const Inventory::Replacement& replacement : inventory.replacements) {
    const Workload* workload = inventory.workloads_of(replacement.kind).find(replacement.ns, replacement.name);
    const auto group = groups.find(workload);
    if (group == groups.end()) continue;
    if (workload->is_paused) {
      inventory.notes.assume("deployment-paused", fmt::format("{} is paused, so its old pods stay", workload->title()));
    } else if (options.keep_replaced_pods && workload->kind == Kind::deployment) {
      kept.insert(workload);
    } else if (removed.insert(workload).second) {
      inventory.notes.assume(
          "old-pods-removed",
          fmt::format("{} replaces the one in the cluster: its {} removed first", workload->title(),
                      counted(group->second.size(), "old pod") + (group->second.size() == 1 ? " is" : " are")));
    }
  }
  if (!removed.empty()) {
    inventory.pods.erase_if([&](const Pod& pod) { return removed.contains(inventory.top_controller_of(pod.meta)); });
  }
  return kept;
}

/// Whether a workload decides its own number of pods, rather than one above it.
bool acts_alone(const Workload& workload, const Inventory& inventory) {
  const Workload* above = inventory.controller_of(workload.meta);
  return !workload.meta.terminating && above == nullptr;
}

void check_size(std::span<const Workload* const> makers, const PodsByWorkload& groups, const Inventory& inventory) {
  SizeLimits limits(inventory);
  for (const Workload* workload : makers) {
    const std::size_t wanted =
        workload->kind == Kind::daemon_set ? daemon_nodes(*workload, inventory).size() : workload->replicas;
    const auto group = groups.find(workload);
    const std::size_t running = workload->meta.is_raw() || group == groups.end() ? 0 : group->second.size();
    limits.add(*workload, wanted - std::min(wanted, running));
  }
}

}  // namespace

void make_workload_pods(Inventory& inventory, const SettleOptions& options) {
  std::vector<const Workload*> makers;
  for (const ObjectList<Workload>& list : inventory.workloads) {
    for (const Workload& workload : list) {
      if (acts_alone(workload, inventory)) makers.push_back(&workload);
    }
  }
  if (makers.empty()) return;

  std::stable_sort(makers.begin(), makers.end(), [](const Workload* left, const Workload* right) {
    return left->meta.source.order < right->meta.source.order;
  });

  PodsByWorkload groups = group_pods(inventory);
  check_size(makers, groups, inventory);
  find_changed_templates(inventory, groups);
  const auto restarted = remove_replaced_pods(inventory, groups, options);
  if (adopt_bare_pods(inventory) || !inventory.replacements.empty()) groups = group_pods(inventory);
  for (const Workload* workload : makers) {
    if (restarted.contains(workload)) groups[workload].clear();
    make_missing_pods(*workload, groups[workload], inventory);
  }
  inventory.pods.sort(
      [](const Pod& left, const Pod& right) { return left.meta.source.order < right.meta.source.order; });
}

}  // namespace koord::kube
