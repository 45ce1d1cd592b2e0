// Follows runtime_quota_calculator.go and scale_minquota_when_over_root_res.go in Koordinator's
// pkg/scheduler/plugins/elasticquota/core.
#include "sim/koordinator/quota_shares.hpp"

#include <algorithm>
#include <vector>

namespace koord::sim {
namespace {

/// In floating point and truncated, as Koordinator does it.
void scale_mins_to(std::int64_t total, std::span<QuotaClaim> claims) {
  __int128 sum = 0;
  for (const QuotaClaim& claim : claims) sum += claim.min;
  if (sum <= total) return;
  for (QuotaClaim& claim : claims) {
    const double scaled = static_cast<double>(total) * static_cast<double>(claim.min) / static_cast<double>(sum);
    claim.min = static_cast<std::int64_t>(std::min<__int128>(static_cast<__int128>(scaled), claim.min));
  }
}

/// Gives each its share by weight, rounded down, and then one unit each by largest remainder. Returns what those that
/// reach their requests give back, and takes them off the list.
std::int64_t deal_once(std::int64_t amount, std::vector<QuotaClaim*>& hungry) {
  struct Share {
    QuotaClaim* claim;
    std::int64_t units;
    __int128 remainder;
  };
  __int128 weights = 0;
  for (const QuotaClaim* claim : hungry) weights += claim->weight;
  std::vector<Share> shares;
  shares.reserve(hungry.size());
  std::int64_t odd_units = amount;
  for (QuotaClaim* claim : hungry) {
    const __int128 product = __int128{amount} * claim->weight;
    shares.push_back({claim, static_cast<std::int64_t>(product / weights), product % weights});
    odd_units -= shares.back().units;
  }
  std::ranges::nth_element(shares, shares.begin() + odd_units, {},
                           [](const Share& share) { return std::pair(-share.remainder, share.claim); });
  std::int64_t given_back = 0;
  for (std::int64_t at = 0; at < std::ssize(shares); ++at) {
    QuotaClaim& claim = *shares[at].claim;
    const std::int64_t offered = shares[at].units + (at < odd_units ? 1 : 0);
    const std::int64_t taken = std::min(offered, claim.request - claim.runtime);
    claim.runtime += taken;
    given_back += offered - taken;
  }
  std::erase_if(hungry, [](const QuotaClaim* claim) { return claim->runtime == claim->request; });
  return given_back;
}

}  // namespace

void share_out(std::int64_t total, std::span<QuotaClaim> claims, bool scales_mins) {
  total = std::max<std::int64_t>(total, 0);
  if (scales_mins) scale_mins_to(total, claims);
  std::int64_t left = total;
  __int128 wanted = 0;
  std::vector<QuotaClaim*> hungry;
  for (QuotaClaim& claim : claims) {
    claim.runtime = claim.lends ? std::min(claim.request, claim.min) : claim.min;
    left -= std::min(left, claim.runtime);
    if (claim.request <= claim.min || claim.weight == 0) continue;
    hungry.push_back(&claim);
    wanted += claim.request - claim.min;
  }
  if (wanted <= left) {
    for (QuotaClaim* claim : hungry) claim->runtime = claim->request;
    return;
  }
  while (left > 0 && !hungry.empty()) left = deal_once(left, hungry);
}

}  // namespace koord::sim
