#include "kube/operators/operators.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/controllers/autoscalers.hpp"
#include "kube/operators/operator_budgets.hpp"
#include "kube/operators/take_over.hpp"
#include "kube/operators/unknown_kinds.hpp"
#include "kube/workload_kinds/kind_table.hpp"
#include "kube/workload_kinds/row_values.hpp"

namespace koord::kube {
namespace {

/// An object as it is to be, and as the cluster has it. Either may be absent.
struct TwoVersions {
  doc::Field now, before;
};

TwoVersions versions_of(const CustomObject& object) {
  return {object.manifest.root() ? object.manifest.root() : object.live.root(), object.live.root()};
}

/// Applying a manifest leaves the status as it is.
doc::Document with_status_of(const doc::Field& live, const doc::Field& now) {
  doc::TreeBuilder tree(now.value().line());
  return doc::TreeBuilder::document(tree.with(now.value(), {"status"}, live["status"].value()), now);
}

/// As a RayService's RayCluster is. The row of its owner then speaks for its pods.
bool is_made_by_a_known_operator(const Meta& object, const Inventory& inventory) {
  const Owner& owner = object.controller;
  if (!owner || !is_an_add_ons(owner.api_version)) return false;
  return !find_workload_kind(owner.api_version, owner.kind, inventory.workload_kinds)["makes"].items().empty();
}

/// The part of one operator for one of its objects.
class Reconciler {
 public:
  Reconciler(const doc::Field& row, const CustomObject& object, const OwnershipIndex& index, const Edits& edits,
             Inventory& inventory)
      : row_(row), object_(object), kind_(row["kind"].string()), index_(index), edits_(edits), inventory_(inventory) {}

  void run(const Autoscalers& autoscalers) {
    const auto [now, before] = versions_of(object_);
    if (object_.meta.terminating) return;
    make_operator_budgets(row_, object_, now, inventory_);
    // Of most kinds, a snapshot has only the metadata.
    if (!now["spec"]) return;
    doc::TreeBuilder tree;
    const RowValues values(now, tree);
    if (values.holds(row_["notModelledIf"])) report_gap("has a setting whose effect on its pods is not modelled");
    const std::optional<TwoVersions> referred = find_referred(values);
    if (!referred) return;
    const doc::Document applied = with_status_of(before, now);
    const doc::Document scaled = with_its_replicas(applied.root(), before, autoscalers);
    const std::vector<WantedWorkload> wanted =
        wanted_workloads(row_, scaled.root(), object_.meta, referred->now, inventory_);
    std::vector<WantedWorkload> earlier;
    if (before["spec"] && (referred->before || !referred->now)) {
      earlier = wanted_workloads(row_, before, object_.meta, referred->before, inventory_);
    }
    const auto name_of = [](const WantedWorkload& group) { return group.workload.meta.name; };
    for (const WantedWorkload& group : wanted) {
      const auto known = std::ranges::find(earlier, name_of(group), name_of);
      reconcile(group, known != earlier.end() ? &*known : nullptr);
    }
    for (const WantedWorkload& group : earlier) {
      if (std::ranges::find(wanted, name_of(group), name_of) != wanted.end()) continue;
      WantedWorkload none = group;
      none.workload.replicas = 0;
      reconcile(none, &group);
    }
  }

 private:
  /// The pods of an object that only the cluster has are in the input as they are.
  void report_gap(std::string_view what) {
    if (!object_.manifest.root()) return;
    inventory_.notes.gap("unknown-workload", object_.manifest.root().place(), what);
  }

  /// Both are absent if the row names no other object. Nothing if it needs one that the input lacks.
  std::optional<TwoVersions> find_referred(const RowValues& values) {
    const std::string_view kind = values.of(row_["ref"]["kind"]).text(), name = values.of(row_["ref"]["name"]).text();
    if (name.empty()) return TwoVersions();
    for (const ObjectList<Workload>& list : inventory_.workloads) {
      const Workload* found = !list.empty() && list[0].kind_name() == kind ? list.find(object_.meta.ns, name) : nullptr;
      if (found == nullptr || !found->meta.document.root()) continue;
      const Workload* live = found->meta.is_raw() || found->live != nullptr ? found->live.get() : found;
      return TwoVersions{found->meta.document.root(), live != nullptr ? live->meta.document.root() : doc::Field()};
    }
    if (const auto list = inventory_.others.find(kind); list != inventory_.others.end()) {
      for (const CustomObject& other : list->second) {
        const bool is_in_reach = other.meta.ns == object_.meta.ns || kind.starts_with("Cluster");
        if (other.meta.name == name && is_in_reach && versions_of(other).now["spec"]) return versions_of(other);
      }
    }
    if (row_["ref"]["optional"].boolean(false)) return TwoVersions();
    report_gap(fmt::format("takes its pods from {} {}, which the input lacks", kind, name));
    return std::nullopt;
  }

