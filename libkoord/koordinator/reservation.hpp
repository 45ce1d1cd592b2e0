#pragma once

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"
#include "kube/api/inventory.hpp"

/// Reservations, and the annotations by which pods choose them. Follows Koordinator's
/// pkg/util/reservation/reservation.go and apis/extension/reservation.go.
namespace koord::koordinator {

/// What the API server gives a Reservation that has no ttl.
constexpr std::string_view usual_ttl = "24h";

enum class ReservationPhase { pending, available, succeeded, failed };

std::string_view name_of(ReservationPhase phase);
/// As the input has it.
ReservationPhase phase_of(const kube::CustomObject& reservation);
inline bool has_ended(ReservationPhase phase) {
  return phase == ReservationPhase::succeeded || phase == ReservationPhase::failed;
}

/// The pod that stands for a Reservation in the scheduler. It is planned, and no controller ever creates it. Its name
/// is one that no real pod can have.
kube::Pod reserve_pod_of(const kube::CustomObject& reservation, kube::Inventory& inventory);
std::string reserve_pod_name(std::string_view reservation);
/// The namespace of that pod.
std::string_view reserve_pod_namespace(const kube::CustomObject& reservation);

/// An entry of spec.owners. An empty text matches anything.
struct ReservationOwner {
  struct Reference {
    std::string_view api_version, kind, ns, name, uid;
  };

  Reference object;
  std::optional<Reference> controller;
  kube::Requirements labels;

  bool matches(const kube::Meta& pod, const kube::Inventory& inventory) const;
};

enum class AllocatePolicy { unset, aligned, restricted };

struct ReservationSpec {
  const kube::Meta* meta = nullptr;
  std::vector<ReservationOwner> owners;
  AllocatePolicy policy = AllocatePolicy::unset;
  bool allocates_once = true;
  bool is_unschedulable = false;
  std::vector<kube::Taint> taints;
  /// 0 if it has none.
  std::int64_t order = 0;
  /// The node that its template demands, or empty.
  std::string_view wanted_node;
  /// In seconds since 1970.
  std::optional<std::int64_t> expires;
  /// How many pods a Restricted one takes.
  std::optional<std::int64_t> most_pods;
  /// The resources in which a Restricted one holds its pods to its room. Empty stands for all that it reserves.
  std::vector<std::string> restricted_resources;
  /// The part of its room that no pod can have.
  NamedAmounts withheld;

  /// It points into `reservation`. One that has no creationTimestamp is created at `now`.
  static ReservationSpec decode(const kube::Meta& reservation, std::int64_t now);
};

/// On a pod. It narrows the choice, and makes a Reservation compulsory.
struct ReservationAffinity {
  static constexpr std::string_view key = annotation::reservation_affinity;

  /// If it is set, nothing else counts.
  std::string name;
  kube::Labels selector;
  std::optional<kube::NodeSelector> terms;
  kube::Tolerations tolerations;

  static ReservationAffinity decode(const doc::Field& root);
  /// A Reservation has its node's labels too.
  bool selects(const kube::Meta& reservation, const kube::Labels& node_labels) const;
};

/// On a pod: the resources of which a Reservation must hold just what the pod requests.
struct ExactMatchReservation {
  static constexpr std::string_view key = annotation::exact_match_reservation;

  std::vector<std::string> resources;

  static ExactMatchReservation decode(const doc::Field& root) { return {field_of(root, "resourceNames").strings()}; }
};

/// On a pod: the Reservation that it is inside.
struct ReservationAllocated {
  static constexpr std::string_view key = annotation::reservation_allocated;

  std::string name, uid;

  static ReservationAllocated decode(const doc::Field& root);
  std::string json() const;
};

}  // namespace koord::koordinator
