#include "koordinator/manager/settle.hpp"

#include "koordinator/manager/node_resources.hpp"
#include "koordinator/manager/pod_webhooks.hpp"
#include "koordinator/reservation.hpp"

namespace koord::koordinator {

kube::Admitted settle(kube::Inventory& inventory, kube::SettleOptions options) {
  const PodWebhooks webhooks(inventory);
  if (webhooks.has_work()) options.webhook = &webhooks;
  options.add_on_priority = webhooks.highest_priority();

  std::vector<kube::Pod> reserve_pods;
  for (const kube::CustomObject& reservation : inventory.custom_of("Reservation")) {
    if (!options.scope.runs_koordinator || has_ended(phase_of(reservation))) continue;
    reserve_pods.push_back(reserve_pod_of(reservation, inventory));
    if (phase_of(reservation) == ReservationPhase::pending)
      options.add_on_priority = std::max(options.add_on_priority, reserve_pods.back().spec->priority.value_or(0));
  }

  kube::Admitted admitted = kube::settle(inventory, options);
  offer_reclaimed_resources(inventory);
  // No API server sees these, so they come after admission.
  for (kube::Pod& pod : reserve_pods) inventory.pods.add(std::move(pod));
  return admitted;
}

}  // namespace koord::koordinator
