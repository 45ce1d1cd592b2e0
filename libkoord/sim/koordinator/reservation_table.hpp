#pragma once

#include "koordinator/reservation.hpp"
#include "sim/cluster/catalog.hpp"

namespace koord::sim {

using ReservationId = std::uint32_t;
constexpr ReservationId no_reservation = UINT32_MAX;
using koordinator::ReservationPhase;

/// The Reservations that have not ended in the input, by name. Get it from Catalog::derived.
class ReservationTable {
 public:
  /// One of the amounts that a Reservation holds on its node.
  struct Part {
    ResourceId resource;
    std::int64_t held;
    /// Of that, what its pods can have.
    std::int64_t usable;
    /// Whether its pods' requests are taken from it. If not, they count against the node besides.
    bool is_counted;
    /// False for the node's slot for a pod, and for the columns that only scores read.
    bool is_requested;
  };
  struct Entry : koordinator::ReservationSpec {
    PodId pod = no_pod;
    std::vector<Part> parts;
    /// As the input has them. The node is `no_node` if it has none, or one that the input lacks.
    ReservationPhase phase = ReservationPhase::pending;
    NodeId node = no_node;
    bool has_had_a_pod = false;
  };

  explicit ReservationTable(const Catalog& catalog);

  std::span<const Entry> entries() const { return entries_; }
  /// Each is `no_reservation` if there is none.
  ReservationId find(std::string_view name) const;
  ReservationId of_reserve_pod(PodId pod) const;
  /// Those of which the pod is an owner, in order.
  std::vector<ReservationId> owned_by(const kube::Meta& pod) const;
  /// Whether an owner goes by this pod's own name or uid, so that what holds for its class may not hold for it.
  bool singles_out(const kube::Meta& pod) const;

 private:
  void add_to_index(ReservationId id, const koordinator::ReservationOwner& owner);

  /// What an owner must have: a label's key and value, or one of the tags in the source file and a name.
  using Key = std::pair<std::string_view, std::string_view>;

  const kube::Inventory& inventory_;
  std::vector<Entry> entries_;
  std::map<PodId, ReservationId> by_reserve_pod_;
  std::map<Key, std::vector<ReservationId>> by_key_;
};

}  // namespace koord::sim
