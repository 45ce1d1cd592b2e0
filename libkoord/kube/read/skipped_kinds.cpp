#include "kube/read/skipped_kinds.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace koord::kube {
namespace {

/// What the pods that are to be placed have, and so which kinds will be looked up for them.
struct PodNeeds {
  bool any = false;
  bool admission = false;
  bool runtime_class = false;
  bool default_spreading = false;
  bool namespace_labels = false;
  bool volume_claims = false;
  bool disks = false;
  bool devices = false;
  std::set<std::string_view> controller_kinds;
};

bool selects_namespaces(const PodSpec& spec) {
  const auto selects = [](const AffinityTerm& term) { return !term.namespace_selector.requirements.empty(); };
  return std::ranges::any_of(std::array{&spec.pod_affinity, &spec.pod_anti_affinity}, [&](const PodAffinity* side) {
    return std::ranges::any_of(side->required, selects) || std::ranges::any_of(side->preferred, selects);
  });
}

PodNeeds needs_of(const Inventory& inventory, const QuestionScope& scope) {
  PodNeeds needs;
  for (const Pod& pod : inventory.pods) {
    if (pod.finished) continue;
    const PodSpec& spec = *pod.spec;
    // A running pod's terms bear on the new ones too.
    needs.namespace_labels |= selects_namespaces(spec);
    needs.admission |= pod.meta.is_raw();
    needs.runtime_class |= pod.meta.is_raw() && !spec.runtime_class.empty();
    if (!pod.is_pending() && !scope.moves_running_pods) continue;
    needs.any = true;
    needs.default_spreading |= spec.spread.empty() && !pod.meta.labels.empty();
    needs.devices |= !spec.resource_claims.empty();
    for (const Volume& volume : spec.volumes) {
      needs.disks |= volume.disk.has_value();
      needs.volume_claims |= !volume.disk;
    }
    if (!pod.meta.is_raw()) needs.controller_kinds.insert(pod.meta.controller.kind);
  }
  return needs;
}

struct KindsRule {
  std::string_view code;
  std::vector<std::string_view> resources;
  bool decides;
};

std::vector<KindsRule> rules_for(const Inventory& inventory, const QuestionScope& scope, const PodNeeds& needs) {
  // A manifest may be the new version of a workload that was skipped, and a pod is made again by its controller.
  const auto applies = [&](Workload::Kind kind) {
    return std::ranges::any_of(inventory.workloads_of(kind),
                               [](const Workload& workload) { return workload.meta.is_raw(); });
  };
  const auto uses = [&](Workload::Kind kind, std::string_view controller) {
    return needs.controller_kinds.contains(controller) || applies(kind);
  };
  using enum Workload::Kind;
  return {
      {"skipped-nodes", {"nodes"}, true},
      {"skipped-pods", {"pods"}, true},
      {"skipped-admission", {"limitranges", "resourcequotas", "priorityclasses"}, needs.admission},
      {"skipped-admission",
       {"mutatingwebhookconfigurations", "mutatingadmissionpolicies", "mutatingadmissionpolicybindings",
        "validatingadmissionpolicies", "validatingadmissionpolicybindings", "verticalpodautoscalers",
        "clustercolocationprofiles"},
       needs.admission},
      {"skipped-workloads",
       {"horizontalpodautoscalers", "scaledobjects"},
       applies(deployment) || applies(stateful_set)},
      {"skipped-admission", {"runtimeclasses"}, needs.runtime_class},
      {"skipped-workloads", {"deployments"}, uses(deployment, "ReplicaSet")},
      {"skipped-workloads", {"replicasets"}, uses(replica_set, "ReplicaSet")},
      {"skipped-workloads", {"replicationcontrollers"}, uses(replication_controller, "ReplicationController")},
      {"skipped-workloads", {"statefulsets"}, uses(stateful_set, "StatefulSet")},
      {"skipped-workloads", {"daemonsets"}, uses(daemon_set, "DaemonSet") || scope.adds_nodes},
      {"skipped-workloads", {"jobs"}, uses(job, "Job")},
      {"skipped-services", {"services"}, needs.default_spreading},
      {"skipped-namespaces", {"namespaces"}, needs.admission || (needs.any && needs.namespace_labels)},
      {"skipped-budgets", {"poddisruptionbudgets"}, scope.evicts},
      {"skipped-storage",
       {"persistentvolumeclaims", "persistentvolumes", "storageclasses", "csidrivers", "csistoragecapacities"},
       needs.volume_claims},
      {"skipped-storage", {"csinodes", "volumeattachments"}, needs.volume_claims || needs.disks},
      {"skipped-devices",
       {"resourceclaims", "resourceclaimtemplates", "resourceslices", "deviceclasses", "devicetaintrules"},
       needs.devices},
      {"skipped-koordinator",
       {"nodemetrics", "devices", "reservations", "noderesourcetopologies", "podgroups", "elasticquotas"},
       needs.any && scope.runs_koordinator},
  };
}

}  // namespace

void check_skipped_kinds(Inventory& inventory, const QuestionScope& scope) {
  const std::vector<Coverage::Skipped> missing = inventory.coverage.missing();
  const std::optional<Place>& old_device_api = inventory.coverage.old_device_api();
  if (missing.empty() && !old_device_api) return;
  const PodNeeds needs = needs_of(inventory, scope);
  if (old_device_api && needs.devices) {
    inventory.notes.gap("old-device-api", *old_device_api, "this version is not modelled, and a pod claims devices",
                        "resource.k8s.io is modelled from v1beta1 on, which came with Kubernetes 1.32");
  }
  for (const KindsRule& rule : rules_for(inventory, scope, needs)) {
    for (const auto& [resource, place] : missing) {
      if (!rule.decides || std::ranges::count(rule.resources, resource) == 0) continue;
      inventory.notes.gap(rule.code, place,
                          fmt::format("the snapshot skipped {}, and the answer depends on them", resource),
                          "take it without that --skip, or give them in another file");
    }
  }
}

}  // namespace koord::kube
