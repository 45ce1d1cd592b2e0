#pragma once

#include "koordinator/quota.hpp"
#include "sim/cluster/catalog.hpp"

namespace koord::sim {

using QuotaId = std::uint32_t;

/// The ElasticQuotas of the input, below the three that koord-scheduler makes for itself. Get it from Catalog::derived.
/// A tree that Koordinator's webhook would refuse is bad input.
struct QuotaTree {
  /// In millicores for cpu, and in units for all else.
  struct Limit {
    /// A resource that its max does not name is neither counted nor limited.
    bool has_max = false, has_min = false;
    std::int64_t min = 0, max = 0, weight = 0;
  };
  struct Quota {
    std::string_view name;
    /// Null for a built-in one that the input lacks.
    const kube::Meta* meta = nullptr;
    QuotaId parent = 0;
    /// By name. The default and the system quota are not among the root's.
    std::vector<QuotaId> children;
    bool lends = true;
    /// By position in `resources`.
    std::vector<Limit> limits;
  };
  struct Resource {
    std::string name;
    /// Absent if no pod requests it and no node has it.
    std::optional<ResourceId> id;
  };

  static constexpr QuotaId root = 0, by_default = 1, system = 2, first_of_the_users = 3;

  explicit QuotaTree(const Catalog& catalog);

  bool has_users_quotas() const { return quotas.size() > first_of_the_users; }
  /// What a pod of the class counts for in its quota.
  std::int64_t request_of(const PodClass& pod_class, std::size_t resource) const;

  std::vector<Quota> quotas;
  /// All that any max names, sorted.
  std::vector<Resource> resources;
  std::vector<QuotaId> by_class;
};

}  // namespace koord::sim
