#pragma once

#include <span>

#include "kube/api/pod.hpp"
#include "sim/cluster/ids.hpp"

namespace koord::sim {

/// In millicores for cpu, and in units for all else.
struct Amount {
  ResourceId resource;
  std::int64_t value;

  bool operator==(const Amount&) const = default;
};

/// Only the amounts that are not zero.
using Amounts = std::span<const Amount>;

inline std::int64_t amount_of(Amounts amounts, ResourceId resource) {
  for (const Amount& amount : amounts) {
    if (amount.resource == resource) return amount.value;
  }
  return 0;
}

/// Pods that differ only in name, node and start time. What a plugin works out from a class holds for all of them.
struct PodClass {
  ClassId id = 0;
  /// One member's metadata: read its namespace, labels, annotations, controller and `terminating`, never its name.
  const kube::Meta* meta = nullptr;
  const kube::PodSpec* spec = nullptr;
  std::int32_t priority = 0;
  /// What must be free on a node to take it, one of `pods` included.
  Amounts wants;
  /// What NodeResourcesFit adds to a node's sums to score it.
  Amounts scored;
  /// What it adds to the sums of the node that it is on.
  Amounts holds;
  std::span<const PodId> pods;
};

}  // namespace koord::sim
