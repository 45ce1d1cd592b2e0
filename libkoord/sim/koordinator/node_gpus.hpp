#pragma once

#include "sim/cluster/catalog.hpp"
#include "sim/koordinator/gpu_request.hpp"

namespace koord::sim {

/// Some of a node's cards, a bit for each position in NodeGpus::cards.
using CardSet = std::uint64_t;
constexpr CardSet card_bit(std::size_t position) { return CardSet{1} << position; }

/// What a node's Device object says about its GPUs.
struct NodeGpus {
  struct Card {
    std::int64_t minor;
    std::string id;
    /// Nothing, if it is not healthy.
    GpuAmounts total;
  };
  /// The cards of a PCIe switch (depth 2), a NUMA node (1) or the whole node (0).
  struct Scope {
    int depth;
    CardSet cards, parent;
  };
  /// Cards that are wired to work together.
  struct Partition {
    CardSet cards;
    std::int64_t score;
  };

  const kube::Meta* device = nullptr;
  /// By minor.
  std::vector<Card> cards;
  CardSet healthy = 0;
  /// Empty unless every card has a topology.
  std::vector<Scope> scopes;
  /// By score.
  std::vector<Partition> partitions;
  /// Whole cards come only as a partition.
  bool honours_partitions = false;

  std::optional<std::size_t> position_of(std::int64_t minor) const;
};

struct GpuTable {
  explicit GpuTable(const Catalog& catalog);

  /// `device` is null for a node that has no Device object.
  std::vector<NodeGpus> by_node;
};

}  // namespace koord::sim
