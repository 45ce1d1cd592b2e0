// The planning of Deployments, ReplicaSets, ReplicationControllers and Jobs.
#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "kube/controllers/planner.hpp"

namespace koord::kube {
namespace {

std::int64_t count_active(std::span<Pod* const> pods) {
  return std::ranges::count_if(pods, [](const Pod* pod) { return is_active(*pod); });
}

Workload& add_replica_set(const Workload& deployment, const Workload& with_template, const std::string& name,
                          const std::string& hash, Inventory& inventory) {
  Workload set = with_template;
  set.kind = Workload::Kind::replica_set;
  set.live = nullptr;
  set.replicas = 0;
  set.meta = {.name = name,
              .ns = deployment.meta.ns,
              .controller = {"apps/v1", "Deployment", deployment.meta.name},
              .source = deployment.meta.source};
  if (!hash.empty()) set.pod.meta.labels.set(template_hash_label, hash);
  set.selector.add_label_keys({std::string(template_hash_label)}, Requirement::Operator::in, set.pod.meta.labels);
  return inventory.workloads_of(Workload::Kind::replica_set).add(std::move(set));
}

Workload& add_new_replica_set(const Workload& deployment, std::span<Workload* const> others, Inventory& inventory) {
  // The hash leaves fields out, so a ReplicaSet that has this one may have another template.
  for (int collisions = 0;; ++collisions) {
    const std::string hash = template_hash(deployment, collisions);
    const std::string name = fmt::format("{}-{}", deployment.meta.name, hash);
    if (inventory.workloads_of(Workload::Kind::replica_set).find(deployment.meta.ns, name) != nullptr) continue;
    Workload& set = add_replica_set(deployment, deployment, name, hash, inventory);
    for (const Workload* other : others) set.meta.created = std::max(set.meta.created, other->meta.created + 1);
    return set;
  }
}

using PodsBySet = std::map<std::string, std::vector<Pod*>, std::less<>>;

/// A dump may leave ReplicaSets out. Of the missing ones, the newest whose pods look like the template that the cluster
/// had gets that template. The others get none, so their pods can only come back as they were.
void add_missing_replica_sets(const Workload& deployment, const PodsBySet& pods, std::vector<Workload*>& sets,
                              Planning& planning) {
  const Workload& before = deployment.live != nullptr ? *deployment.live : deployment;
  const bool has_that_set =
      std::ranges::any_of(sets, [&](const Workload* set) { return have_same_template(*set, before); });
  std::vector<const PodsBySet::value_type*> missing;
  for (const auto& entry : pods) {
    if (std::ranges::none_of(sets, [&](const Workload* set) { return set->meta.name == entry.first; }))
      missing.push_back(&entry);
  }
  const auto likeness = [&](const PodsBySet::value_type* entry) {
    const Pod& pod = *entry->second.front();
    return std::pair(planning.runs_template(pod, before), pod.meta.created);
  };
  std::ranges::stable_sort(missing, std::greater(), likeness);
  for (const auto* entry : missing) {
    const Pod& pod = *entry->second.front();
    const bool has_template =
        entry == missing.front() && !has_that_set && (!before.meta.is_raw() || likeness(entry).first);
    Workload& set = add_replica_set(deployment, before, entry->first, std::string(pod.meta.labels[template_hash_label]),
                                    planning.inventory);
    set.meta.created = pod.meta.created;
    set.replicas = count_active(entry->second);
    if (!has_template) {
      set.pod.spec = nullptr;
      set.template_digest = "unknown";
    }
    sets.push_back(&set);
  }
}

/// The ReplicaSet that has the Deployment's template, or null.
Workload* find_new_set(const Workload& deployment, std::span<Workload* const> sets) {
  Workload* found = nullptr;
  for (Workload* set : sets) {
    if (have_same_template(*set, deployment) && (found == nullptr || set->replicas > found->replicas)) found = set;
  }
  return found;
}

PodsBySet pods_by_set(const Workload& deployment, std::span<Pod* const> pods) {
  PodsBySet by_set;
  for (Pod* pod : pods) {
    Owner& owner = pod->meta.controller;
    // An input that is written by hand may skip the ReplicaSet.
    if (owner.kind == "Deployment") {
      const std::string_view hash = pod->meta.labels[template_hash_label];
      owner = {"apps/v1", "ReplicaSet", fmt::format("{}-{}", deployment.meta.name, hash.empty() ? "running" : hash)};
    }
    by_set[owner.name].push_back(pod);
  }
  return by_set;
}

std::optional<std::int64_t> index_of(const Pod& pod) { return parse_integer(pod.meta.labels[job_index_label]); }

void plan_indexes(PodMaker& maker, const Workload& job, std::span<Pod* const> pods, std::int64_t count) {
  std::vector<std::pair<std::int64_t, std::int64_t>> taken = job.ended_indexes;
  for (const Pod* pod : pods) {
    if (const auto index = index_of(*pod); index && is_active(*pod)) taken.emplace_back(*index, *index);
  }
  std::ranges::sort(taken, std::greater());
  for (std::int64_t index = 0; count > 0 && index < job.completions.value_or(job.replicas);) {
    if (!taken.empty() && taken.back().first <= index) {
      index = std::max(index, taken.back().second + 1);
      taken.pop_back();
      continue;
    }
    maker.plan_index(index);
    ++index;
    --count;
  }
}

}  // namespace

void plan_like_pods(const PodMaker::Template& set, std::int64_t most, std::span<Pod* const> pods,
                    const PodChanges& changes, Planning& planning) {
  std::int64_t lacking = most;
  std::vector<const Pod*> to_replace;
  for (const Pod* pod : pods) {
    if (!is_active(*pod) || planning.would_linger(*pod)) continue;
    --lacking;
    if (planning.may_go(*pod)) to_replace.push_back(pod);
  }
  const bool is_new = set.top.meta.is_raw() && !set.is_outdated;
  if (set.holder.pod.spec == nullptr || (lacking <= 0 && to_replace.empty() && !is_new)) return;
  PodMaker maker(set, changes, planning.admission, planning.inventory);
  if (set.holder.is_indexed) {
    // When an index fails for good, the Job goes on to the next one.
    const bool may_lose_indexes = set.holder.backoff_limit_per_index.has_value();
    plan_indexes(maker, set.holder, pods, may_lose_indexes ? lacking + most : lacking);
  } else {
    maker.plan_replicas(lacking);
  }
  for (const Pod* pod : to_replace) maker.plan_successor(*pod);
}

void plan_deployment(Workload& deployment, std::vector<Workload*> sets, std::span<Pod* const> pods,
                     Planning& planning) {
  Inventory& inventory = planning.inventory;
  const PodChanges changes = planning.mutations.of_workload(deployment, pods, {sets.begin(), sets.end()});
  PodsBySet by_set = pods_by_set(deployment, pods);
  add_missing_replica_sets(deployment, by_set, sets, planning);
  const std::int64_t replicas_before = (deployment.live != nullptr ? *deployment.live : deployment).replicas;
  for (Workload* set : sets) set->desired_replicas = set->desired_replicas.value_or(replicas_before);

  Workload* new_set = find_new_set(deployment, sets);
  if (new_set == nullptr && deployment.is_paused) {
    inventory.notes.assume("deployment-paused", fmt::format("{} is paused, so {}", deployment.title(),
                                                            sets.empty() ? "it makes no pods" : "its old pods stay"));
  } else if (new_set == nullptr) {
    if (const auto refusal = planning.quotas.charge_object(deployment.meta.ns, "replicasets.apps")) {
      planning.refused_objects.push_back({"the new ReplicaSet of " + deployment.title(), *refusal});
    } else {
      new_set = &add_new_replica_set(deployment, sets, inventory);
      sets.push_back(new_set);
    }
  }
  deployment.update_revision = new_set != nullptr ? new_set->meta.name : "";
  if (!deployment.is_paused) planning.note_lacking(deployment, pods, deployment.replicas - count_active(pods));

  // Scaling in proportion can give one ReplicaSet the surge too.
  const auto has_replicas = [](const Workload* set) { return set->replicas > 0; };
  const bool is_scaled = deployment.is_paused || std::ranges::any_of(sets, [&](const Workload* set) {
                           return has_replicas(set) && set->desired_replicas != deployment.replicas;
                         });
  const auto sets_with_replicas = std::ranges::count_if(sets, has_replicas);
  const std::int64_t surge =
      is_scaled && sets_with_replicas > 1 ? deployment.rollout.max_surge.rounded_up(deployment.replicas) : 0;
  // The new one comes first, so that its pods get the low numbers.
  std::ranges::stable_partition(sets, [&](const Workload* set) { return set == new_set; });
  for (Workload* set : sets) {
    const std::vector<Pod*>& own = by_set[set->meta.name];
    const bool is_outdated = set != new_set;
    if (is_outdated) {
      const bool is_replaced_at_once = planning.options.places_afresh && !deployment.is_paused;
      for (Pod* pod : own) planning.outdate(*pod, is_replaced_at_once);
      if (is_replaced_at_once) set->replicas = 0;
    }
    const bool may_grow = !is_outdated || (is_scaled && (has_replicas(set) || sets_with_replicas == 0));
    const std::int64_t most = std::max(set->replicas, may_grow ? deployment.replicas + surge : 0);
    plan_like_pods({*set, *set, deployment, {}, is_outdated}, most, own, changes, planning);
  }
}

void plan_job(Workload& job, const Workload& top, std::span<Pod* const> pods, Planning& planning) {
  if (job.pod.extras().turns.any()) {
    // The Job of a hook's last run is deleted first.
    for (Pod* pod : pods) pod->change_extras().deletion = PodExtras::Deletion::by_user;
    pods = {};
    job.backoff_limit_per_index.reset();
  }
  const std::int64_t lacking = job.replicas - count_active(pods);
  if (!job.managed_by.empty()) {
    if (lacking <= 0) return;
    planning.inventory.notes.assume(
        "job-managed-elsewhere",
        fmt::format("{} is managed by {}, which is taken to make no pods here", top.title(), job.managed_by));
    return;
  }
  planning.note_lacking(job, pods, lacking);
  // The API server adds these to the template of a new Job.
  const Labels& stored = (job.live != nullptr ? *job.live : job).pod.meta.labels;
  const std::string new_uid = fmt::format("{:016x}", Hash().add(top.meta.key()).value());
  Labels labels;
  for (const char* prefix : {"", "batch.kubernetes.io/"}) {
    labels.set(fmt::format("{}job-name", prefix), job.meta.name);
    const std::string uid_label = fmt::format("{}controller-uid", prefix);
    labels.set(uid_label, stored.find(uid_label) != nullptr ? stored[uid_label] : new_uid);
  }
  plan_like_pods({job, job, top, labels}, job.pods_to_plan(), pods, planning.mutations.of_workload(job, pods, {}),
                 planning);
}

}  // namespace koord::kube
