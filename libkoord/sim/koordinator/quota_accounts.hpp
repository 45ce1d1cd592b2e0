#pragma once

#include "sim/framework/world.hpp"
#include "sim/koordinator/quota_tree.hpp"

namespace koord::sim {

/// What each ElasticQuota requests and uses as pods come and go, and the runtime that follows from that. A `resource`
/// is a position in QuotaTree::resources.
class QuotaAccounts : public SharedState {
 public:
  struct Account {
    /// Of its own pods, pending or placed, and of its children up to their max.
    __int128 demand = 0;
    /// By the pods on nodes, its descendants' too.
    __int128 used = 0, non_preemptible_used = 0;
  };
  /// The plugin's enableRuntimeQuota and enableMinQuotaScale.
  struct Rules {
    bool has_runtime = true, scales_mins = true;
  };

  explicit QuotaAccounts(World& world);

  /// Call it before the first runtime().
  void follow(Rules rules) { rules_ = rules; }
  const QuotaTree& tree() const { return tree_; }
  const Account& account(QuotaId quota, std::size_t resource) const { return accounts_[slot(quota, resource)]; }
  /// Its demand, raised to its min if it does not lend.
  std::int64_t request(QuotaId quota, std::size_t resource) const;
  /// What it may use now. It is the max where runtimes are turned off.
  std::int64_t runtime(QuotaId quota, std::size_t resource) const;

  void pod_created(PodId pod) override { count_request(pod, +1); }
  void pod_deleted(PodId pod) override { count_request(pod, -1); }
  void pod_added(PodId pod, NodeId) override { count_use(pod, +1); }
  void pod_removed(PodId pod, NodeId) override { count_use(pod, -1); }

 private:
  struct Division {
    /// Its own share.
    std::int64_t runtime = 0;
    /// The total from which its children's shares were worked out. Absent if their requests have changed since.
    std::optional<std::int64_t> divided;
  };

  std::size_t slot(QuotaId quota, std::size_t resource) const { return quota * tree_.resources.size() + resource; }
  std::int64_t capped_request(QuotaId quota, std::size_t resource) const;
  void add_demand(QuotaId quota, std::size_t resource, __int128 change);
  void count_request(PodId pod, int sign);
  void count_use(PodId pod, int sign);
  std::int64_t room_of_root(std::size_t resource) const;

  const Cluster& cluster_;
  const QuotaTree& tree_;
  Rules rules_;
  std::vector<Account> accounts_;
  mutable std::vector<Division> divisions_;
  /// By resource, as of Cluster::node_changes().
  mutable std::vector<__int128> allocatable_;
  mutable std::optional<std::uint32_t> allocatable_as_of_;
};

}  // namespace koord::sim
