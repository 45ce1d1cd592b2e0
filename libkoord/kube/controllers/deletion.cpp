#include "kube/controllers/deletion.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "kube/admission/quota.hpp"
#include "kube/controllers/owners.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view claim_kind = "PersistentVolumeClaim";

bool is_claim_of(const Meta& claim, const Workload& set) {
  return claim.ns == set.meta.ns && std::ranges::any_of(set.claim_templates, [&](const Workload::ClaimTemplate& model) {
           const std::string prefix = model.name + "-";
           return claim.name.starts_with(prefix) && ordinal_of({.name = claim.name.substr(prefix.size())}, set);
         });
}

/// By the key of each quota.
std::map<std::string, ResourceList> use_by_listed_objects(Inventory& inventory) {
  std::map<std::string, ResourceList> use;
  for (ResourceQuota& quota : inventory.quotas) use[quota.meta.key()] = std::exchange(quota.used, {});
  const QuotaLedger ledger(inventory);
  for (ResourceQuota& quota : inventory.quotas)
    quota.used = std::exchange(use[quota.meta.key()], ledger.used_of(quota));
  return use;
}

}  // namespace

bool names_kind(std::string_view word, std::string_view kind) {
  static const std::map<std::string_view, std::string_view> short_names{{"cj", "CronJob"},
                                                                        {"cm", "ConfigMap"},
                                                                        {"deploy", "Deployment"},
                                                                        {"ds", "DaemonSet"},
                                                                        {"limits", "LimitRange"},
                                                                        {"no", "Node"},
                                                                        {"ns", "Namespace"},
                                                                        {"pc", "PriorityClass"},
                                                                        {"pdb", "PodDisruptionBudget"},
                                                                        {"po", "Pod"},
                                                                        {"pv", "PersistentVolume"},
                                                                        {"pvc", claim_kind},
                                                                        {"quota", "ResourceQuota"},
                                                                        {"rc", "ReplicationController"},
                                                                        {"rs", "ReplicaSet"},
                                                                        {"sc", "StorageClass"},
                                                                        {"sts", "StatefulSet"},
                                                                        {"svc", "Service"}};
  const std::string name = ascii_lower_case(word.substr(0, word.find('.')));
  const std::string singular = ascii_lower_case(kind);
  const auto short_name = short_names.find(name);
  return name == singular || name == singular + "s" || name == singular + "es" ||
         (short_name != short_names.end() && short_name->second == kind);
}

void Deletion::add_named(std::string_view name, std::string_view ns, const Place& place) {
  const std::vector<std::string_view> parts = split(name, "/");
  if (parts.size() != 2 && parts.size() != 3)
    throw Error::bad_input("must be KIND/NAMESPACE/NAME, or KIND/NAME", place);
  bool is_found = false;
  std::vector<std::string> others;
  for_each_list(inventory_, [&](std::string_view kind, const auto& list) {
    if (!names_kind(parts.front(), kind)) return;
    const auto* object = list.find(parts.size() == 3 ? parts[1] : "", parts.back());
    if (object == nullptr && parts.size() == 2) object = list.find(ns, parts.back());
    if (object != nullptr) named_.insert({std::string(kind), object->meta.ns, object->meta.name});
    is_found = is_found || object != nullptr;
    for (std::size_t at = 0; !is_found && at < list.size(); ++at)
      others.push_back(fmt::format("{}/{}", parts.front(), list[at].meta.key()));
  });
  if (is_found) return;
  throw Error::bad_input(fmt::format("the input has no {}", name), place,
                         did_you_mean(name, std::vector<std::string_view>(others.begin(), others.end())));
}

void Deletion::add_pruned(const LabelSelector& selector, const Place& place) {
  const auto is_made_by_a_stateful_set = [&](const Meta& claim) {
    return std::ranges::any_of(inventory_.workloads_of(Workload::Kind::stateful_set),
                               [&](const Workload& set) { return is_claim_of(claim, set); });
  };
  bool matches_any = false;
  for_each_list(inventory_, [&](std::string_view kind, const auto& list) {
    // Others copy a release's labels to these, or a release would not survive their loss.
    if (kind == "Node" || kind == "Namespace" || kind == "PersistentVolume") return;
    for (const auto& object : list) {
      const Meta& meta = object.meta;
      if (meta.controller || !selector.matches(meta.labels)) continue;
      matches_any = true;
      if (meta.is_raw() || meta.is_update || (kind == claim_kind && is_made_by_a_stateful_set(meta))) continue;
      named_.insert({std::string(kind), meta.ns, meta.name});
      inventory_.notes.assume("pruned", fmt::format("{} {} is pruned, as no manifest has it", kind, meta.key()));
    }
  });
  if (!matches_any) throw Error::bad_input(fmt::format("no object matches {}", selector.text()), place);
}

