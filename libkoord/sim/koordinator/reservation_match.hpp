#pragma once

#include "sim/koordinator/reservation_ledger.hpp"

namespace koord::sim {

/// Which of the Reservations that take pods now are open to one pod.
struct ReservationMatch {
  /// In order.
  std::vector<ReservationId> open;
  /// The pod has reservation-affinity, and so must have one of them.
  bool is_required = false;
  /// That affinity names one.
  bool is_by_name = false;
  /// The pod may use all reserved room, and goes inside no Reservation.
  bool ignores_them = false;
  /// How many have it as an owner, and why some of those are closed to it, as in "is unschedulable".
  std::uint32_t owned = 0;
  std::map<std::string, std::uint32_t> closed;

  static ReservationMatch of(PodId pod, const ReservationLedger& ledger, const Catalog& catalog);
};

}  // namespace koord::sim
