#include "kube/controllers/pod_maker.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "base/text.hpp"

namespace koord::kube {
namespace {

using Kind = Workload::Kind;

constexpr std::string_view revision_key = "controller-revision-hash", generation_key = "pod-template-generation";

bool is_active(const Pod* pod) { return !pod->finished && !pod->meta.terminating; }

std::string template_hash(const Workload& workload, int collisions = 0) {
  Hash hash;
  if (collisions > 0) hash.add(collisions);
  workload.pod.meta.labels.add_to(hash.add(workload.pod.spec->hash()));
  return fmt::format("{:010x}", hash.value() >> 24);
}

void add_daemon_tolerations(PodSpec& spec) {
  const auto add = [&](std::string_view name, Effect effect) {
    const Toleration added{fmt::format("node.kubernetes.io/{}", name), "", true, effect};
    std::erase_if(spec.tolerations,
                  [&](const Toleration& own) { return own.key == added.key && own.effect == effect && own.any_value; });
    spec.tolerations.push_back(added);
  };
  for (const char* name : {"not-ready", "unreachable"}) add(name, Effect::no_execute);
  for (const char* name : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    add(name, Effect::no_schedule);
  }
  if (spec.host_network) add("network-unavailable", Effect::no_schedule);
}

class PodMaker {
 public:
  PodMaker(const Workload& workload, std::span<const Pod* const> existing, Inventory& inventory)
      : workload_(workload), existing_(existing), inventory_(inventory), model_(template_pod(workload)) {}

  void make() {
    const std::size_t before = inventory_.pods.size();
    if (workload_.kind == Kind::stateful_set) {
      make_stateful_pods();
    } else if (workload_.kind == Kind::daemon_set) {
      make_daemon_pods();
    } else {
      make_replicas();
    }
    const std::size_t made = inventory_.pods.size() - before;
    if (made == 0) return;
    if (workload_.kind == Kind::cron_job) {
      inventory_.notes.assume("cronjob-runs-one-job",
                              fmt::format("{} is taken to be running one job", workload_.title()));
    } else if (!workload_.meta.is_raw() || !existing_.empty()) {
      inventory_.notes.assume("missing-pods-made", fmt::format("{} lacks {}, which its controller is taken to make",
                                                               workload_.title(), counted(made, "pod")));
    }
  }

 private:
  Pod& add_pod(std::string name) {
    Pod pod = model_;
    pod.meta.name = std::move(name);
    return inventory_.pods.add(std::move(pod));
  }

  /// Workloads of two kinds may share a name.
  std::string free_name(std::string name) const {
    while (inventory_.pods.find(workload_.meta.ns, name) != nullptr) name += "x";
    return name;
  }

  /// The pods of a Deployment belong to a ReplicaSet: the one that has its template already, or a new one.
  void join_replica_set() {
    ObjectList<Workload>& sets = inventory_.workloads_of(Kind::replica_set);
    const Workload* current = nullptr;
    if (!workload_.meta.is_raw()) {
      for (const Workload& set : sets) {
        if (set.pod.spec == workload_.pod.spec && set.replicas > 0 &&
            inventory_.controller_of(set.meta) == &workload_) {
          current = &set;
        }
      }
    }
    if (workload_.is_paused) current = largest_replica_set();
    if (current == nullptr) current = &new_replica_set(sets);
    model_.spec = current->pod.spec;
    model_.meta.labels = current->pod.meta.labels;
    model_.meta.controller = {"apps/v1", "ReplicaSet", current->meta.name};
  }

  const Workload* largest_replica_set() const {
    const Workload* largest = nullptr;
    for (const Workload& set : inventory_.workloads_of(Kind::replica_set)) {
      if (inventory_.controller_of(set.meta) != &workload_) continue;
      if (largest == nullptr ||
          std::pair(set.replicas, set.meta.created) > std::pair(largest->replicas, largest->meta.created)) {
        largest = &set;
      }
    }
    return largest;
  }

  /// A new pod is of the same revision as those that run, which matters to matchLabelKeys.
  std::string revision_label(std::string_view key, std::string fresh) const {
    for (const Pod* pod : existing_) {
      if (const std::string* value = pod->meta.labels.find(key); value != nullptr && is_active(pod)) return *value;
    }
    return fresh;
  }

