// The planning of StatefulSets and DaemonSets, whose pods name their template by a ControllerRevision.
#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "kube/controllers/planner.hpp"

namespace koord::kube {
namespace {

/// The ControllerRevisions of one workload, and which of them is that of its template.
class History {
 public:
  History(Workload& workload, std::vector<Workload*> revisions, std::span<Pod* const> pods, Planning& planning)
      : workload_(workload), revisions_(std::move(revisions)), pods_(pods), planning_(planning) {
    const Workload& before = workload.live != nullptr ? *workload.live : workload;
    const std::optional<std::string> hash_before = hash_in_cluster(before);
    is_changed_ = !hash_before || has_new_template(workload);
    if (!is_changed_) {
      newest_ = hash_before->empty() ? fresh_hash() : *hash_before;
      return;
    }
    // The old template is kept for a partition's pods, and in a written state for a later rollback.
    if (hash_before && !hash_before->empty() && find(*hash_before) == nullptr) add_revision(before, *hash_before);
    const Workload* known = revision_with(workload);
    newest_ = known != nullptr ? hash_of(*known) : fresh_hash();
    if (known == nullptr) add_revision(workload, newest_);
  }

  /// The value of the pods' controller-revision-hash.
  const std::string& newest() const { return newest_; }
  bool is_changed() const { return is_changed_; }

  bool is_outdated(const Pod& pod) const {
    const std::string* hash = pod.meta.labels.find(revision_hash_label);
    return hash != nullptr ? *hash != newest_ : is_changed_;
  }

  /// Null if the input lacks it.
  Workload* find(std::string_view hash) const {
    const auto found =
        std::ranges::find_if(revisions_, [&](const Workload* revision) { return hash_of(*revision) == hash; });
    return found != revisions_.end() ? *found : nullptr;
  }

  std::vector<const Workload*> templates() const { return {revisions_.begin(), revisions_.end()}; }

 private:
  bool is_daemon_set() const { return workload_.kind == Workload::Kind::daemon_set; }

  /// A StatefulSet's pods carry the revision's name, and a DaemonSet's only the end of it.
  std::string hash_of(const Workload& revision) const {
    return is_daemon_set() ? std::string(revision.meta.labels[revision_hash_label]) : revision.meta.name;
  }

  const Workload* revision_with(const Workload& workload) const {
    const Workload* found = nullptr;
    for (const Workload* revision : revisions_) {
      if (have_same_template(*revision, workload) && (found == nullptr || revision->revision > found->revision))
        found = revision;
    }
    return found;
  }

  /// The hash that the cluster has for this template: empty if nothing shows it, and nothing at all if the cluster
  /// evidently runs another.
  std::optional<std::string> hash_in_cluster(const Workload& workload) const {
    if (const Workload* known = revision_with(workload)) return hash_of(*known);
    if (!revisions_.empty()) return std::nullopt;
    if (!workload.update_revision.empty()) return workload.update_revision;
    bool has_other_pods = false;
    for (const Pod* pod : pods_) {
      if (!is_active(*pod)) continue;
      const std::string* generation = pod->meta.labels.find(template_generation_label);
      const bool has_generations = generation != nullptr && !workload.template_generation.empty();
      const bool is_of_it = has_generations ? *generation == workload.template_generation
                                            : !workload.meta.is_raw() || planning_.runs_template(*pod, workload);
      if (is_of_it) return std::string(pod->meta.labels[revision_hash_label]);
      has_other_pods = true;
    }
    return has_other_pods ? std::nullopt : std::optional<std::string>("");
  }

  std::string fresh_hash() const {
    for (int collisions = 0;; ++collisions) {
      const std::string hash =
          (is_daemon_set() ? "" : workload_.meta.name + "-") + template_hash(workload_, collisions);
      const auto has_it = [&](const Pod* pod) { return pod->meta.labels[revision_hash_label] == hash; };
      if (find(hash) == nullptr && std::ranges::none_of(pods_, has_it)) return hash;
    }
  }

  void add_revision(const Workload& with_template, const std::string& hash) {
    Workload revision = with_template;
    revision.live = nullptr;
    revision.meta = {.name = is_daemon_set() ? workload_.meta.name + "-" + hash : hash,
                     .ns = workload_.meta.ns,
                     .controller = {"apps/v1", std::string(workload_.kind_name()), workload_.meta.name},
                     .source = workload_.meta.source};
    if (is_daemon_set()) revision.meta.labels.set(revision_hash_label, hash);
    revision.revision = 1;
    for (const Workload* other : revisions_) revision.revision = std::max(revision.revision, other->revision + 1);
    ObjectList<Workload>& all = planning_.inventory.revisions;
    if (all.find(revision.meta.ns, revision.meta.name) == nullptr) revisions_.push_back(&all.add(std::move(revision)));
  }

