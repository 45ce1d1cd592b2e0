// Follows checkReservationMatchedOrIgnored in Koordinator's pkg/scheduler/plugins/reservation/transformer.go.
#include "sim/koordinator/reservation_match.hpp"

#include <fmt/core.h>

namespace koord::sim {
namespace {

using koordinator::ReservationAffinity;

bool holds_exactly(const PodClass& reserve_pod, const PodClass& pod, const Catalog& catalog) {
  const auto exact = koordinator::read_annotation<koordinator::ExactMatchReservation>(*pod.meta, "Pod");
  return !exact || std::ranges::all_of(exact->resources, [&](const std::string& name) {
    const std::optional<ResourceId> id = catalog.find_resource(name);
    return !id || amount_of(reserve_pod.wants, *id) == amount_of(pod.wants, *id);
  });
}

/// Empty if the affinity lets the pod have the Reservation.
std::string obstacle_to(const ReservationTable::Entry& entry, const kube::Node& node,
                        const std::optional<ReservationAffinity>& affinity) {
  if (affinity && !affinity->name.empty())
    return affinity->name == entry.meta->name ? "" : "didn't match the requested reservation name";
  static const kube::Tolerations none;
  const kube::Tolerations& tolerations = affinity ? affinity->tolerations : none;
  if (entry.is_unschedulable && !kube::tolerates(tolerations, kube::cordon_taint())) return "is unschedulable";
  if (const kube::Taint* taint = kube::forbidding_taint(entry.taints, tolerations))
    return fmt::format("had untolerated taint {{{}: {}}}", taint->key, taint->value);
  return !affinity || affinity->selects(*entry.meta, node.meta.labels) ? "" : "didn't match affinity rules";
}

}  // namespace

ReservationMatch ReservationMatch::of(PodId pod, const ReservationLedger& ledger, const Catalog& catalog) {
  const kube::Meta& meta = catalog.pod(pod).meta;
  const PodClass& pod_class = catalog.class_of(pod);
  const auto affinity = koordinator::read_annotation<ReservationAffinity>(meta, "Pod");
  ReservationMatch match{.is_required = affinity.has_value(),
                         .is_by_name = affinity && !affinity->name.empty(),
                         .ignores_them = meta.labels[koordinator::label::reservation_ignored] == "true"};
  const std::span<const ReservationTable::Entry> entries = ledger.table().entries();
  if (match.ignores_them) {
    for (ReservationId id = 0; id < entries.size(); ++id) {
      if (ledger.takes_pods(id)) match.open.push_back(id);
    }
    return match;
  }
  for (const ReservationId id : entries.empty() ? std::vector<ReservationId>() : ledger.table().owned_by(meta)) {
    if (!ledger.takes_pods(id)) continue;
    const kube::Node& node = catalog.node(ledger.room(id).node);
    if (!pod_class.spec->selects_node(node.meta.name, node.meta.labels)) continue;
    ++match.owned;
    std::string obstacle = obstacle_to(entries[id], node, affinity);
    if (obstacle.empty() && !holds_exactly(catalog.class_of(entries[id].pod), pod_class, catalog))
      obstacle = "is not exact matched";
    if (obstacle.empty()) {
      match.open.push_back(id);
    } else {
      ++match.closed[obstacle];
    }
  }
  return match;
}

}  // namespace koord::sim
