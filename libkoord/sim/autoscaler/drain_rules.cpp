#include "sim/autoscaler/drain_rules.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/plugins/preemption/budgets.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view safe_to_evict_annotation = "cluster-autoscaler.kubernetes.io/safe-to-evict";
constexpr std::string_view safe_volumes_annotation = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
constexpr std::string_view daemon_annotation = "cluster-autoscaler.kubernetes.io/daemonset-pod";

/// The autoscaler knows a controller by its kind alone.
std::optional<kube::Workload::Kind> known_kind_of(const kube::Owner& owner) {
  using enum kube::Workload::Kind;
  if (owner.kind == "ReplicaSet") return replica_set;
  if (owner.kind == "ReplicationController") return replication_controller;
  if (owner.kind == "StatefulSet") return stateful_set;
  if (owner.kind == "DaemonSet") return daemon_set;
  return owner.kind == "Job" ? std::optional(job) : std::nullopt;
}

std::optional<DrainRules::Block> block_by_local_storage(const kube::Pod& pod) {
  std::vector<std::string> volumes = pod.spec->local_volumes;
  for (const std::string_view safe : split(pod.meta.annotations[safe_volumes_annotation], ","))
    std::erase(volumes, safe);
  if (volumes.empty()) return std::nullopt;
  return {{"LocalStorageRequested", "has data on the node, in " + some_of(volumes),
           fmt::format("annotate the pod with {}: \"{}\", if that data may be lost", safe_volumes_annotation,
                       join(pod.spec->local_volumes, ","))}};
}

}  // namespace

DrainRules::DrainRules(const World& world, const kube::NodePools& settings, std::int64_t now, kube::Notes& notes)
    : catalog_(world.catalog()), settings_(settings), now_(now), notes_(notes) {
  const auto* statuses = world.shared_if_made<BudgetStatuses>();
  for (std::uint32_t budget = 0; budget < catalog_.inventory().budgets.size(); ++budget) {
    allowed_.push_back(statuses != nullptr ? statuses->allowed(budget)
                                           : catalog_.derived<Budgets>().allowed(budget, world.cluster()));
  }
}

bool DrainRules::is_ignored(PodId id) const {
  constexpr std::int64_t usual_grace = 30, margin = 30;
  const kube::Meta& meta = catalog_.pod(id).meta;
  const std::int64_t grace = meta.deletion_grace > 0 ? meta.deletion_grace : usual_grace;
  return is_expendable(id) || (meta.terminating && meta.deleted + grace + margin < now_);
}

bool DrainRules::is_daemon(PodId id) const {
  const kube::Meta& meta = catalog_.pod(id).meta;
  return meta.controller.kind == "DaemonSet" || meta.annotations[daemon_annotation] == "true";
}

bool DrainRules::needs_a_new_place(PodId id) const {
  return !is_ignored(id) && !is_daemon(id) && !kube::is_static_pod(catalog_.pod(id).meta);
}

bool DrainRules::lacks_its_controller(const kube::Pod& pod) const {
  using enum kube::Workload::Kind;
  const kube::Owner& owner = pod.meta.controller;
  const std::optional<kube::Workload::Kind> kind = known_kind_of(owner);
  if (!kind || ((kind == stateful_set || kind == daemon_set) && !owner.api_version.starts_with("apps/"))) return false;
  const kube::Inventory& inventory = catalog_.inventory();
  if (inventory.workloads_of(*kind).find(pod.meta.ns, owner.name) != nullptr) return false;
  // The dump may have left the ReplicaSets out, or all workloads.
  if (inventory.top_controller_of(pod.meta) != nullptr) return false;
  if (std::ranges::all_of(inventory.workloads, [](const auto& list) { return list.empty(); })) {
    notes_.assume("controller-not-in-input", "the input has no workloads, so each pod's controller is taken to exist");
    return false;
  }
  if (inventory.workloads_of(*kind).empty()) {
    notes_.warn("controller-kind-not-in-input",
                fmt::format("the input has no {} at all, so the pods of that kind hold their nodes: add the cluster's, "
                            "if it has any",
                            owner.kind));
  }
  return true;
}

std::optional<DrainRules::Block> DrainRules::block_by_owner(const kube::Pod& pod) const {
  const kube::Owner& owner = pod.meta.controller;
  if (owner && (known_kind_of(owner) || !settings_.scale_down.skips_custom_controllers)) return std::nullopt;
  const std::string annotate = fmt::format("annotate it with {}: \"true\"", safe_to_evict_annotation);
  if (!owner) return {{"NotReplicated", "has no controller", "give the pod a controller, or " + annotate}};
  return {{"NotReplicated", fmt::format("belongs to a {}, which the autoscaler does not know", owner.kind),
           "set --skip-nodes-with-custom-controller-pods=false, or " + annotate}};
}

std::optional<DrainRules::Block> DrainRules::block_by_budget(PodId pod) const {
  for (const std::uint32_t budget : catalog_.derived<Budgets>().covering(catalog_.class_id(pod))) {
    if (allowed_[budget] > 0) continue;
    return {{"NotEnoughPdb",
             fmt::format("is under PodDisruptionBudget {}, which allows no disruption",
                         catalog_.inventory().budgets[budget].meta.key()),
             "add a replica, get the others ready, or loosen the budget"}};
  }
  return std::nullopt;
}

std::optional<DrainRules::Block> DrainRules::block_by(PodId id) const {
  const kube::Pod& pod = catalog_.pod(id);
  if (is_ignored(id) || kube::is_static_pod(pod.meta)) return std::nullopt;
  if (lacks_its_controller(pod)) {
    return {{"ControllerNotFound",
             fmt::format("belongs to {} {}, which does not exist", pod.meta.controller.kind, pod.meta.controller.name),
             "delete the pod"}};
  }
  const std::string_view is_safe = pod.meta.annotations[safe_to_evict_annotation];
  if (is_daemon(id) || is_safe == "true") return std::nullopt;
  if (std::optional<Block> block = block_by_owner(pod)) return block;
  const bool has_budget = !catalog_.derived<Budgets>().covering(catalog_.class_id(id)).empty();
  if (settings_.scale_down.skips_system_pods && pod.meta.ns == "kube-system" && !has_budget) {
    const std::int64_t an_hour_old = pod.meta.created + 3600;
    if (pod.meta.created > 0 && now_ > an_hour_old) return std::nullopt;
    return {
        {"UnmovableKubeSystemPod", "is in kube-system, has no PodDisruptionBudget, and is not an hour old",
         "give it a budget, or wait " + (pod.meta.created > 0 ? "until " + timestamp_text(an_hour_old) : "an hour")}};
  }
  if (is_safe == "false") {
    return {{"NotSafeToEvictAnnotation", fmt::format("has the annotation {}: \"false\"", safe_to_evict_annotation),
             "remove that annotation"}};
  }
  if (settings_.scale_down.skips_local_storage) {
    if (std::optional<Block> block = block_by_local_storage(pod)) return block;
  }
  return block_by_budget(id);
}

}  // namespace koord::sim
