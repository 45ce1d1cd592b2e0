#include "sim/scenario/koordinator_result.hpp"

#include "base/saturated.hpp"
#include "sim/koordinator/quota_accounts.hpp"
#include "sim/koordinator/reservation_ledger.hpp"

namespace koord::sim {
namespace {

/// Its siblings that lend and use less than their min, and those of each ancestor that borrows too.
std::vector<std::string> lenders_to(QuotaId borrower, std::size_t resource, const QuotaAccounts& accounts) {
  const std::vector<QuotaTree::Quota>& quotas = accounts.tree().quotas;
  const auto above_min = [&](QuotaId id) {
    return accounts.account(id, resource).used - quotas[id].limits[resource].min;
  };
  std::vector<std::string> lenders;
  for (QuotaId id = borrower; id != QuotaTree::root && above_min(id) > 0; id = quotas[id].parent) {
    for (const QuotaId sibling : quotas[quotas[id].parent].children) {
      if (quotas[sibling].lends && above_min(sibling) < 0) lenders.emplace_back(quotas[sibling].name);
    }
  }
  return lenders;
}

void add_descendants(QuotaId parent, const QuotaAccounts& accounts, std::vector<QuotaResult>& results) {
  const QuotaTree& tree = accounts.tree();
  for (const QuotaId id : tree.quotas[parent].children) {
    QuotaResult result{tree.quotas[id].name, parent == QuotaTree::root ? "" : tree.quotas[parent].name};
    for (std::size_t at = 0; at < tree.resources.size(); ++at) {
      const QuotaTree::Limit& limit = tree.quotas[id].limits[at];
      if (!limit.has_max) continue;
      result.resources.push_back({tree.resources[at].name, limit.min, limit.max, accounts.request(id, at),
                                  accounts.runtime(id, at), saturated(accounts.account(id, at).used),
                                  lenders_to(id, at, accounts)});
    }
    results.push_back(std::move(result));
    add_descendants(id, accounts, results);
  }
}

ReservationResult result_of_reservation(ReservationId id, const ReservationLedger& ledger, const Catalog& catalog) {
  const ReservationTable::Entry& entry = ledger.table().entries()[id];
  const ReservationLedger::Room& room = ledger.room(id);
  ReservationResult result{.meta = entry.meta, .phase = room.phase, .message = room.message};
  if (room.node != no_node) result.node = catalog.node_name(room.node);
  for (std::size_t at = 0; at < entry.parts.size(); ++at) {
    const ReservationTable::Part& part = entry.parts[at];
    if (part.is_requested)
      result.resources.push_back({catalog.allocatable(part.resource).name, part.held, saturated(room.taken[at])});
  }
  for (const PodId pod : std::set(room.pods.begin(), room.pods.end())) result.pods.push_back(&catalog.pod(pod));
  return result;
}

}  // namespace

std::vector<QuotaResult> quota_results(const World& world) {
  std::vector<QuotaResult> results;
  if (const auto* accounts = world.shared_if_made<QuotaAccounts>())
    add_descendants(QuotaTree::root, *accounts, results);
  return results;
}

std::vector<ReservationResult> reservation_results(const World& world) {
  const auto* ledger = world.shared_if_made<ReservationLedger>();
  if (ledger == nullptr) return {};
  std::vector<ReservationResult> results;
  for (const kube::CustomObject& object : world.catalog().inventory().custom_of("Reservation")) {
    const ReservationId id = ledger->table().find(object.meta.name);
    results.push_back(id != no_reservation ? result_of_reservation(id, *ledger, world.catalog())
                                           : ReservationResult{&object.meta, koordinator::phase_of(object)});
  }
  std::ranges::sort(results, {}, [](const ReservationResult& one) -> const std::string& { return one.meta->name; });
  return results;
}

}  // namespace koord::sim