  const Workload& workload_;
  std::vector<Workload*> revisions_;
  std::span<Pod* const> pods_;
  Planning& planning_;
  std::string newest_;
  bool is_changed_ = false;
};

void mark_outdated(const Workload& workload, const History& history, std::span<Pod* const> pods, Planning& planning) {
  bool has_outdated = false;
  for (Pod* pod : pods) {
    if (!history.is_outdated(*pod)) continue;
    has_outdated = true;
    planning.outdate(*pod, planning.options.places_afresh && !workload.rollout.on_delete);
  }
  if (has_outdated && history.is_changed() && workload.rollout.on_delete) {
    planning.inventory.notes.assume(
        "updates-on-delete", fmt::format("{} has the strategy OnDelete, so its old pods stay", workload.title()));
  }
}

Labels labels_of_revision(const std::string& hash) {
  Labels labels;
  labels.set(revision_hash_label, hash);
  return labels;
}

/// The revision that the pods below a partition come back with.
std::string current_revision_of(const Workload& set, const History& history, std::span<Pod* const> pods) {
  const Workload& before = set.live != nullptr ? *set.live : set;
  if (!before.current_revision.empty()) return before.current_revision;
  const auto old = std::ranges::find_if(pods, [](const Pod* pod) { return pod->extras().is_outdated; });
  return old != pods.end() ? std::string((*old)->meta.labels[revision_hash_label]) : history.newest();
}

}  // namespace

void plan_stateful_set(Workload& set, std::vector<Workload*> revisions, std::span<Pod* const> pods,
                       Planning& planning) {
  const History history(set, std::move(revisions), pods, planning);
  mark_outdated(set, history, pods, planning);
  set.current_revision = current_revision_of(set, history, pods);
  set.update_revision = history.newest();
  std::map<std::int64_t, const Pod*> by_ordinal;
  for (const Pod* pod : pods) {
    if (const std::optional<std::int64_t> ordinal = ordinal_of(pod->meta, set)) by_ordinal[*ordinal] = pod;
  }

  const PodChanges changes = planning.mutations.of_workload(set, pods, history.templates());
  Workload* current = set.current_revision != set.update_revision ? history.find(set.current_revision) : nullptr;
  std::optional<PodMaker> updated_maker, current_maker;
  const auto make_updated = [&]() -> PodMaker& {
    if (updated_maker) return *updated_maker;
    return updated_maker.emplace(PodMaker::Template{set, set, set, labels_of_revision(set.update_revision)}, changes,
                                 planning.admission, planning.inventory);
  };
  if (set.meta.is_raw()) make_updated();
  if (current != nullptr && set.rollout.partition > 0) {
    current_maker.emplace(PodMaker::Template{*current, set, set, labels_of_revision(set.current_revision), true},
                          changes, planning.admission, planning.inventory);
  }
  std::int64_t lacking = 0;
  for (std::int64_t index = 0; index < set.replicas; ++index) {
    const auto found = by_ordinal.find(set.first_ordinal + index);
    const Pod* pod = found != by_ordinal.end() ? found->second : nullptr;
    const bool has_live_pod = pod != nullptr && is_active(*pod);
    const bool is_held_back = index < set.rollout.partition && set.current_revision != set.update_revision;
    if (!has_live_pod) ++lacking;
    if (has_live_pod && !planning.may_go(*pod) && (is_held_back || !pod->extras().is_outdated)) continue;
    // Without its old template, a pod below the partition comes back as it was.
    if (is_held_back && !current_maker && has_live_pod) continue;
    PodMaker& maker = is_held_back && current_maker ? *current_maker : make_updated();
    maker.plan_ordinal(set.first_ordinal + index, pod);
  }
  planning.note_lacking(set, pods, lacking);
}

void plan_daemon_set(Workload& set, std::vector<Workload*> revisions, std::span<Pod* const> pods, Planning& planning) {
  const History history(set, std::move(revisions), pods, planning);
  mark_outdated(set, history, pods, planning);
  const Workload& before = set.live != nullptr ? *set.live : set;
  const std::int64_t generation = parse_integer(before.template_generation).value_or(1);
  set.template_generation = std::to_string(has_new_template(set) ? generation + 1 : generation);
  set.update_revision = history.newest();
  std::unordered_map<std::string_view, const Pod*> served;
  bool any_may_go = false;
  for (const Pod* pod : pods) {
    if (!is_active(*pod)) continue;
    const Pod*& newest = served[daemon_target(*pod)];
    if (newest == nullptr || newest->extras().is_outdated) newest = pod;
    any_may_go = any_may_go || planning.may_go(*pod);
  }

  const PodSpec spec = daemon_spec(set);
  std::vector<const Node*> to_plan;
  std::int64_t lacking = 0;
  for (const Node& node : planning.inventory.nodes) {
    const auto found = served.find(node.meta.name);
    if ((found != served.end() && !found->second->extras().is_outdated) || !daemon_should_run(set, spec, node))
      continue;
    to_plan.push_back(&node);
    if (found == served.end() && !node.planned) ++lacking;
  }
  planning.note_lacking(set, pods, lacking);
  if (to_plan.empty() && !any_may_go && !set.meta.is_raw()) return;
  Labels labels = labels_of_revision(set.update_revision);
  labels.set(template_generation_label, set.template_generation);
  const PodChanges changes = planning.mutations.of_workload(set, pods, history.templates());
  PodMaker maker({set, set, set, labels}, changes, planning.admission, planning.inventory);
  for (const Node* node : to_plan) maker.plan_daemon(*node);
}

}  // namespace koord::kube
