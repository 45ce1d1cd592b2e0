// What each kind uses follows pkg/quota/v1/evaluator/core.

#include "kube/admission/quota.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "kube/api/qos.hpp"
#include "kube/api/requests.hpp"
#include "kube/api/resource_names.hpp"

namespace koord::kube {
namespace {

bool looks_across_namespaces(const PodSpec& spec) {
  for (const PodAffinity* side : {&spec.pod_affinity, &spec.pod_anti_affinity}) {
    for (const auto* terms : {&side->required, &side->preferred}) {
      for (const AffinityTerm& term : *terms) {
        if (!term.namespaces.empty() || !term.namespace_selector.is_null) return true;
      }
    }
  }
  return false;
}

bool is_in_scope(const Requirement& scope, const PodSpec& spec) {
  if (scope.key == "PriorityClass") return scope.accepts(spec.priority_class.empty() ? nullptr : &spec.priority_class);
  if (scope.key == "Terminating") return spec.has_deadline;
  if (scope.key == "NotTerminating") return !spec.has_deadline;
  if (scope.key == "BestEffort") return qos_class_of(spec) == KubeQos::best_effort;
  if (scope.key == "NotBestEffort") return qos_class_of(spec) != KubeQos::best_effort;
  return scope.key == "CrossNamespacePodAffinity" && looks_across_namespaces(spec);
}

bool is_in_scope(const Requirement& scope, const ClaimSpec& spec) {
  return scope.key == "VolumeAttributesClass" &&
         scope.accepts(spec.attributes_class.empty() ? nullptr : &spec.attributes_class);
}

bool is_compute_resource(std::string_view name) {
  return name == "cpu" || name == "memory" || name == "ephemeral-storage";
}

/// Whether a quota's resource is one that only pods use.
bool is_used_by_pods(std::string_view name) {
  if (name == "pods" || name == "count/pods" || is_compute_resource(name) || is_hugepages(name)) return true;
  return name != "requests.storage" && (name.starts_with("requests.") || name.starts_with("limits."));
}

ResourceList count_of(std::string_view resource) {
  constexpr std::string_view with_short_name[] = {
      "configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas", "secrets", "services"};
  ResourceList amounts;
  amounts.set(fmt::format("count/{}", resource), Quantity::of_units(1));
  if (std::ranges::count(with_short_name, resource) > 0) amounts.set(resource, Quantity::of_units(1));
  return amounts;
}

ResourceList amounts_of(const Service::Exposure& exposure) {
  ResourceList amounts;
  amounts.set("services.loadbalancers", Quantity::of_units(exposure.load_balancers));
  amounts.set("services.nodeports", Quantity::of_units(exposure.node_ports));
  return amounts;
}

ResourceList excess_of(const ResourceList& more, const ResourceList& less) {
  ResourceList excess;
  for (const auto& [name, amount] : more) {
    if (amount > less[name]) excess.set(name, amount - less[name]);
  }
  return excess;
}

/// A quota on cpu or memory demands that every container states it.
std::optional<std::string> missing_amounts(const ResourceQuota& quota, const PodSpec& spec) {
  if (!spec.requests.empty() || !spec.limits.empty()) return std::nullopt;
  std::vector<std::string> faults;
  for (const auto& [quota_name, most] : quota.hard) {
    const bool of_limits = quota_name.starts_with("limits.");
    const std::string name = quota_name.substr(quota_name.find('.') + 1);
    if (name != "cpu" && name != "memory") continue;
    std::vector<std::string> containers;
    for_each_container(spec, [&](const Container& container) {
      const ResourceList& amounts = of_limits ? container.limits : container.requests;
      if (amounts.find(name) == nullptr) containers.push_back(container.name);
    });
    std::ranges::sort(containers);
    if (!containers.empty()) faults.push_back(fmt::format("{} for: {}", quota_name, join(containers, ",")));
  }
  if (faults.empty()) return std::nullopt;
  return fmt::format("failed quota: {}: must specify {}", quota.meta.name, join(faults, "; "));
}

std::optional<std::string> overrun(const ResourceQuota& quota, const ResourceList& used, const ResourceList& wanted) {
  std::vector<std::string> requested, in_use, limited;
  for (const auto& [name, most] : quota.hard) {
    if (wanted[name].is_zero() || used[name] + wanted[name] <= most) continue;
    requested.push_back(fmt::format("{}={}", name, wanted[name].text()));
    in_use.push_back(fmt::format("{}={}", name, used[name].text()));
    limited.push_back(fmt::format("{}={}", name, most.text()));
  }
  if (limited.empty()) return std::nullopt;
  return fmt::format("exceeded quota: {}, requested: {}, used: {}, limited: {}", quota.meta.name, join(requested, ","),
                     join(in_use, ","), join(limited, ","));
}

/// "ingresses.networking.k8s.io". The plural is the regular one, which nearly every kind has.
std::string resource_name(std::string_view kind, std::string_view api_version) {
  const std::string_view group = group_of(api_version);
  return group.empty() ? resource_of_kind(kind) : fmt::format("{}.{}", resource_of_kind(kind), group);
}

/// An object of the input, other than a pod or a claim, that a quota may count.
struct CountedObject {
  const Meta* meta;
  std::string_view kind;
  std::string resource;
  const Service* service = nullptr;

