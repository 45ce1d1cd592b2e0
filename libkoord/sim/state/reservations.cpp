#include <nlohmann/json.hpp>

#include "sim/scenario/koordinator_result.hpp"
#include "sim/state/parts.hpp"

namespace koord::sim::state {
namespace {

Json status_of_reservation(const ReservationResult& reservation) {
  Json status{{"phase", koordinator::name_of(reservation.phase)}, {"allocated", nullptr}, {"currentOwners", nullptr}};
  if (reservation.node.empty()) return status;
  status["nodeName"] = reservation.node;
  for (const auto& [resource, reserved, allocated] : reservation.resources) {
    status["allocatable"][std::string(resource)] = koordinator::exact_amount_text(resource, reserved);
    if (allocated > 0) status["allocated"][std::string(resource)] = koordinator::exact_amount_text(resource, allocated);
  }
  for (const kube::Pod* pod : reservation.pods)
    status["currentOwners"].push_back({{"namespace", pod->meta.ns}, {"name", pod->meta.name}});
  return status;
}

}  // namespace

void add_reservations(StateList& list, const Engine& run) {
  std::map<const kube::Meta*, Json> statuses;
  for (const ReservationResult& reservation : reservation_results(run.scheduler().world()))
    statuses[reservation.meta] = status_of_reservation(reservation);
  for (const kube::CustomObject& object : run.catalog().inventory().custom_of("Reservation")) {
    Json patch = Json::object();
    if (statuses.contains(&object.meta) && !has_ended(koordinator::phase_of(object)))
      patch["status"] = statuses[&object.meta];
    if (object.meta.is_raw() && !object.meta.document.root()["spec"]["ttl"])
      patch["spec"]["ttl"] = koordinator::usual_ttl;
    list.add({object.api_version, "Reservation"}, object.meta, patch);
  }
}

}  // namespace koord::sim::state
