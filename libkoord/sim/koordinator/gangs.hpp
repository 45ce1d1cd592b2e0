#pragma once

#include "koordinator/gangs.hpp"
#include "sim/cluster/catalog.hpp"

namespace koord::sim {

using GangId = std::uint32_t;
constexpr GangId no_gang = UINT32_MAX;

using koordinator::GangMatchPolicy;

struct Gang {
  /// "namespace/name"
  std::string name;
  /// Whether a PodGroup or a pod names it, and not only another gang's group.
  bool exists = false;
  /// The PodGroup or the pod that says how large it is, or null.
  const kube::Meta* definition = nullptr;
  std::string_view definition_kind;
  std::int64_t minimum = 0;
  std::optional<GangMatchPolicy> policy;
  /// Into GangTable::groups.
  std::uint32_t group = 0;
};

/// Gangs that are placed together or not at all.
struct GangGroup {
  /// Their names, sorted and joined by commas.
  std::string name;
  std::vector<GangId> gangs;
};

struct GangTable {
  explicit GangTable(const Catalog& catalog);

  std::vector<Gang> gangs;
  std::vector<GangGroup> groups;
  std::vector<GangId> by_class;
};

}  // namespace koord::sim