  /// The object with the replicas that it keeps from the cluster, or gets from an autoscaler.
  doc::Document with_its_replicas(const doc::Field& now, const doc::Field& before, const Autoscalers& autoscalers) {
    const std::vector<std::string_view> path = split(row_["scale"].string(""), ".");
    if (path.empty()) return doc::Document(now);
    const auto replicas_in = [&](doc::Field field) -> std::optional<std::int64_t> {
      for (const std::string_view key : path) field = field[key];
      if (!field) return std::nullopt;
      return field.integer_in(0, INT32_MAX);
    };
    const std::optional<std::int64_t> live = replicas_in(before);
    const std::int64_t replicas =
        autoscalers.replicas_of(kind_, object_.meta, replicas_in(now).value_or(live.value_or(1)), live);
    doc::TreeBuilder tree(now.value().line());
    return doc::TreeBuilder::document(tree.with(now.value(), path, tree.integer(replicas)), now, kind_);
  }

  /// The workload of Kubernetes' own that the operator has made for this group, or null.
  Workload* find_made(const Workload& wanted) {
    for (const std::string& name : {wanted.meta.name, second_name_of(wanted)}) {
      Workload* found = inventory_.workloads_of(wanted.kind).find(wanted.meta.ns, name);
      if (found == nullptr || !found->meta.controller || found->meta.is_raw() || !found->meta.document.root()) continue;
      const bool is_ours = found->meta.controller.kind == kind_ && found->meta.controller.name == object_.meta.name;
      // Some operators leave it to a pod to own the workload.
      if (is_ours || !is_made_by_a_known_operator(found->meta, inventory_)) return found;
    }
    return nullptr;
  }

  void reconcile(const WantedWorkload& group, const WantedWorkload* before) {
    const Workload& wanted = group.workload;
    const doc::Field live = object_.live.root();
    Workload* made = find_made(wanted);
    const std::vector<Pod*> pods = index_.pods_of_add_ons(wanted.meta.ns, wanted.selector);
    // A job cannot be changed, and one that the operator has seen may have ended.
    const bool has_been_seen =
        live && (live["status"] || !live["spec"] || index_.has_made_anything(kind_, object_.meta));
    if (wanted.is_batch() && (has_been_seen || made != nullptr || !pods.empty())) return;
    const bool is_unchanged = before != nullptr && before->workload.template_digest == wanted.template_digest &&
                              before->workload.replicas == wanted.replicas;
    if (made != nullptr) {
      if (is_unchanged) return;
      update_made_workload(*made, group, before, inventory_);
    } else if (!pods.empty()) {
      const bool has_all =
          std::ssize(pods) >= wanted.replicas || inventory_.controller_of(pods.front()->meta) != nullptr;
      if (is_unchanged && has_all && !edits_.names(object_.meta) && !edits_.names(wanted.meta)) return;
      if (!take_over_pods(pods, group, before, inventory_)) {
        if (is_unchanged) return;
        report_gap("has pods whose numbers do not follow one another, and an update of those is not modelled");
      }
    } else if (wanted.replicas > 0 && !(is_unchanged && index_.has_made_anything(kind_, object_.meta))) {
      Workload& added = add_wanted_workload(wanted, inventory_);
      if (!is_unchanged) added.meta.uid.clear();
      added.pod.has_stored_template = is_unchanged;
    } else {
      return;
    }
    inventory_.notes.assume("operator-pods", fmt::format("the pods of a {} are as the table of kinds has them", kind_));
  }

  const doc::Field& row_;
  const CustomObject& object_;
  std::string_view kind_;
  const OwnershipIndex& index_;
  const Edits& edits_;
  Inventory& inventory_;
};

}  // namespace

void run_operators(const Edits& edits, Inventory& inventory) {
  std::optional<OwnershipIndex> index;
  std::optional<Autoscalers> autoscalers;
  for (const auto& [kind, objects] : inventory.others) {
    for (const CustomObject& object : objects) {
      const doc::Field now = versions_of(object).now;
      const bool is_never_applied = object.meta.is_hook && !object.meta.hook_events.any();
      if (!now || is_never_applied || !is_an_add_ons(object.api_version)) continue;
      if (is_made_by_a_known_operator(object.meta, inventory)) continue;
      const doc::Field row = find_workload_kind(object.api_version, kind, inventory.workload_kinds);
      if (row ? row["makes"].items().empty() : !looks_like_a_workload(now, object.api_version, kind)) continue;
      if (!index) index.emplace(inventory);
      if (!autoscalers) autoscalers.emplace(inventory);
      if (row) {
        Reconciler(row, object, *index, edits, inventory).run(*autoscalers);
      } else {
        report_unknown_kind(object, kind, *index, inventory.notes);
      }
    }
  }
}

}  // namespace koord::kube
