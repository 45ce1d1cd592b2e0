#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "kube/api/inventory.hpp"

namespace koord::kube {

struct RefusedObject {
  std::string object;  // "Deployment shop/web"
  std::string message;
};

/// What each ResourceQuota has used. A copy goes its own way, and costs only as much as has changed since the first was
/// made. The inventory's quotas must outlive them all.
class QuotaLedger {
 public:
  /// Starts with what exists: dumped objects, and raw Pods that are on a node. Pods must have been admitted.
  explicit QuotaLedger(const Inventory& inventory);

  // Each takes the usage, or returns the API server's message and takes nothing.
  /// Takes an admitted pod.
  std::optional<std::string> charge(const Pod& pod);
  /// A claim that names no class is charged to the default one.
  std::optional<std::string> charge(const VolumeClaim& claim);
  /// `resource` is as in "replicasets.apps" or "services".
  std::optional<std::string> charge_object(std::string_view ns, std::string_view resource);

  // Each gives back what was charged, or counted at the start, for the same object.
  void release(const Pod& pod);
  void release(const VolumeClaim& claim);

  // Each takes the usage, whether or not it fits.
  void count(const Pod& pod);
  void count(const VolumeClaim& claim);

  /// What the quota's status.used would say.
  const ResourceList& used_of(const ResourceQuota& quota) const;

 private:
  struct Start;
  /// What one object uses, and what a quota's scopes may ask about it.
  struct Usage {
    ResourceList amounts;
    const PodSpec* pod = nullptr;
    const ClaimSpec* claim = nullptr;
  };

  friend std::vector<RefusedObject> refused_by_count_quotas(const Inventory& inventory, Notes* notes);

  bool has_quota(std::string_view ns) const;
  std::vector<const ResourceQuota*> quotas_over(std::string_view ns, const Usage& usage) const;
  std::optional<std::string> charge(std::string_view ns, const Usage& usage);
  void add(std::string_view ns, const Usage& usage);
  void subtract(std::string_view ns, Usage usage);
  Usage usage_of(const Pod& pod) const;
  Usage usage_of(const VolumeClaim& claim) const;

  /// Null if there is no quota.
  std::shared_ptr<const Start> start_;
  std::unordered_map<const ResourceQuota*, ResourceList> changed_;
};

/// The manifests that a quota refuses: new objects other than Pods and claims, Services that need more node ports or a
/// load balancer, and claims that grow. The input may lack the objects that a quota's status counts, as a snapshot
/// lacks ConfigMaps. A manifest that may be one of those is not refused, and gets a warning in `notes`.
std::vector<RefusedObject> refused_by_count_quotas(const Inventory& inventory, Notes* notes = nullptr);

}  // namespace koord::kube
