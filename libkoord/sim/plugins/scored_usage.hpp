#pragma once

#include "sim/cluster/cluster.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/framework/plugin.hpp"
#include "sim/plugins/devices/served_resources.hpp"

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

/// For a score that depends only on these amounts of the pod, and on what a node has and holds.
inline void ask_by_amounts(KeptAnswers& answers, const Attempt& attempt, Amounts amounts,
                           const ScoredDevices& devices) {
  if (attempt.has_bare_nodes || devices.counts_devices()) {
    answers.ask_once();
    return;
  }
  Request request;
  for (const auto [resource, value] : amounts) request.add(resource).add(value);
  answers.ask(request);
}

}  // namespace koord::sim
