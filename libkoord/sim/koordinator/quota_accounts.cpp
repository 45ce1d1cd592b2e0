// Follows Koordinator's pkg/scheduler/plugins/elasticquota/core/group_quota_manager.go.
#include "sim/koordinator/quota_accounts.hpp"

#include "sim/koordinator/quota_shares.hpp"

namespace koord::sim {

QuotaAccounts::QuotaAccounts(World& world)
    : cluster_(world.cluster()),
      tree_(world.catalog().derived<QuotaTree>()),
      accounts_(tree_.quotas.size() * tree_.resources.size()),
      divisions_(accounts_.size()) {
  if (!tree_.has_users_quotas()) return;
  // Before it has any pod, a quota that does not lend asks its parent for its min.
  for (QuotaId id = QuotaTree::first_of_the_users; id < tree_.quotas.size(); ++id) {
    const QuotaTree::Quota& quota = tree_.quotas[id];
    for (std::size_t resource = 0; resource < tree_.resources.size() && !quota.lends; ++resource)
      add_demand(quota.parent, resource, std::min(quota.limits[resource].min, quota.limits[resource].max));
  }
  for (PodId pod = 0; pod < world.catalog().pod_count(); ++pod) {
    if (cluster_.exists(pod)) count_request(pod, +1);
    if (cluster_.node_of(pod) != no_node) count_use(pod, +1);
  }
}

std::int64_t QuotaAccounts::request(QuotaId quota, std::size_t resource) const {
  const std::int64_t least = tree_.quotas[quota].lends ? 0 : tree_.quotas[quota].limits[resource].min;
  return static_cast<std::int64_t>(std::clamp<__int128>(account(quota, resource).demand, least, INT64_MAX));
}

std::int64_t QuotaAccounts::capped_request(QuotaId quota, std::size_t resource) const {
  const QuotaTree::Limit& limit = tree_.quotas[quota].limits[resource];
  return limit.has_max ? std::min(request(quota, resource), limit.max) : request(quota, resource);
}

void QuotaAccounts::add_demand(QuotaId quota, std::size_t resource, __int128 change) {
  for (; quota >= QuotaTree::first_of_the_users && change != 0; quota = tree_.quotas[quota].parent) {
    const std::int64_t before = capped_request(quota, resource);
    accounts_[slot(quota, resource)].demand += change;
    change = capped_request(quota, resource) - before;
    if (change != 0) divisions_[slot(tree_.quotas[quota].parent, resource)].divided.reset();
  }
}

void QuotaAccounts::count_request(PodId pod, int sign) {
  const Catalog& catalog = cluster_.catalog();
  if (!tree_.has_users_quotas() || catalog.pod(pod).finished) return;
  for (std::size_t resource = 0; resource < tree_.resources.size(); ++resource) {
    add_demand(tree_.by_class[catalog.class_id(pod)], resource,
               __int128{sign} * tree_.request_of(catalog.class_of(pod), resource));
  }
}

void QuotaAccounts::count_use(PodId pod, int sign) {
  if (!tree_.has_users_quotas()) return;
  const PodClass& pod_class = cluster_.catalog().class_of(pod);
  const bool is_non_preemptible = koordinator::is_non_preemptible(*pod_class.meta);
  for (std::size_t resource = 0; resource < tree_.resources.size(); ++resource) {
    const __int128 change = __int128{sign} * tree_.request_of(pod_class, resource);
    for (QuotaId quota = tree_.by_class[pod_class.id]; quota != QuotaTree::root; quota = tree_.quotas[quota].parent) {
      accounts_[slot(quota, resource)].used += change;
      if (is_non_preemptible) accounts_[slot(quota, resource)].non_preemptible_used += change;
    }
  }
}

/// All nodes count, ready or not.
std::int64_t QuotaAccounts::room_of_root(std::size_t resource) const {
  if (allocatable_as_of_ != cluster_.node_changes()) {
    allocatable_as_of_ = cluster_.node_changes();
    allocatable_.assign(tree_.resources.size(), 0);
    for (std::size_t at = 0; at < allocatable_.size(); ++at) {
      if (!tree_.resources[at].id) continue;
      const Allocatable& column = cluster_.catalog().allocatable(*tree_.resources[at].id);
      cluster_.nodes().for_each([&](NodeId node) { allocatable_[at] += column.amount[node]; });
    }
  }
  const __int128 outside = account(QuotaTree::by_default, resource).used + account(QuotaTree::system, resource).used;
  return static_cast<std::int64_t>(std::clamp<__int128>(allocatable_[resource] - outside, 0, INT64_MAX));
}

std::int64_t QuotaAccounts::runtime(QuotaId quota, std::size_t resource) const {
  if (quota == QuotaTree::root) return room_of_root(resource);
  if (!rules_.has_runtime || quota < QuotaTree::first_of_the_users) return tree_.quotas[quota].limits[resource].max;
  const QuotaId parent = tree_.quotas[quota].parent;
  const std::int64_t total = runtime(parent, resource);
  std::optional<std::int64_t>& divided = divisions_[slot(parent, resource)].divided;
  if (divided != total || cluster_.catalog().is_plain()) {
    const std::vector<QuotaId>& siblings = tree_.quotas[parent].children;
    std::vector<QuotaClaim> claims;
    claims.reserve(siblings.size());
    for (const QuotaId sibling : siblings) {
      const QuotaTree::Limit& limit = tree_.quotas[sibling].limits[resource];
      claims.push_back({capped_request(sibling, resource), limit.min, limit.weight, tree_.quotas[sibling].lends});
    }
    share_out(total, claims, rules_.scales_mins);
    for (std::size_t at = 0; at < siblings.size(); ++at)
      divisions_[slot(siblings[at], resource)].runtime = claims[at].runtime;
    divided = total;
  }
  return divisions_[slot(quota, resource)].runtime;
}

}  // namespace koord::sim
