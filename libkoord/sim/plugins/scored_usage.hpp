#pragma once

#include "sim/cluster/cluster.hpp"
#include "sim/framework/plugin.hpp"

namespace koord::sim {

/// The column in which a container that leaves out cpu or memory still counts for some.
inline ResourceId non_zero_column(ResourceId id) {
  if (id == resource::cpu) return resource::non_zero_cpu;
  return id == resource::memory ? resource::non_zero_memory : id;
}

/// What a score sees of a resource's use: none of it, if the attempt's nodes are bare.
inline const Usage& scored_usage(const Cluster& cluster, const Attempt& attempt, ResourceId resource) {
  struct NoUsage : Usage {
    explicit NoUsage(const Catalog& catalog) {
      used.resize(catalog.padded_node_count());
      real_used.resize(catalog.padded_node_count());
    }
  };
  return attempt.has_bare_nodes ? cluster.catalog().derived<NoUsage>() : cluster.usage(resource);
}

}  // namespace koord::sim
