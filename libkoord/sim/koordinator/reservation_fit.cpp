// Follows filterWithReservations in Koordinator's pkg/scheduler/plugins/reservation/plugin.go, and nominator.go and
// scoring.go beside it.
#include "sim/koordinator/reservation_fit.hpp"

#include <fmt/core.h>

namespace koord::sim {

ReservationFit::ReservationFit(const PodClass& pod, const ReservationMatch& match, NodeId node,
                               const ReservationLedger& ledger, const Cluster& cluster)
    : pod_(pod), match_(match), node_(node), ledger_(ledger), entries_(ledger.table().entries()), cluster_(cluster) {
  std::ranges::copy_if(ledger.on_node(node), std::back_inserter(open_),
                       [&](ReservationId id) { return ledger.room(id).is_open; });
}

/// Unless it must have one, a pod takes no Reservation that holds nothing of what it requests.
bool ReservationFit::is_candidate(ReservationId id) const {
  return match_.is_required || std::ranges::any_of(entries_[id].parts, [&](const ReservationTable::Part& part) {
           return part.is_requested && part.is_counted && amount_of(pod_.wants, part.resource) > 0;
         });
}

std::vector<ResourceId> ReservationFit::short_on_node(ReservationId id) const {
  std::vector<ResourceId> lacking;
  for (const auto [resource, request] : pod_.wants) {
    __int128 room = cluster_.usage(resource).free[node_];
    // Where there is not even that, NodeResourcesFit says so, unless it ignores the resource.
    if (resource == resource::pods || request > room) continue;
    for (const ReservationId other : open_) {
      const std::vector<ReservationTable::Part>& parts = entries_[other].parts;
      const auto part = std::ranges::find(parts, resource, &ReservationTable::Part::resource);
      if (part == parts.end()) continue;
      const __int128 taken = ledger_.room(other).taken[part - parts.begin()];
      room -= std::max<__int128>(0, part->held - taken);
      if (other == id) room += std::max<__int128>(0, part->usable - taken);
    }
    if (request > room) lacking.push_back(resource);
  }
  return lacking;
}

std::vector<std::string> ReservationFit::short_inside(ReservationId id) const {
  const ReservationTable::Entry& entry = entries_[id];
  if (entry.policy != koordinator::AllocatePolicy::restricted) return {};
  const ReservationLedger::Room& room = ledger_.room(id);
  std::vector<std::string> lacking;
  const auto check = [&](std::string_view what, std::int64_t request, __int128 taken, std::int64_t most) {
    if (request == 0 || taken + request <= most) return;
    lacking.push_back(fmt::format("Reservation(s) {}", what));
    if (match_.is_by_name)
      lacking.back() += fmt::format(", requested: {}, used: {}, capacity: {}", request, taken, most);
  };
  if (entry.most_pods) check("Too many pods", 1, room.pods.size(), *entry.most_pods);
  for (std::size_t at = 0; at < entry.parts.size(); ++at) {
    const ReservationTable::Part& part = entry.parts[at];
    if (!part.is_requested || !part.is_counted) continue;
    check("Insufficient " + cluster_.catalog().allocatable(part.resource).name, amount_of(pod_.wants, part.resource),
          room.taken[at], part.usable);
  }
  return lacking;
}

ReservationFit::Reasons ReservationFit::reasons() const {
  std::set<ResourceId> on_node;
  std::vector<std::string> inside;
  for (const ReservationId id : open_) {
    if (!is_candidate(id)) continue;
    const std::vector<ResourceId> of_node = short_on_node(id);
    const std::vector<std::string> of_its_own = short_inside(id);
    if (of_node.empty() && of_its_own.empty()) return {};
    on_node.insert(of_node.begin(), of_node.end());
    if (match_.is_required) inside.insert(inside.end(), of_its_own.begin(), of_its_own.end());
  }
  if (!match_.is_required && on_node.empty()) {
    for (const ResourceId resource : short_on_node(no_reservation)) on_node.insert(resource);
  }
  Reasons all{.inside = std::move(inside)};
  for (const ResourceId resource : on_node)
    all.of_node.push_back(fmt::format("Insufficient {} by node", cluster_.catalog().allocatable(resource).name));
  return all;
}

ReservationId ReservationFit::choice() const {
  ReservationId best = no_reservation;
  const auto rank = [&](ReservationId id) {
    return std::pair(entries_[id].order != 0 ? entries_[id].order : INT64_MAX, -score(id));
  };
  for (const ReservationId id : open_) {
    if (!is_candidate(id) || !short_on_node(id).empty() || !short_inside(id).empty()) continue;
    if (best == no_reservation || rank(id) < rank(best)) best = id;
  }
  return best;
}

/// The mean over the reserved resources, of which one that would overflow gives 0.
std::int64_t ReservationFit::score(ReservationId id) const {
  const std::vector<ReservationTable::Part>& parts = entries_[id].parts;
  std::int64_t sum = 0, count = 0;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (!parts[at].is_requested) continue;
    const __int128 taken = ledger_.room(id).taken[at] + amount_of(pod_.wants, parts[at].resource);
    if (taken <= parts[at].held) sum += static_cast<std::int64_t>(100 * taken / parts[at].held);
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

std::optional<std::int64_t> ReservationFit::lowest_order() const {
  std::optional<std::int64_t> lowest;
  for (const ReservationId id : open_) {
    if (entries_[id].order != 0) lowest = std::min(entries_[id].order, lowest.value_or(INT64_MAX));
  }
  return lowest;
}

}  // namespace koord::sim