  const Workload& new_replica_set(ObjectList<Workload>& sets) {
    constexpr std::string_view hash_label = "pod-template-hash";
    const auto name_with = [&](const std::string& hash) { return fmt::format("{}-{}", workload_.meta.name, hash); };
    // The hash leaves fields out, so a ReplicaSet that has this one may have another template.
    std::string fresh = template_hash(workload_);
    for (int collisions = 1; sets.find(workload_.meta.ns, name_with(fresh)) != nullptr; ++collisions) {
      fresh = template_hash(workload_, collisions);
    }
    const std::string hash = revision_label(hash_label, fresh), name = name_with(hash);
    if (const Workload* known = sets.find(workload_.meta.ns, name)) return *known;
    Workload set = workload_;
    set.kind = Kind::replica_set;
    set.meta = {
        .name = name, .ns = workload_.meta.ns, .controller = model_.meta.controller, .source = model_.meta.source};
    set.pod.meta.labels.set(hash_label, hash);
    set.selector.add_label_keys({std::string(hash_label)}, Requirement::Operator::in, set.pod.meta.labels);
    return sets.add(std::move(set));
  }

  void join_job() {
    const std::string name = workload_.meta.name + (workload_.kind == Kind::cron_job ? "-run" : "");
    model_.meta.controller = {"batch/v1", "Job", name};
    for (const char* prefix : {"", "batch.kubernetes.io/"}) {
      model_.meta.labels.set(fmt::format("{}job-name", prefix), name);
      const std::string uid_label = fmt::format("{}controller-uid", prefix);
      if (model_.meta.labels.find(uid_label) == nullptr) {
        model_.meta.labels.set(uid_label, fmt::format("{:016x}", Hash().add(workload_.meta.key()).value()));
      }
    }
    ObjectList<Workload>& jobs = inventory_.workloads_of(Kind::job);
    if (jobs.find(workload_.meta.ns, name) != nullptr) return;
    Workload job = workload_;
    job.kind = Kind::job;
    job.meta = {.name = name,
                .ns = workload_.meta.ns,
                .controller = {"batch/v1", "CronJob", workload_.meta.name},
                .source = model_.meta.source};
    jobs.add(std::move(job));
  }

  void make_replicas() {
    std::int64_t missing = workload_.replicas - std::count_if(existing_.begin(), existing_.end(), is_active);
    if (missing <= 0) return;
    if (workload_.is_paused && existing_.empty() && largest_replica_set() == nullptr) {
      return inventory_.notes.assume("deployment-paused",
                                     fmt::format("{} is paused, so it makes no pods", workload_.title()));
    }
    if (!workload_.managed_by.empty()) {
      return inventory_.notes.assume("job-managed-elsewhere",
                                     fmt::format("{} is managed by {}, which is taken to make no pods here",
                                                 workload_.title(), workload_.managed_by));
    }
    if (workload_.kind == Kind::deployment) join_replica_set();
    if (workload_.is_batch()) join_job();
    for (std::int64_t number = 0; missing > 0; ++number) {
      std::string name = fmt::format("{}-{}", workload_.meta.name, number);
      if (is_taken(name)) continue;
      Pod& pod = add_pod(std::move(name));
      if (workload_.is_indexed) pod.meta.labels.set("batch.kubernetes.io/job-completion-index", std::to_string(number));
      --missing;
    }
  }

  /// A StatefulSet's names are its pods' identities, so they are left to it.
  bool is_taken(const std::string& name) const {
    const Workload* set = inventory_.workloads_of(Kind::stateful_set).find(workload_.meta.ns, workload_.meta.name);
    const auto ordinal = parse_integer(std::string_view(name).substr(workload_.meta.name.size() + 1));
    return inventory_.pods.find(workload_.meta.ns, name) != nullptr ||
           (set != nullptr && *ordinal >= set->first_ordinal && *ordinal < set->first_ordinal + set->replicas);
  }

