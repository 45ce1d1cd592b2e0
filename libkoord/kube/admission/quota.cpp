#include "kube/admission/quota.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/api/qos.hpp"
#include "kube/api/requests.hpp"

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
  if (scope.key == "BestEffort") return qos_class_of(spec) == QosClass::best_effort;
  if (scope.key == "NotBestEffort") return qos_class_of(spec) != QosClass::best_effort;
  return scope.key == "CrossNamespacePodAffinity" && looks_across_namespaces(spec);
}

ResourceList usage_of(const Pod& pod) {
  ResourceList usage;
  usage.set("count/pods", Quantity::of_units(1));
  if (pod.finished) return usage;
  usage.set("pods", Quantity::of_units(1));
  for (const auto& [name, amount] : pod_requests(pod.running_spec())) {
    usage.set(name, amount);
    usage.set("requests." + name, amount);
  }
  for (const auto& [name, amount] : pod_limits(*pod.spec)) usage.set("limits." + name, amount);
  return usage;
}

/// A quota on cpu or memory demands that every container states it.
std::string missing_amounts(const ResourceQuota& quota, const PodSpec& spec) {
  if (!spec.requests.empty() || !spec.limits.empty()) return {};
  std::vector<std::string> faults;
  for (const auto& [quota_name, most] : quota.hard) {
    const bool of_limits = quota_name.starts_with("limits.");
    const std::string name = quota_name.substr(quota_name.find('.') + 1);
    if (name != "cpu" && name != "memory") continue;
    std::vector<std::string> containers;
    for_each_container(spec, [&](const Container& container) {
      if ((of_limits ? container.limits : container.requests).find(name) == nullptr)
        containers.push_back(container.name);
    });
    if (!containers.empty()) faults.push_back(fmt::format("{} for: {}", quota_name, join(containers, ",")));
  }
  return faults.empty() ? "" : fmt::format("failed quota: {}: must specify {}", quota.meta.name, join(faults, "; "));
}

struct Account {
  const ResourceQuota* quota;
  ResourceList used;

  bool covers(const Pod& pod) const {
    return std::all_of(quota->scopes.begin(), quota->scopes.end(),
                       [&](const Requirement& scope) { return is_in_scope(scope, *pod.spec); });
  }

  std::string refusal(const Pod& pod, const ResourceList& wanted) const {
    if (std::string missing = missing_amounts(*quota, *pod.spec); !missing.empty()) return missing;
    std::vector<std::string> exceeded;
    for (const auto& [name, most] : quota->hard) {
      if (!wanted[name].is_zero() && used[name] + wanted[name] > most) {
        exceeded.push_back(fmt::format("{}={}", name, most.text()));
      }
    }
    return exceeded.empty() ? ""
                            : fmt::format("exceeded quota: {}, limited: {}", quota->meta.name, join(exceeded, ","));
  }
};

void charge(Pod& pod, std::vector<Account>& accounts, bool is_new) {
  const ResourceList wanted = usage_of(pod);
  for (const Account& account : accounts) {
    std::string refusal = is_new && account.covers(pod) ? account.refusal(pod, wanted) : "";
    if (refusal.empty()) continue;
    pod.change_extras().refusal = std::move(refusal);
    return;
  }
  for (Account& account : accounts) {
    if (account.covers(pod)) account.used.add(wanted);
  }
}

}  // namespace

void enforce_quotas(Inventory& inventory) {
  if (inventory.quotas.empty()) return;
  std::map<std::string_view, std::vector<Account>> accounts;
  for (const ResourceQuota& quota : inventory.quotas) accounts[quota.meta.ns].push_back({&quota});
  for (const bool is_new : {false, true}) {
    for (Pod& pod : inventory.pods) {
      const auto own = accounts.find(pod.meta.ns);
      if (own != accounts.end() && is_new == (pod.meta.is_raw() && pod.is_pending())) charge(pod, own->second, is_new);
    }
  }
}

}  // namespace koord::kube
