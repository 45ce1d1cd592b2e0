#pragma once

#include "sim/koordinator/reservation_match.hpp"

namespace koord::sim {

/// One pod against the Reservations of one node that are open to it, as they are now. It is a view of its arguments.
class ReservationFit {
 public:
  ReservationFit(const PodClass& pod, const ReservationMatch& match, NodeId node, const ReservationLedger& ledger,
                 const Cluster& cluster);

  struct Reasons {
    /// What the node lacks, and what its Restricted Reservations do.
    std::vector<std::string> of_node, inside;
  };

  /// Why the node cannot take the pod, inside a Reservation or beside them. Both are empty if it can.
  Reasons reasons() const;
  /// The one that the pod would go inside, or `no_reservation`.
  ReservationId choice() const;
  /// How full the pod would make it, from 0 to 100.
  std::int64_t score(ReservationId id) const;
  /// The lowest order among them that is not 0.
  std::optional<std::int64_t> lowest_order() const;

 private:
  bool is_candidate(ReservationId id) const;
  /// With the unused part of one Reservation, or of none.
  std::vector<ResourceId> short_on_node(ReservationId id) const;
  /// Empty unless it is Restricted.
  std::vector<std::string> short_inside(ReservationId id) const;

  const PodClass& pod_;
  const ReservationMatch& match_;
  NodeId node_;
  const ReservationLedger& ledger_;
  std::span<const ReservationTable::Entry> entries_;
  const Cluster& cluster_;
  std::vector<ReservationId> open_;
};

}  // namespace koord::sim