  void make_stateful_pods() {
    const std::string fresh_revision = fmt::format("{}-{}", workload_.meta.name, template_hash(workload_));
    model_.meta.labels.set(revision_key, revision_label(revision_key, fresh_revision));
    std::string previous;
    for (std::int64_t ordinal = workload_.first_ordinal; ordinal < workload_.first_ordinal + workload_.replicas;
         ++ordinal) {
      const std::string name = fmt::format("{}-{}", workload_.meta.name, ordinal);
      if (inventory_.pods.find(workload_.meta.ns, name) == nullptr) {
        Pod& pod = add_pod(name);
        pod.meta.labels.set("statefulset.kubernetes.io/pod-name", name);
        pod.meta.labels.set("apps.kubernetes.io/pod-index", std::to_string(ordinal));
        if (!previous.empty()) pod.change_extras().created_after = previous;
        if (!workload_.claim_templates.empty()) mount_own_claims(pod);
      }
      if (workload_.starts_in_order) previous = name;
    }
  }

  void mount_own_claims(Pod& pod) {
    PodSpec spec = *pod.spec;
    std::vector<Volume> own;
    for (const Workload::ClaimTemplate& model : workload_.claim_templates) {
      const std::string name = fmt::format("{}-{}", model.name, pod.meta.name);
      std::erase_if(spec.volumes, [&](const Volume& volume) { return volume.name == model.name; });
      own.push_back({model.name, name});
      if (inventory_.volume_claims.find(pod.meta.ns, name) != nullptr) continue;
      inventory_.volume_claims.add({{.name = name, .ns = pod.meta.ns, .source = pod.meta.source}, model.spec});
    }
    spec.volumes.insert(spec.volumes.begin(), own.begin(), own.end());
    pod.spec = inventory_.specs.intern(std::move(spec));
  }

  void make_daemon_pods() {
    std::unordered_set<std::string_view> served;
    for (const Pod* pod : existing_) {
      if (is_active(pod)) served.insert(daemon_target(*pod));
    }
    PodSpec spec = *model_.spec;
    add_daemon_tolerations(spec);
    model_.meta.labels.set(revision_key, revision_label(revision_key, template_hash(workload_)));
    model_.meta.labels.set(generation_key, revision_label(generation_key, "1"));
    for (const Node* node : daemon_nodes(workload_, inventory_)) {
      const std::string& name = node->meta.name;
      if (served.contains(name)) continue;
      PodSpec pinned = spec;
      pinned.node_affinity.required = NodeSelector::of_node(name);
      add_pod(free_name(fmt::format("{}-{}", workload_.meta.name, name))).spec =
          inventory_.specs.intern(std::move(pinned));
    }
  }

  const Workload& workload_;
  std::span<const Pod* const> existing_;
  Inventory& inventory_;
  Pod model_;
};

}  // namespace

Pod template_pod(const Workload& workload) {
  Pod pod = workload.pod;
  pod.generated = true;
  pod.meta.name = workload.meta.name;
  pod.meta.ns = workload.meta.ns;
  pod.meta.source.order = workload.meta.source.order;
  pod.meta.controller = {std::string(workload.api_version()), std::string(workload.kind_name()), workload.meta.name};
  return pod;
}

std::vector<const Node*> daemon_nodes(const Workload& daemon_set, const Inventory& inventory) {
  PodSpec spec = *daemon_set.pod.spec;
  add_daemon_tolerations(spec);
  std::vector<const Node*> nodes;
  for (const Node& node : inventory.nodes) {
    if (!daemon_set.pod.node_name.empty() && daemon_set.pod.node_name != node.meta.name) continue;
    if (!spec.selects_node(node.meta.name, node.meta.labels)) continue;
    if (forbidding_taint(node.taints, spec.tolerations) == nullptr) nodes.push_back(&node);
  }
  return nodes;
}

std::string_view daemon_target(const Pod& pod) {
  const std::optional<NodeSelector>& pin = pod.spec->node_affinity.required;
  if (!pod.node_name.empty() || !pin || pin->terms.empty() || pin->terms.front().fields.empty()) return pod.node_name;
  return pin->terms.front().fields.front().values.front();
}

void make_missing_pods(const Workload& workload, std::span<const Pod* const> existing, Inventory& inventory) {
  PodMaker(workload, existing, inventory).make();
}

}  // namespace koord::kube