  bool exists() const { return !meta->is_raw() || meta->is_update; }

  /// What it uses before any manifest is applied.
  ResourceList amounts_before() const {
    if (!exists()) return {};
    ResourceList amounts = count_of(resource);
    if (service != nullptr) amounts.add(amounts_of(service->live_exposure.value_or(service->exposure)));
    return amounts;
  }

  ResourceList amounts_after() const {
    ResourceList amounts = count_of(resource);
    if (service != nullptr) amounts.add(amounts_of(service->exposure));
    return amounts;
  }
};

/// Those in the namespaces that `is_wanted` accepts, in the input's order. What a controller is taken to make is not
/// among them.
template <typename Test>
std::vector<CountedObject> counted_objects(const Inventory& inventory, Test is_wanted) {
  std::vector<CountedObject> objects;
  const auto add = [&](const Meta& meta, std::string_view kind, std::string_view api_version,
                       const Service* service = nullptr) {
    if (!is_wanted(meta.ns) || (meta.is_raw() && meta.controller)) return;
    objects.push_back({&meta, kind, resource_name(kind, api_version), service});
  };
  for (const ObjectList<Workload>& list : inventory.workloads) {
    for (const Workload& workload : list) add(workload.meta, workload.kind_name(), workload.api_version());
  }
  for (const Service& service : inventory.services) add(service.meta, "Service", "v1", &service);
  for (const auto& quota : inventory.quotas) add(quota.meta, "ResourceQuota", "v1");
  for (const auto& range : inventory.limit_ranges) add(range.meta, "LimitRange", "v1");
  for (const auto& budget : inventory.budgets) add(budget.meta, "PodDisruptionBudget", "policy/v1");
  for (const auto& claim : inventory.resource_claims) add(claim.meta, "ResourceClaim", "resource.k8s.io/v1");
  for (const auto& model : inventory.claim_templates) add(model.meta, "ResourceClaimTemplate", "resource.k8s.io/v1");
  for (const auto* lists : {&inventory.custom, &inventory.others}) {
    for (const auto& [kind, list] : *lists) {
      for (const CustomObject& object : list) add(object.meta, kind, object.api_version);
    }
  }
  std::ranges::stable_sort(objects, {}, [](const CountedObject& object) { return object.meta->source.order; });
  return objects;
}

}  // namespace

struct QuotaLedger::Start {
  std::map<std::string, std::vector<const ResourceQuota*>, std::less<>> quotas;  // by namespace
  std::unordered_map<const ResourceQuota*, ResourceList> used;
  /// By namespace, what the statuses count beyond the objects of the input.
  std::map<std::string, ResourceList, std::less<>> unseen;
  std::int64_t now = 0;
  std::string default_class;
};

QuotaLedger::QuotaLedger(const Inventory& inventory) {
  if (inventory.quotas.empty()) return;
  const auto start = std::make_shared<Start>();
  start_ = start;
  start->now = inventory.newest_timestamp;
  if (const StorageClass* storage = inventory.default_storage_class()) start->default_class = storage->meta.name;
  for (const ResourceQuota& quota : inventory.quotas) start->quotas[quota.meta.ns].push_back(&quota);

  for (const Pod& pod : inventory.pods) {
    const bool is_new = pod.planned || (pod.meta.is_raw() && pod.is_pending());
    if (!is_new) count(pod);
  }
  for (const VolumeClaim& claim : inventory.volume_claims) {
    if (!claim.meta.is_raw()) count(claim);
  }
  for (const CountedObject& object : counted_objects(inventory, [&](std::string_view ns) { return has_quota(ns); })) {
    add(object.meta->ns, {object.amounts_before()});
  }

  // An input has all the pods of its cluster, but seldom every object of the other kinds.
  for (const ResourceQuota& quota : inventory.quotas) {
    for (const auto& [name, amount] : excess_of(quota.used, changed_[&quota])) {
      if (is_used_by_pods(name)) continue;
      changed_[&quota].set(name, quota.used[name]);
      start->unseen[quota.meta.ns].set(name, amount);
    }
  }
  start->used = std::exchange(changed_, {});
}

bool QuotaLedger::has_quota(std::string_view ns) const { return start_ && start_->quotas.contains(ns); }

std::vector<const ResourceQuota*> QuotaLedger::quotas_over(std::string_view ns, const Usage& usage) const {
  const auto applies = [&](const Requirement& scope) {
    if (usage.pod != nullptr) return is_in_scope(scope, *usage.pod);
    return usage.claim != nullptr && is_in_scope(scope, *usage.claim);
  };
  std::vector<const ResourceQuota*> quotas = start_->quotas.find(ns)->second;
  std::erase_if(quotas, [&](const ResourceQuota* quota) { return !std::ranges::all_of(quota->scopes, applies); });
  return quotas;
}

const ResourceList& QuotaLedger::used_of(const ResourceQuota& quota) const {
  static const ResourceList nothing;
  for (const auto* table : {&changed_, &start_->used}) {
    if (const auto found = table->find(&quota); found != table->end()) return found->second;
  }
  return nothing;
}

void QuotaLedger::add(std::string_view ns, const Usage& usage) {
  for (const ResourceQuota* quota : quotas_over(ns, usage)) {
    ResourceList& used = changed_.try_emplace(quota, used_of(*quota)).first->second;
    for (const auto& [name, amount] : usage.amounts) {
      if (quota->hard.find(name) != nullptr) used.set(name, std::max(Quantity(), used[name] + amount));
    }
  }
}

void QuotaLedger::count(const Pod& pod) {
  if (has_quota(pod.meta.ns)) add(pod.meta.ns, usage_of(pod));
}

void QuotaLedger::count(const VolumeClaim& claim) {
  if (has_quota(claim.meta.ns)) add(claim.meta.ns, usage_of(claim));
}

void QuotaLedger::subtract(std::string_view ns, Usage usage) {
  for (const auto& [name, amount] : usage.amounts) usage.amounts.set(name, Quantity() - amount);
  add(ns, usage);
}

std::optional<std::string> QuotaLedger::charge(std::string_view ns, const Usage& usage) {
  const std::vector<const ResourceQuota*> quotas = quotas_over(ns, usage);
  for (const ResourceQuota* quota : quotas) {
    if (usage.pod == nullptr) break;
    if (auto refusal = missing_amounts(*quota, *usage.pod)) return refusal;
  }
  for (const ResourceQuota* quota : quotas) {
    if (auto refusal = overrun(*quota, used_of(*quota), usage.amounts)) return refusal;
  }
  add(ns, usage);
  return std::nullopt;
}

QuotaLedger::Usage QuotaLedger::usage_of(const Pod& pod) const {
  Usage usage{.amounts = count_of("pods"), .pod = pod.spec.get()};
  // The deletion's timestamp already includes the grace period, but the quota controller waits for it once more.
  const bool is_stuck = pod.meta.deleted != 0 && pod.meta.deleted + pod.meta.deletion_grace < start_->now;
  if (pod.finished || is_stuck) return usage;
  usage.amounts.set("pods", Quantity::of_units(1));
  for (const auto& [name, amount] : pod_requests(pod.running_spec())) {
    const bool has_short_name = is_compute_resource(name) || is_hugepages(name);
    if (has_short_name) usage.amounts.set(name, amount);
    if (has_short_name || is_extended_resource(name)) usage.amounts.set("requests." + name, amount);
  }
  for (const auto& [name, amount] : pod_limits(*pod.spec)) {
    if (is_compute_resource(name)) usage.amounts.set("limits." + name, amount);
  }
  return usage;
}

QuotaLedger::Usage QuotaLedger::usage_of(const VolumeClaim& claim) const {
  Usage usage{.amounts = count_of("persistentvolumeclaims"), .claim = &claim.spec};
  const Quantity size = Quantity::of_units(claim.spec.size.units());
  usage.amounts.set("requests.storage", size);
  const std::string name = claim.spec.storage_class.value_or(claim.meta.is_raw() ? start_->default_class : "");
  if (name.empty()) return usage;
  usage.amounts.set(name + ".storageclass.storage.k8s.io/persistentvolumeclaims", Quantity::of_units(1));
  usage.amounts.set(name + ".storageclass.storage.k8s.io/requests.storage", size);
  return usage;
}

std::optional<std::string> QuotaLedger::charge(const Pod& pod) {
  return has_quota(pod.meta.ns) ? charge(pod.meta.ns, usage_of(pod)) : std::nullopt;
}

std::optional<std::string> QuotaLedger::charge(const VolumeClaim& claim) {
  return has_quota(claim.meta.ns) ? charge(claim.meta.ns, usage_of(claim)) : std::nullopt;
}

std::optional<std::string> QuotaLedger::charge_object(std::string_view ns, std::string_view resource) {
  return has_quota(ns) ? charge(ns, {count_of(resource)}) : std::nullopt;
}

void QuotaLedger::release(const Pod& pod) {
  if (has_quota(pod.meta.ns)) subtract(pod.meta.ns, usage_of(pod));
}

void QuotaLedger::release(const VolumeClaim& claim) {
  if (has_quota(claim.meta.ns)) subtract(claim.meta.ns, usage_of(claim));
}

std::vector<RefusedObject> refused_by_count_quotas(const Inventory& inventory, Notes* notes) {
  std::vector<RefusedObject> refused;
  if (inventory.quotas.empty()) return refused;
  QuotaLedger ledger(inventory);
  auto unseen = ledger.start_->unseen;
  for (const CountedObject& object :
       counted_objects(inventory, [&](std::string_view ns) { return ledger.has_quota(ns); })) {
    const Meta& meta = *object.meta;
    // A quota is not held against itself.
    if (object.kind == "ResourceQuota") continue;
    const ResourceList before = object.amounts_before(), after = object.amounts_after();
    const ResourceList wanted = excess_of(after, before);
    std::optional<std::string> refusal = ledger.charge(meta.ns, {wanted});
    if (!refusal) {
      ledger.subtract(meta.ns, {excess_of(before, after)});
      continue;
    }
    ResourceList& others = unseen[meta.ns];
    const bool may_exist =
        std::ranges::any_of(wanted, [&](const auto& entry) { return others[entry.first] >= entry.second; });
    if (!may_exist) {
      refused.push_back({fmt::format("{} {}", object.kind, meta.key()), std::move(*refusal)});
      continue;
    }
    others = excess_of(others, wanted);
    if (notes == nullptr) continue;
    notes->warn("quota-may-refuse", meta.place(object.kind),
                fmt::format("the input does not show whether it exists; if it is new, it is refused: {}", *refusal));
  }

  for (const VolumeClaim& claim : inventory.volume_claims) {
    if (!claim.expands_to || !ledger.has_quota(claim.meta.ns)) continue;
    VolumeClaim larger = claim;
    larger.spec.size = claim.expands_to->size;
    QuotaLedger::Usage growth = ledger.usage_of(larger);
    growth.amounts = excess_of(growth.amounts, ledger.usage_of(claim).amounts);
    if (auto refusal = ledger.charge(claim.meta.ns, growth)) {
      refused.push_back({"PersistentVolumeClaim " + claim.meta.key(), std::move(*refusal)});
    }
  }
  return refused;
}

}  // namespace koord::kube
