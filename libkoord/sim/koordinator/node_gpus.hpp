#pragma once

#include "sim/cluster/catalog.hpp"
#include "sim/koordinator/gpu_request.hpp"

namespace koord::sim {

/// Some of a node's cards, a bit for each position in NodeGpus::cards.
using CardSet = std::uint64_t;
constexpr CardSet card_bit(std::size_t position) { return CardSet{1} << position; }

/// What a node's Device object says about its GPUs.
struct NodeGpus {
  using Card = koordinator::Gpu;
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

  /// It has more cards than a CardSet holds. Those with the highest minors are left out.
  bool has_too_many = false;
  /// By resource: a healthy card has none of it.
  std::array<bool, 3> some_card_lacks{};

  /// Takes the cards, sorted by minor, and works out what is healthy and the scopes.
  void set_cards(std::vector<Card> all);
  /// It has something that is not modelled.
  bool is_unusual() const { return has_too_many || some_card_lacks != std::array<bool, 3>{}; }
  std::optional<std::size_t> position_of(std::int64_t minor) const;
};

struct GpuTable {
  explicit GpuTable(const Catalog& catalog);

  /// `device` is null for a node that has no Device object.
  std::vector<NodeGpus> by_node;
};

}  // namespace koord::sim