bool Deletion::is_named(std::string_view kind, const Meta& meta) const {
  return named_.contains({std::string(kind), meta.ns, meta.name});
}

bool Deletion::goes(std::string_view kind, const Meta& meta) const {
  return is_named(kind, meta) || dependents_.contains({std::string(kind), meta.ns, meta.name});
}

void Deletion::add_dependents() {
  const auto owner_goes = [&](const Meta& meta) {
    if (!meta.ns.empty() && is_named("Namespace", {.name = meta.ns})) return true;
    const Workload* top = inventory_.top_controller_of(meta);
    return (meta.controller && goes(meta.controller.kind, {.name = meta.controller.name, .ns = meta.ns})) ||
           (top != nullptr && is_named(top->kind_name(), top->meta));
  };
  // An add-on's object may own a workload, which owns pods in turn.
  for (std::size_t known = SIZE_MAX; std::exchange(known, dependents_.size()) != dependents_.size();) {
    for_each_list(inventory_, [&](std::string_view kind, const auto& list) {
      for (const auto& object : list) {
        // The run deletes a pod's own claims with it.
        if (object.meta.controller.kind == "Pod" || !owner_goes(object.meta)) continue;
        dependents_.insert({std::string(kind), object.meta.ns, object.meta.name});
      }
    });
  }
  for (const Workload& set : inventory_.workloads_of(Workload::Kind::stateful_set)) {
    if (!set.deletes_claims_when_deleted || !is_named(set.kind_name(), set.meta)) continue;
    for (const VolumeClaim& claim : inventory_.volume_claims) {
      if (is_claim_of(claim.meta, set)) dependents_.insert({std::string(claim_kind), claim.meta.ns, claim.meta.name});
    }
  }
}

/// A finalizer keeps a claim that a running pod mounts, and no new pod can use it.
void Deletion::keep_claims_in_use() {
  for (const Pod& pod : inventory_.pods) {
    if (pod.finished || pod.node_name.empty() || goes("Pod", pod.meta)) continue;
    for (const Volume& volume : pod.spec->volumes) {
      VolumeClaim* claim = inventory_.volume_claims.find(pod.meta.ns, volume.claim_in(pod.meta.name));
      if (claim != nullptr && named_.erase({std::string(claim_kind), claim->meta.ns, claim->meta.name}) > 0)
        claim->meta.terminating = true;
    }
  }
}

std::vector<std::string> Deletion::carry_out() {
  if (named_.empty()) return {};
  add_dependents();
  keep_claims_in_use();
  for (Pod& pod : inventory_.pods) {
    if (!goes("Pod", pod.meta)) continue;
    pod.change_extras().deletion =
        is_named("Pod", pod.meta) ? PodExtras::Deletion::by_user : PodExtras::Deletion::with_its_owner;
  }
  std::vector<std::string> nodes;
  for (const Name& object : named_) {
    if (object.kind == "Node") nodes.push_back(object.name);
  }
  const std::map<std::string, ResourceList> before = use_by_listed_objects(inventory_);
  for_each_list(inventory_, [&](std::string_view kind, auto& list) {
    if (kind != "Pod" && kind != "Node") list.erase_if([&](const auto& object) { return goes(kind, object.meta); });
  });
  // What a quota's status counts beyond the input's objects is taken to exist, so the deleted ones must leave it.
  for (const auto& [key, after] : use_by_listed_objects(inventory_)) {
    ResourceList& used =
        std::ranges::find(inventory_.quotas, key, [](const ResourceQuota& quota) { return quota.meta.key(); })->used;
    for (const auto& [name, amount] : before.at(key)) {
      if (used.find(name) != nullptr) used.set(name, std::max(Quantity(), used[name] - amount + after[name]));
    }
  }
  return nodes;
}

}  // namespace koord::kube
