#pragma once

#include "koordinator/reservation.hpp"

namespace koord::sim {

/// An ElasticQuota at rest.
struct QuotaResult {
  /// Of one resource that its max names, in millicores for cpu and in units for all else.
  struct Figures {
    std::string_view resource;
    std::int64_t min, max, request, runtime, used;
    /// The quotas whose idle min it may be using. If there is none, what it borrows is in nobody's min.
    std::vector<std::string> lenders;

    std::int64_t borrowed() const { return std::max<std::int64_t>(0, used - min); }
  };

  /// The parent is empty below the root.
  std::string_view name, parent;
  std::vector<Figures> resources;
};

struct ReservationResult {
  struct Figures {
    std::string_view resource;
    std::int64_t reserved, allocated;
  };

  const kube::Meta* meta;
  koordinator::ReservationPhase phase;
  /// Empty if it has none.
  std::string_view node;
  /// Why it is Pending or Failed.
  std::string message;
  std::vector<Figures> resources;
  std::vector<const kube::Pod*> pods;

  /// This run has tried to place it, and could not.
  bool is_unplaced() const { return phase == koordinator::ReservationPhase::pending && !message.empty(); }
};

/// Empty unless the configuration has the plugins of those names.
struct KoordinatorResult {
  /// Each before its children.
  std::vector<QuotaResult> quotas;
  /// By name.
  std::vector<ReservationResult> reservations;

  std::size_t unplaced_reservations() const {
    return std::ranges::count_if(reservations, &ReservationResult::is_unplaced);
  }
};

}  // namespace koord::sim
