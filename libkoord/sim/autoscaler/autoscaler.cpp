#include "sim/autoscaler/autoscaler.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/controllers/owners.hpp"

namespace koord::sim {
namespace {

/// The default of --max-nodes-per-scaleup.
constexpr std::size_t most_nodes_in_one_loop = 1000;

std::vector<PodGroup> group_by_class(std::span<const PodId> pods, const Catalog& catalog) {
  std::vector<PodGroup> groups;
  std::unordered_map<ClassId, std::size_t> positions;
  for (const PodId pod : pods) {
    const auto [position, is_new] = positions.try_emplace(catalog.class_id(pod), groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(pod);
  }
  return groups;
}

template <typename Test>
std::vector<PodId> take_out(std::vector<PodId>& pods, Test test) {
  const auto taken = std::ranges::stable_partition(pods, std::not_fn(test));
  std::vector<PodId> list(taken.begin(), taken.end());
  pods.erase(taken.begin(), taken.end());
  return list;
}

}  // namespace

Autoscaler::Autoscaler(std::span<const PoolGroup> groups, const Catalog& catalog, const Config& config)
    : groups_(groups),
      catalog_(&catalog),
      config_(&config),
      file_(catalog.inventory().node_pools.get()),
      growth_(groups.size()),
      ruled_out_(catalog.no_nodes()) {
  for (const PoolGroup& group : groups) unused_.push_back(group.spares);
}

void Autoscaler::rule_out(std::span<const NodeId> nodes) {
  for (const NodeId node : nodes) ruled_out_.set(node);
}

bool Autoscaler::has_news(std::span<const PodId> unschedulable) const {
  return std::ranges::any_of(unschedulable, [&](PodId pod) { return !declined_.contains(pod); });
}

std::span<const NodeId> Autoscaler::unused_spares(std::size_t pool) const {
  if (unused_[pool].empty()) throw SparesRanOut(pool, 4 * groups_[pool].spares.size());
  return unused_[pool];
}

std::size_t Autoscaler::room_in(std::size_t pool, const Cluster& cluster) const {
  const std::size_t max = groups_[pool].pool->max;
  return max - std::min(max, groups_[pool].size_in(cluster));
}

std::size_t Autoscaler::room_in_all(const Cluster& cluster) const {
  return file_->max_nodes_total - std::min<std::size_t>(file_->max_nodes_total, cluster.node_count());
}

Autoscaler::Fit Autoscaler::try_pool(std::size_t pool, std::span<const PodGroup> pod_groups,
                                     const Sandbox& as_it_is) const {
  const NodeId sample = unused_spares(pool).front();
  Fit fit;
  if (ruled_out_.test(sample)) {
    fit.obstacle = "its new nodes would be among those that are lost";
  } else if (room_in(pool, as_it_is.cluster()) == 0) {
    fit.obstacle = fmt::format("it is at its maximum of {}", counted(groups_[pool].pool->max, "node"));
  } else if (room_in_all(as_it_is.cluster()) == 0) {
    fit.obstacle = fmt::format("the cluster is at its maxNodesTotal of {}", file_->max_nodes_total);
  }
  Sandbox sandbox(as_it_is.world(), *config_);
  sandbox.add_node(sample);
  for (const PodGroup& group : pod_groups) {
    const std::optional<std::string> refusal = sandbox.refusal(group.front(), sample);
    fit.refusals.push_back(refusal ? "on a new node: " + *refusal : "");
  }
  return fit;
}

std::optional<ScaleUpOption> Autoscaler::option_for(std::size_t pool, std::span<const Fit> fits,
                                                    std::span<const PodGroup> pod_groups,
                                                    const Sandbox& as_it_is) const {
  std::vector<const PodGroup*> fitting;
  for (std::size_t at = 0; at < pod_groups.size(); ++at) {
    if (fits[pool].refusals[at].empty()) fitting.push_back(&pod_groups[at]);
  }
  if (fitting.empty() || !fits[pool].obstacle.empty()) return std::nullopt;

  ScaleUpOption option{pool};
  std::size_t room = room_in(pool, as_it_is.cluster());
  for (std::size_t other = 0; file_->balances && other < groups_.size(); ++other) {
    const auto fits_there = [&](const PodGroup* group) {
      return fits[other].refusals[group - pod_groups.data()].empty();
    };
    if (other == pool || !fits[other].obstacle.empty() || !std::ranges::all_of(fitting, fits_there)) continue;
    if (!are_similar(groups_[pool], groups_[other], *catalog_)) continue;
    option.similar.push_back(other);
    room += room_in(other, as_it_is.cluster());
  }
  const std::size_t most = std::min({room, room_in_all(as_it_is.cluster()), most_nodes_in_one_loop});
  const std::span<const NodeId> spares = unused_spares(pool);
  Sandbox sandbox(as_it_is.world(), *config_);
  sandbox.add_node(spares.front());
  option.estimate = estimate_nodes(std::move(fitting), spares, most, sandbox);
  if (option.estimate.ran_out) throw SparesRanOut(pool, 4 * groups_[pool].spares.size());
  return option.estimate.nodes > 0 ? std::optional(std::move(option)) : std::nullopt;
}

ScaleUpOption Autoscaler::choose(std::vector<ScaleUpOption> options, World& world, std::uint64_t seed) const {
  for (const kube::Expander expander : file_->expanders) {
    if (expander == kube::Expander::price && options.size() > 1) {
      world.notes().assume("pod-prices-derived",
                           "the price expander values a pod's cpu and memory at the lowest rates among the pools");
    }
    keep_best(expander, options, groups_, world.cluster());
  }
  ScaleUpOption& chosen = options[seed % options.size()];
  std::vector<std::string> rivals;
  for (const ScaleUpOption& option : options) {
    if (std::ranges::count(chosen.similar, option.pool) == 0) rivals.push_back(groups_[option.pool].pool->name);
  }
  if (rivals.size() > 1) {
    world.notes().assume(
        "expander-tie",
        fmt::format("the autoscaler picks at random among the pools {}; here --seed does", some_of(rivals)));
  }
  return std::move(chosen);
}

/// Each node goes to the smallest of the pools that share them.
std::vector<NodeId> Autoscaler::grow(const ScaleUpOption& option, const Cluster& cluster) {
  struct Share {
    std::size_t pool, size, room, added = 0;
  };
  std::vector<Share> shares{{option.pool, groups_[option.pool].size_in(cluster), room_in(option.pool, cluster)}};
  for (const std::size_t pool : option.similar)
    shares.push_back({pool, groups_[pool].size_in(cluster), room_in(pool, cluster)});
  std::vector<NodeId> nodes;
  while (nodes.size() < option.estimate.nodes) {
    Share& smallest = *std::ranges::min_element(
        shares, {}, [](const Share& share) { return std::pair(share.added == share.room, share.size + share.added); });
    ++smallest.added;
    nodes.push_back(unused_spares(smallest.pool).front());
    unused_[smallest.pool].erase(unused_[smallest.pool].begin());
    growth_[smallest.pool].nodes.push_back(nodes.back());
  }
  for (const Share& share : shares) {
    if (share.added > 0) std::ranges::copy(option.estimate.pods, std::back_inserter(growth_[share.pool].pods));
  }
  return nodes;
}

void Autoscaler::decline(std::span<const PodId> pods, std::vector<std::string> reasons) {
  if (pods.empty()) return;
  const auto [position, is_new] = unhelped_positions_.try_emplace(reasons, unhelped_.size());
  if (is_new) unhelped_.push_back({.reasons = std::move(reasons)});
  for (const PodId pod : pods) {
    unhelped_[position->second].pods.push_back(&catalog_->pod(pod));
    declined_.insert(pod);
  }
}

void Autoscaler::decline_for_all_pools(std::span<const PodId> pods, const std::string& reason) {
  decline(pods, std::vector(groups_.size(), reason));
}

std::vector<NodeId> Autoscaler::scale_up(World& world, std::vector<PodId> unschedulable, std::uint64_t seed,
                                         std::span<const NodeId> upcoming) {
  unhelped_.clear();
  unhelped_positions_.clear();
  declined_.clear();
  const auto is_daemon = [&](PodId pod) { return kube::belongs_to_its_node(catalog_->pod(pod).meta); };
  const auto is_expendable = [&](PodId pod) { return catalog_->class_of(pod).priority < file_->expendable_below; };
  decline_for_all_pools(take_out(unschedulable, is_daemon), "no node is added for a DaemonSet's pod");
  decline_for_all_pools(take_out(unschedulable, is_expendable),
                        fmt::format("no node is added for a pod with a priority below {}", file_->expendable_below));
  if (unschedulable.empty()) return {};

  Sandbox as_it_is(world, *config_);
  for (const NodeId node : upcoming) as_it_is.add_node(node);
  const std::vector<PodGroup> pod_groups = group_by_class(as_it_is.place_where_they_fit(unschedulable), *catalog_);
  std::erase_if(unschedulable, [&](PodId pod) { return as_it_is.cluster().node_of(pod) == no_node; });
  decline_for_all_pools(unschedulable, "by the filters alone, the pod fits on a node that is there");
  if (pod_groups.empty()) return {};

  std::vector<Fit> fits;
  for (std::size_t pool = 0; pool < groups_.size(); ++pool) fits.push_back(try_pool(pool, pod_groups, as_it_is));
  std::vector<ScaleUpOption> options;
  for (std::size_t pool = 0; pool < groups_.size(); ++pool) {
    if (std::optional<ScaleUpOption> option = option_for(pool, fits, pod_groups, as_it_is))
      options.push_back(std::move(*option));
  }
  if (!options.empty()) return grow(choose(std::move(options), world, seed), as_it_is.cluster());

  for (std::size_t at = 0; at < pod_groups.size(); ++at) {
    std::vector<std::string> reasons;
    for (const Fit& fit : fits) {
      reasons.push_back(fit.refusals[at].empty() ? fit.obstacle : fit.refusals[at]);
      if (reasons.back().empty())
        reasons.back() = "a new node passes the filters, and then cannot reserve what it needs";
    }
    decline(pod_groups[at], std::move(reasons));
  }
  return {};
}

}  // namespace koord::sim
