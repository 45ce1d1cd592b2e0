#include "kube/controllers/owners.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::kube {
namespace {

bool has_taint(const Node& node, std::string_view key) { return std::ranges::count(node.taints, key, &Taint::key) > 0; }

}  // namespace

std::vector<const Workload*> acting_workloads(const Inventory& inventory, Acting acting_in) {
  std::vector<const Workload*> acting;
  for (const ObjectList<Workload>& list : inventory.workloads) {
    for (const Workload& workload : list) {
      if (workload.meta.terminating || workload.kind == Workload::Kind::cron_job) continue;
      if (acting_in == Acting::in_a_run && workload.pod.extras().turns.any()) continue;
      const Workload* above = inventory.controller_of(workload.meta);
      if (above == nullptr || above->kind == Workload::Kind::cron_job) acting.push_back(&workload);
    }
  }
  std::ranges::stable_sort(acting, {}, [](const Workload* workload) { return workload->meta.source.order; });
  return acting;
}

ReplicaSetsByDeployment replica_sets_by_deployment(const Inventory& inventory) {
  ReplicaSetsByDeployment sets;
  for (const Workload& set : inventory.workloads_of(Workload::Kind::replica_set)) {
    if (const Workload* deployment = inventory.controller_of(set.meta)) sets[deployment].push_back(&set);
  }
  for (auto& [deployment, own] : sets) {
    std::ranges::stable_sort(own, {}, [](const Workload* set) { return set->meta.created; });
  }
  return sets;
}

bool is_static_pod(const Meta& pod) {
  return pod.controller.kind == "Node" || pod.annotations.find("kubernetes.io/config.mirror") != nullptr;
}

bool belongs_to_its_node(const Meta& pod) { return pod.controller.kind == "DaemonSet" || is_static_pod(pod); }

std::optional<std::int64_t> ordinal_of(const Meta& pod, const Workload& stateful_set) {
  const std::size_t dash = pod.name.rfind('-');
  if (dash == std::string::npos || std::string_view(pod.name).substr(0, dash) != stateful_set.meta.name)
    return std::nullopt;
  return parse_integer(std::string_view(pod.name).substr(dash + 1));
}

/// Follows AddOrUpdateDaemonPodTolerations in pkg/controller/daemon/util/daemonset_util.go.
PodSpec daemon_spec(const Workload& daemon_set) {
  PodSpec spec = *daemon_set.pod.spec;
  const auto add = [&](std::string_view name, Effect effect) {
    const Toleration added{fmt::format("node.kubernetes.io/{}", name), "", true, effect};
    std::erase_if(spec.tolerations,
                  [&](const Toleration& own) { return own.key == added.key && own.effect == effect && own.any_value; });
    spec.tolerations.push_back(added);
  };
  for (const char* name : {"not-ready", "unreachable"}) add(name, Effect::no_execute);
  for (const char* name : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"})
    add(name, Effect::no_schedule);
  if (spec.host_network) add("network-unavailable", Effect::no_schedule);
  return spec;
}

bool daemon_may_stay(const Workload& daemon_set, const PodSpec& spec, const Node& node) {
  if (!daemon_set.pod.node_name.empty() && daemon_set.pod.node_name != node.meta.name) return false;
  return spec.selects_node(node.meta.name, node.meta.labels) &&
         std::ranges::all_of(node.taints, [&](const Taint& taint) {
           return taint.effect != Effect::no_execute || tolerates(spec.tolerations, taint);
         });
}

bool daemon_should_run(const Workload& daemon_set, const PodSpec& spec, const Node& node) {
  return daemon_may_stay(daemon_set, spec, node) && forbidding_taint(node.taints, spec.tolerations) == nullptr;
}

std::string_view daemon_target(const Pod& pod) {
  const std::optional<NodeSelector>& pin = pod.spec->node_affinity.required;
  if (!pod.node_name.empty() || !pin || pin->terms.empty() || pin->terms.front().fields.empty()) return pod.node_name;
  return pin->terms.front().fields.front().values.front();
}

bool is_control_plane(const Node& node) {
  return node.meta.labels.find("node-role.kubernetes.io/control-plane") != nullptr;
}

bool has_no_execute_taint(const Node& node) {
  return std::ranges::count(node.taints, Effect::no_execute, &Taint::effect) > 0;
}

bool is_unreachable(const Node& node) { return has_taint(node, unreachable_taint_key); }

bool keeps_deleted_pods(const Node& node) { return is_unreachable(node) && !has_taint(node, out_of_service_taint_key); }

}  // namespace koord::kube
