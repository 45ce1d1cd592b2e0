#include "sim/engine/controllers/replica_set.hpp"

#include <bit>
#include <ranges>

namespace koord::sim {
namespace {

/// A ReplicaSet or a ReplicationController that no Deployment has.
class ReplicaSetController : public Controller {
 public:
  ReplicaSetController(const Ownership::Owner& owner, const ApiServer& api)
      : Controller(owner, api), set_(owner.groups.front(), api) {}
  std::unique_ptr<Controller> clone() const override { return std::make_unique<ReplicaSetController>(*this); }

  bool sync(ApiServer& api) override {
    set_.delete_surplus(api, owner());
    set_.create_missing(api);
    return false;
  }

  bool was_refused() const override { return set_.was_refused(); }
  bool counts_agree(const ApiServer& api) const override {
    return Controller::counts_agree(api) && set_.counts_agree(api);
  }

  std::vector<MissingPod> missing_pods(const ApiServer&) const override {
    std::vector<MissingPod> missing;
    set_.add_missing_pods(missing);
    return missing;
  }

 private:
  void follow(const PodEvent& event, ApiServer& api) override { set_.follow(event, api); }

  ReplicaSet set_;
};

/// Upstream compares ages by their logarithm, so pods of about the same age tie. The present is a little after the
/// input.
std::int64_t age_rank(const kube::Pod& pod, const kube::Inventory& inventory) {
  constexpr std::int64_t seconds_since_input = 60;
  if (pod.planned) return 0;
  return std::bit_width(
      static_cast<std::uint64_t>(inventory.newest_timestamp + seconds_since_input - pod.meta.created));
}

PodCounts count_pods(std::span<const PodId> pods, const ApiServer& api) {
  PodCounts counts;
  for (const PodId pod : pods) counts.count(api.phase(pod), +1);
  return counts;
}

}  // namespace

ReplicaSet::ReplicaSet(const Ownership::Group& group, const ApiServer& api)
    : replicas(group.workload->replicas), group_(&group), counts_(count_pods(group.pods, api)) {
  for (const PodId id : std::views::reverse(group.pods)) {
    const kube::Pod& pod = api.catalog().pod(id);
    if (pod.planned && !pod.meta.is_namesake) spare_.push_back(id);
  }
}

bool ReplicaSet::counts_agree(const ApiServer& api) const {
  return count_pods(group_->pods, api) == counts_ &&
         std::ranges::none_of(spare_, [&](PodId pod) { return is_active(api.phase(pod)); });
}

void ReplicaSet::follow(const PodEvent& event, const ApiServer& api) {
  counts_.follow(event);
  if (is_active(event.to)) deletions_until_ranking_ = 0;
  if (event.ends_activity() && event.to == Phase::absent) spare_.push_back(api.catalog().successor_of(event.pod));
}

void ReplicaSet::give_up_last_pod() {
  if (!spare_.empty()) spare_.pop_back();
  replicas = std::min<std::int64_t>(replicas, counts_.active + std::ssize(spare_));
}

std::int64_t ReplicaSet::create_missing(ApiServer& api) {
  refusal_.clear();
  // A ReplicaSet that the input lacks has no template, and its pods come back as they were.
  const kube::Pod* model = object().pod.spec != nullptr ? &object().pod : nullptr;
  std::int64_t created = 0;
  while (counts_.active < replicas && !spare_.empty()) {
    if (std::optional<std::string> refusal = api.create(spare_.back(), model)) {
      refusal_ = std::move(*refusal);
      break;
    }
    spare_.pop_back();
    ++created;
  }
  return created;
}

/// Follows ActivePodsWithRanks in pkg/controller/controller_utils.go.
void ReplicaSet::rank_for_deletion(const ApiServer& api, const Ownership::Owner& family) {
  const Cluster& cluster = api.world().cluster();
  std::unordered_map<NodeId, int> pods_on_node;
  for (const Ownership::Group& group : family.groups) {
    for (const PodId pod : group.pods) {
      if (is_active(api.phase(pod))) ++pods_on_node[cluster.node_of(pod)];
    }
  }
  using Rank = std::tuple<bool, bool, std::int64_t, int, std::int64_t, PodId>;
  std::vector<Rank> ranks;
  for (const PodId id : group_->pods) {
    const Phase phase = api.phase(id);
    if (!is_active(phase)) continue;
    const kube::Pod& pod = api.catalog().pod(id);
    const bool is_unassigned = phase == Phase::pending || phase == Phase::refused;

    ranks.emplace_back(is_unassigned, phase != Phase::ready, -std::int64_t{pod.deletion_cost},
                       pods_on_node[cluster.node_of(id)], -age_rank(pod, api.catalog().inventory()), id);
  }
  std::ranges::sort(ranks);
  deletion_order_.clear();
  for (const Rank& rank : ranks) deletion_order_.push_back(std::get<5>(rank));
  // Upstream ranks them for each batch. Doing so for a large set that loses one pod at a time would take quadratic
  // time, and only the order among its ready pods depends on it.
  constexpr std::size_t always_ranked = 64;
  deletions_until_ranking_ = ranks.size() <= always_ranked ? 0 : ranks.size() / 4;
}

std::int64_t ReplicaSet::delete_surplus(ApiServer& api, const Ownership::Owner& family) {
  const std::int64_t surplus = counts_.active - replicas;
  if (surplus <= 0) return 0;
  if (deletions_until_ranking_ == 0) rank_for_deletion(api, family);
  while (counts_.active > replicas) {
    const PodId pod = deletion_order_.back();
    deletion_order_.pop_back();
    if (is_active(api.phase(pod))) api.remove(pod, Deleter::controller);
    if (deletions_until_ranking_ > 0) --deletions_until_ranking_;
  }
  return surplus;
}

void ReplicaSet::add_missing_pods(std::vector<MissingPod>& missing) const {
  const std::int64_t lacking = std::max<std::int64_t>(0, replicas - counts_.active);
  for (const PodId pod : std::views::reverse(spare_) | std::views::take(lacking)) {
    missing.push_back({pod, refusal_});
  }
}

std::unique_ptr<Controller> replica_set_controller(const Ownership::Owner& owner, const ApiServer& api) {
  return std::make_unique<ReplicaSetController>(owner, api);
}

}  // namespace koord::sim
