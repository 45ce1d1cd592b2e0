#include "kube/controllers/planner.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "kube/controllers/size_limits.hpp"

namespace koord::kube {
namespace {

using Kind = Workload::Kind;
template <typename T>
using ByWorkload = std::unordered_map<const Workload*, std::vector<T*>>;

/// Deployments and Jobs select by a label that no bare pod has, so only these adopt.
void adopt_bare_pods(Inventory& inventory) {
  for (const Kind kind : {Kind::replica_set, Kind::replication_controller, Kind::stateful_set}) {
    for (const Workload& workload : inventory.workloads_of(kind)) {
      if (!workload.meta.is_raw() || workload.live != nullptr) continue;
      const auto adopt = [&](Pod& pod) {
        if (pod.meta.controller || pod.meta.terminating || pod.meta.ns != workload.meta.ns) return;
        if (!workload.selector.matches(pod.meta.labels)) return;
        pod.meta.controller = {std::string(workload.api_version()), std::string(workload.kind_name()),
                               workload.meta.name};
      };
      if (kind != Kind::stateful_set) {
        std::ranges::for_each(inventory.pods, adopt);
        continue;
      }
      const std::int64_t ordinals = std::min<std::int64_t>(workload.replicas, inventory.pods.size());
      for (std::int64_t index = 0; index < ordinals; ++index) {
        const std::string name = fmt::format("{}-{}", workload.meta.name, workload.first_ordinal + index);
        if (Pod* pod = inventory.pods.find(workload.meta.ns, name)) adopt(*pod);
      }
    }
  }
}

/// A manifest's CronJob runs one Job once the release is out, so that its pods are checked. A dump shows which of its
/// own are running.
void start_cron_jobs(Inventory& inventory) {
  ObjectList<Workload>& jobs = inventory.workloads_of(Kind::job);
  std::set<const Workload*> running;
  for (const Workload& job : jobs) {
    if (job.replicas > 0) running.insert(inventory.controller_of(job.meta));
  }
  for (const Workload& cron_job : inventory.workloads_of(Kind::cron_job)) {
    if (!cron_job.meta.is_raw() || cron_job.replicas == 0 || cron_job.meta.terminating || running.contains(&cron_job))
      continue;
    Workload job = cron_job;
    job.kind = Kind::job;
    job.live = nullptr;
    job.pod.change_extras().turns.after_release = true;
    job.meta = {.name = cron_job.meta.name + "-run",
                .ns = cron_job.meta.ns,
                .controller = {"batch/v1", "CronJob", cron_job.meta.name},
                .source = cron_job.meta.source};
    while (jobs.find(job.meta.ns, job.meta.name) != nullptr) job.meta.name += "x";
    jobs.add(std::move(job));
    inventory.notes.assume("cronjob-runs-one-job",
                           fmt::format("{} runs one job once all else is at rest, and that ends", cron_job.title()));
  }
}

ByWorkload<Pod> pods_by_acting_workload(Inventory& inventory) {
  ByWorkload<Pod> pods;
  for (Pod& pod : inventory.pods) {
    if (!pod.meta.controller) continue;
    const Workload* workload = inventory.top_controller_of(pod.meta);
    if (workload != nullptr && workload->kind == Kind::cron_job) workload = inventory.controller_of(pod.meta);
    if (workload != nullptr) pods[workload].push_back(&pod);
  }
  return pods;
}

/// The ReplicaSets of each Deployment, and the ControllerRevisions of each StatefulSet and DaemonSet.
ByWorkload<Workload> templates_by_workload(Inventory& inventory) {
  ByWorkload<Workload> templates;
  for (ObjectList<Workload>* list : {&inventory.workloads_of(Kind::replica_set), &inventory.revisions}) {
    for (Workload& holder : *list) {
      if (const Workload* workload = inventory.controller_of(holder.meta)) templates[workload].push_back(&holder);
    }
  }
  return templates;
}

void check_size(std::span<const Workload* const> workloads, ByWorkload<Pod>& pods, const Inventory& inventory) {
  SizeLimits limits(inventory);
  for (const Workload* workload : workloads) {
    std::size_t wanted = workload->pods_to_plan();
    if (workload->kind == Kind::daemon_set) {
      const PodSpec spec = daemon_spec(*workload);
      wanted = std::ranges::count_if(inventory.nodes,
                                     [&](const Node& node) { return daemon_should_run(*workload, spec, node); });
    }
    const std::size_t kept = workload->meta.is_raw() ? 0 : pods[workload].size();
    limits.add(*workload, wanted - std::min(wanted, kept));
  }
}

/// No pod that is to be scheduled has a higher priority. It may be higher than any has.
std::int32_t bound_on_priorities(const Inventory& inventory, ByWorkload<Pod>& pods,
                                 std::span<const Workload* const> workloads) {
  std::int32_t highest = INT32_MIN;
  for (const Pod& pod : inventory.pods) {
    if (pod.is_pending()) highest = std::max(highest, pod.spec->priority.value_or(0));
  }
  for (const Workload* workload : workloads) {
    const auto active = std::ranges::count_if(pods[workload], [](const Pod* pod) { return is_active(*pod); });
    const bool has_all_pods = workload->kind == Kind::daemon_set ? active > 0 : active >= workload->replicas;
    if (has_all_pods && !workload->meta.is_raw() && workload->live == nullptr) continue;
    highest = std::max(highest, bound_on_priority(*workload->pod.spec, inventory));
  }
  return highest;
}

}  // namespace

bool have_same_template(const Workload& left, const Workload& right) {
  if (left.template_digest != right.template_digest || left.restarted_at != right.restarted_at) return false;
  // The first snapshots have no digests, and keep only what scheduling reads of a template.
  return !left.template_digest.empty() || left.pod.spec == right.pod.spec;
}

bool has_new_template(const Workload& workload) {
  return workload.live != nullptr && !have_same_template(workload, *workload.live);
}

bool Planning::may_go(const Pod& pod) const {
  if (options.any_pod_may_go || has_evicting_taints) return true;
  return pod.extras().deletion != PodExtras::Deletion::none || pod.spec->priority.value_or(0) < highest_priority;
}

bool Planning::would_linger(const Pod& pod) const {
  const Node* node = has_evicting_taints ? inventory.nodes.find(pod.node_name) : nullptr;
  return node != nullptr && keeps_deleted_pods(*node);
}

/// Only what the template sets is compared: webhooks add containers, labels and rules of their own.
bool Planning::runs_template(const Pod& pod, const Workload& workload) {
  if (pod.meta.is_raw()) return true;
  Pod model = workload.pod;
  model.meta.name = workload.meta.name;
  model.meta.ns = workload.meta.ns;
  const tl::expected<SharedSpec, std::string> admitted = admission.try_admit(model);
  const PodSpec& wanted = admitted ? **admitted : *workload.pod.spec;
  const PodSpec& running = *pod.spec;
  const auto runs = [&](const Container& container) {
    return std::ranges::any_of(running.containers, [&](const Container& other) {
      return other.name == container.name && other.image == container.image && other.requests == container.requests;
    });
  };
  const auto term_count = [](const PodSpec& spec) {
    return spec.pod_affinity.required.size() + spec.pod_anti_affinity.required.size() + spec.spread.size();
  };
  return std::ranges::all_of(wanted.containers, runs) && running.node_selector.includes(wanted.node_selector) &&
         term_count(running) >= term_count(wanted) &&
         (workload.kind == Kind::daemon_set || running.node_affinity == wanted.node_affinity);
}

void Planning::outdate(Pod& pod, bool is_deleted_at_once) {
  PodExtras& extras = pod.change_extras();
  extras.is_outdated = true;
  if (is_deleted_at_once && extras.deletion == PodExtras::Deletion::none)
    extras.deletion = PodExtras::Deletion::with_its_owner;
}

void Planning::note_lacking(const Workload& workload, std::span<Pod* const> pods, std::int64_t lacking) {
  if (lacking <= 0 || workload.live != nullptr || (workload.meta.is_raw() && pods.empty())) return;
  inventory.notes.assume("missing-pods-made", fmt::format("{} lacks {}, which its controller is taken to make",
                                                          workload.title(), counted(lacking, "pod")));
}

void plan_workloads(Inventory& inventory, const SettleOptions& options, Admitted& admitted) {
  start_cron_jobs(inventory);
  const std::vector<const Workload*> acting = acting_workloads(inventory, Acting::in_planning);
  if (acting.empty()) return;
  adopt_bare_pods(inventory);
  ByWorkload<Pod> pods = pods_by_acting_workload(inventory);
  ByWorkload<Workload> templates = templates_by_workload(inventory);
  check_size(acting, pods, inventory);

  Planning planning{inventory, options, admitted.quotas, admitted.refused_objects};
  planning.highest_priority = std::max(options.add_on_priority, bound_on_priorities(inventory, pods, acting));
  planning.has_evicting_taints = std::ranges::any_of(inventory.nodes, has_no_execute_taint);
  for (const Workload* known : acting) {
    Workload& workload = *inventory.workloads_of(known->kind).find(known->meta.ns, known->meta.name);
    const std::vector<Pod*>& own = pods[known];
    if (workload.live != nullptr && workload.live->template_digest.empty() && !workload.template_digest.empty()) {
      inventory.notes.assume(
          "template-not-comparable",
          fmt::format("the snapshot has too little of the template of {} to compare, so it counts as changed",
                      workload.title()));
    }
    if (workload.kind == Kind::deployment) {
      plan_deployment(workload, std::move(templates[known]), own, planning);
    } else if (workload.kind == Kind::stateful_set) {
      plan_stateful_set(workload, std::move(templates[known]), own, planning);
    } else if (workload.kind == Kind::daemon_set) {
      plan_daemon_set(workload, std::move(templates[known]), own, planning);
    } else if (workload.kind == Kind::job) {
      const Workload* cron_job = workload.meta.is_raw() ? inventory.controller_of(workload.meta) : nullptr;
      plan_job(workload, cron_job != nullptr ? *cron_job : workload, own, planning);
    } else {
      planning.note_lacking(workload, own, workload.replicas - std::ranges::count_if(own, [](const Pod* pod) {
                                             return is_active(*pod);
                                           }));
      plan_like_pods({workload, workload, workload}, workload.replicas, own,
                     planning.mutations.of_workload(workload, own, {}), planning);
    }
  }
  inventory.pods.sort(
      [](const Pod& left, const Pod& right) { return left.meta.source.order < right.meta.source.order; });
}

}  // namespace koord::kube
