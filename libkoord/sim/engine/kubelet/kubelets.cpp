#include "sim/engine/kubelet/kubelets.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/engine/kubelet/admission.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"

namespace koord::sim {

using ProblemKind = Kubelets::Problem::Kind;

namespace {

/// A limit such as 512m, which is written for 512Mi, leaves no room for the runtime's first process.
std::optional<Kubelets::Problem> memory_limit_problem(const kube::PodSpec& spec) {
  constexpr std::int64_t too_few_bytes = 64 << 10;
  std::optional<Kubelets::Problem> problem;
  kube::for_each_container(spec, [&](const kube::Container& container) {
    const Quantity* limit = container.limits.find("memory");
    if (limit == nullptr || limit->is_zero() || *limit >= Quantity::of_units(too_few_bytes)) return;
    problem = {ProblemKind::out_of_memory,
               fmt::format("container {} cannot start within its memory limit of {}, which is {}", container.name,
                           limit->text(), counted(limit->units(), "byte"))};
  });
  return problem;
}

}  // namespace

Kubelets::Kubelets(ApiServer& api) : api_(api), disks_(api.catalog().derived<ExclusiveDisks>()) {}

void Kubelets::start_bound_pods() {
  const Catalog& catalog = api_.catalog();
  const Cluster& cluster = api_.world().cluster();
  for (const ExclusiveDisks::Disk& disk : disks_.all()) {
    const auto holder =
        std::ranges::find_if(disk.pods, [&](PodId pod) { return holds_disks(pod) && catalog.pod(pod).is_running; });
    if (holder != disk.pods.end()) holders_[&disk] = *holder;
  }
  for (PodId pod = 0; pod < catalog.pod_count(); ++pod) {
    const NodeId node = cluster.node_of(pod);
    if (node == no_node || !is_active(api_.phase(pod)) || catalog.pod(pod).is_running) continue;
    std::optional<Problem> problem = start_problem(pod, node);
    if (!problem) continue;
    problems_.insert_or_assign(pod, std::move(*problem));
    api_.set_phase(pod, Phase::starting);
  }
}

Kubelets::Kubelets(const Kubelets& earlier, ApiServer& api)
    : api_(api), disks_(earlier.disks_), problems_(earlier.problems_) {}

const Kubelets::Problem* Kubelets::problem_of(PodId pod) const {
  const auto problem = problems_.find(pod);
  return problem != problems_.end() ? &problem->second : nullptr;
}

bool Kubelets::holds_disks(PodId pod) const {
  // A pod that waits at Permit is on its node for the scheduler alone.
  return api_.world().cluster().node_of(pod) != no_node && api_.phase(pod) != Phase::pending &&
         !problems_.contains(pod);
}

/// Follows reportMultiAttachError in pkg/controller/volume/attachdetach/reconciler/reconciler.go.
std::optional<Kubelets::Problem> Kubelets::attach_problem(PodId pod, NodeId node) {
  const Catalog& catalog = api_.catalog();
  for (const ExclusiveDisks::Disk* disk : disks_.of(catalog.class_id(pod))) {
    const auto is_holder = [&](PodId other) { return other != pod && other != no_pod && holds_disks(other); };
    PodId& holder = holders_.try_emplace(disk, no_pod).first->second;
    if (!is_holder(holder)) {
      const auto found = std::ranges::find_if(disk->pods, is_holder);
      holder = found != disk->pods.end() ? *found : no_pod;
    }
    if (holder == no_pod || api_.world().cluster().node_of(holder) == node) continue;
    return Problem{
        ProblemKind::disk_in_use,
        fmt::format("Multi-Attach error: PersistentVolumeClaim {} is ReadWriteOnce, and pod {} uses it on node {}",
                    disk->claim->meta.key(), catalog.pod(holder).meta.name,
                    catalog.node_name(api_.world().cluster().node_of(holder)))};
  }
  return std::nullopt;
}

/// Only the scheduler starts the binding of a claim that waits for its first pod.
std::optional<Kubelets::Problem> Kubelets::claim_problem(PodId id) const {
  const kube::Pod& pod = api_.catalog().pod(id);
  for (const kube::Volume& volume : pod.spec->volumes) {
    if (volume.disk) continue;
    const std::string name = volume.claim_in(pod.meta.name);
    const kube::VolumeClaim* claim = api_.catalog().inventory().volume_claims.find(pod.meta.ns, name);
    if (claim == nullptr)
      return Problem{ProblemKind::claim_unbound, fmt::format("persistentvolumeclaim \"{}\" not found", name)};
    const auto& binder = api_.world().shared<VolumeBinder>();
    if (!binder.volume_name(*claim).empty() || !binder.selected_node(*claim).empty()) continue;
    const kube::StorageClass* storage = api_.catalog().inventory().storage_classes.find(claim->class_name());
    const bool waits_for_scheduler = storage != nullptr && storage->waits_for_consumer;
    return Problem{ProblemKind::claim_unbound,
                   fmt::format("PersistentVolumeClaim {} is not bound{}", claim->meta.key(),
                               waits_for_scheduler
                                   ? ": its class is WaitForFirstConsumer, and the scheduler never sees a pod that "
                                     "has a nodeName"
                                   : "")};
  }
  return std::nullopt;
}

std::optional<Kubelets::Problem> Kubelets::start_problem(PodId pod, NodeId node) {
  if (api_.is_unreachable(node)) {
    return Problem{
        ProblemKind::node_unreachable,
        fmt::format("it tolerates the taints of node {}, which is unreachable", api_.catalog().node_name(node))};
  }
  if (std::optional<Problem> problem = memory_limit_problem(*api_.catalog().class_of(pod).spec)) return problem;
  return disks_.all().empty() ? std::nullopt : attach_problem(pod, node);
}

void Kubelets::mount_and_run(PodId pod, NodeId node) {
  std::optional<Problem> problem = start_problem(pod, node);
  if (problem) {
    problems_.insert_or_assign(pod, std::move(*problem));
  } else {
    problems_.erase(pod);
  }
  api_.set_phase(pod, problem ? Phase::starting : Phase::ready);
}

void Kubelets::start(PodId pod) {
  const NodeId node = api_.world().cluster().node_of(pod);
  if (std::optional<std::string> refusal = os_refusal(api_.catalog().class_of(pod), api_.catalog().node(node))) {
    problems_.insert_or_assign(pod, Problem{ProblemKind::refused, std::move(*refusal)});
    to_refuse_.push_back(pod);
    api_.set_phase(pod, Phase::starting);
    return;
  }
  mount_and_run(pod, node);
}

void Kubelets::take(PodId pod, NodeId node) {
  if (std::optional<std::string> refusal = kubelet_refusal(pod, node, api_.world().cluster())) {
    problems_.insert_or_assign(pod, Problem{ProblemKind::refused, std::move(*refusal), node});
    api_.set_phase(pod, Phase::refused);
    return;
  }
  api_.world().place(pod, node);
  if (std::optional<Problem> problem = claim_problem(pod)) {
    problems_.insert_or_assign(pod, std::move(*problem));
    api_.set_phase(pod, Phase::starting);
    return;
  }
  mount_and_run(pod, node);
}

void Kubelets::admit(PodId pod, std::string_view node_name) {
  const NodeId node = api_.catalog().find_node(node_name);
  if (node != no_node && api_.world().cluster().nodes().test(node)) {
    take(pod, node);
    return;
  }
  problems_.insert_or_assign(
      pod, Problem{ProblemKind::refused, fmt::format("its nodeName is {}, and there is no such node", node_name)});
  api_.set_phase(pod, Phase::refused);
}

void Kubelets::pod_changed(const PodEvent& event) {
  if (problems_.empty() || (event.to != Phase::absent && event.to != Phase::pending)) return;
  problems_.erase(event.pod);
  if (event.to != Phase::absent) return;
  if (event.node != no_node) freed_nodes_.push_back(event.node);
  if (!disks_.of(api_.catalog().class_id(event.pod)).empty()) a_disk_was_freed_ = true;
}

void Kubelets::sync() {
  for (const PodId pod : std::exchange(to_refuse_, {})) {
    if (api_.phase(pod) != Phase::starting) continue;
    api_.world().remove(pod);
    api_.set_phase(pod, Phase::refused);
  }
  const std::vector<NodeId> freed = std::exchange(freed_nodes_, {});
  const bool retries_disks = std::exchange(a_disk_was_freed_, false);
  const Cluster& cluster = api_.world().cluster();
  std::vector<PodId> to_retry;
  for (const auto& [pod, problem] : problems_) {
    // The controller of a refused pod makes it again and again, so one of them is there when its node has room.
    const bool has_more_room = problem.kind == ProblemKind::refused && std::ranges::count(freed, problem.node) > 0 &&
                               cluster.nodes().test(problem.node);
    if (has_more_room || (problem.kind == ProblemKind::disk_in_use && retries_disks)) to_retry.push_back(pod);
  }
  for (const PodId pod : to_retry) {
    if (api_.phase(pod) == Phase::refused) {
      take(pod, problems_.at(pod).node);
    } else if (api_.phase(pod) == Phase::starting) {
      mount_and_run(pod, cluster.node_of(pod));
    }
  }
}

}  // namespace koord::sim
