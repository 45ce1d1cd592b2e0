// The rules are those of cluster-autoscaler's expander/ and processors/nodegroupset/compare_nodegroups.go.
#include "sim/autoscaler/expanders.hpp"

#include <cmath>

#include "base/text.hpp"
#include "kube/pools/pool_labels.hpp"
#include "sim/autoscaler/planned_nodes.hpp"

namespace koord::sim {
namespace {

const kube::ResourceList& capacity_of(const kube::Node& node) {
  return node.capacity.empty() ? node.allocatable : node.capacity;
}

/// In millicores and bytes.
struct CpuAndMemory {
  double cpu = 0, memory = 0;
};

CpuAndMemory size_of_new_node(const PoolGroup& group, const Catalog& catalog) {
  const kube::ResourceList& capacity = capacity_of(catalog.node(group.spares.front()));
  return {std::max(1.0, capacity["cpu"].real() * 1000), std::max(1.0, capacity["memory"].real())};
}

CpuAndMemory requests_of(std::span<const PodId> pods, const Catalog& catalog) {
  CpuAndMemory sum;
  for (const PodId pod : pods) {
    sum.cpu += static_cast<double>(amount_of(catalog.class_of(pod).wants, resource::cpu));
    sum.memory += static_cast<double>(amount_of(catalog.class_of(pod).wants, resource::memory));
  }
  return sum;
}

double waste_of(const ScaleUpOption& option, const PoolGroup& group, const Catalog& catalog) {
  const CpuAndMemory node = size_of_new_node(group, catalog), used = requests_of(option.estimate.pods, catalog);
  const auto nodes = static_cast<double>(option.estimate.nodes);
  return (1 - used.cpu / (node.cpu * nodes)) + (1 - used.memory / (node.memory * nodes));
}

/// A provider would say what a millicore and a byte are worth. Here, half of a node's price is for each, and the
/// lowest rate of any pool that is not free counts.
CpuAndMemory unit_prices(std::span<const PoolGroup> groups, const Catalog& catalog) {
  CpuAndMemory lowest{1, 1};
  for (const PoolGroup& group : groups) {
    if (*group.pool->price == 0) continue;
    const CpuAndMemory node = size_of_new_node(group, catalog);
    lowest.cpu = std::min(lowest.cpu, *group.pool->price / 2 / node.cpu);
    lowest.memory = std::min(lowest.memory, *group.pool->price / 2 / node.memory);
  }
  return lowest;
}

/// The preferred node has one core in a cluster of up to two nodes, and twice as many past each of these sizes.
double preferred_millicores(std::size_t cluster_size) {
  constexpr std::size_t sizes[] = {2, 6, 20, 60, 200};
  return 1000.0 * (1 << std::ranges::count_if(sizes, [&](std::size_t size) { return cluster_size > size; }));
}

/// The price of the nodes over that of the pods, times a penalty for a size that does not suit the cluster. The penalty
/// fades as more nodes are added at once.
double price_score_of(const ScaleUpOption& option, std::span<const PoolGroup> groups, const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  const PoolGroup& group = groups[option.pool];
  const CpuAndMemory rate = unit_prices(groups, catalog);
  const auto worth = [&](CpuAndMemory amounts) { return amounts.cpu * rate.cpu + amounts.memory * rate.memory; };
  const double steadying = worth({500, 500.0 * (1 << 20)});
  const auto nodes = static_cast<double>(option.estimate.nodes);
  const double ratio =
      (*group.pool->price * nodes + steadying) / (worth(requests_of(option.estimate.pods, catalog)) + steadying);
  constexpr double gpu_penalty = 1000;
  if (gpu_resource_of(group.spares.front(), catalog)) return gpu_penalty * ratio;
  const double size_ratio = size_of_new_node(group, catalog).cpu / preferred_millicores(cluster.node_count());
  const double misfit = std::max(size_ratio, 1 / size_ratio);
  return (1 + (misfit - 1) * (1 - std::tanh((nodes - 1) / 15))) * ratio;
}

/// Lower is better.
double score_of(kube::Expander expander, const ScaleUpOption& option, std::span<const PoolGroup> groups,
                const Cluster& cluster) {
  const PoolGroup& group = groups[option.pool];
  switch (expander) {
    case kube::Expander::least_waste: return waste_of(option, group, cluster.catalog());
    case kube::Expander::most_pods: return -static_cast<double>(option.estimate.pods.size());
    case kube::Expander::least_nodes: return static_cast<double>(option.estimate.nodes);
    case kube::Expander::priority: return group.pool->priority ? -static_cast<double>(*group.pool->priority) : HUGE_VAL;
    case kube::Expander::price: return price_score_of(option, groups, cluster);
    case kube::Expander::random: break;
  }
  return 0;
}

bool is_within(double share, double left, double right) {
  return std::abs(left - right) <= share * std::max(left, right);
}

/// Both must name the same resources.
bool amounts_agree(const kube::ResourceList& left, const kube::ResourceList& right, double share, double memory_share) {
  return std::ranges::equal(left, right, [&](const auto& one, const auto& other) {
    return one.first == other.first &&
           is_within(one.first == "memory" ? memory_share : share, one.second.real(), other.second.real());
  });
}

double free_on_new_node(ResourceId id, NodeId node, const Catalog& catalog) {
  double free = catalog.allocatable(id).real[node];
  for (const PodId pod : catalog.derived<PlannedNodePods>().of(node))
    free -= static_cast<double>(amount_of(catalog.class_of(pod).holds, id));
  return std::max(0.0, free);
}

/// Those that say where a node is, or name it or its group. The comparators of the providers leave out their own.
bool is_ignored_in_balancing(std::string_view key) {
  return key == kube::hostname_label || key.ends_with("/zone") || key.ends_with("/zone-id") ||
         key.ends_with("/region") || std::ranges::count(kube::pool_labels, key) > 0 ||
         key.starts_with("eks.amazonaws.com/sourceLaunchTemplate") ||
         is_one_of(key, {"alpha.eksctl.io/instance-id", "k8s.amazonaws.com/eniConfig", "lifecycle",
                         "beta.kubernetes.io/fluentd-ds-ready", "k8s.io/cloud-provider-aws"});
}

/// A template is given these, and a node of the input may do without.
bool goes_without_saying(const kube::Labels::Entry& label) {
  const auto& [key, value] = label;
  return key.starts_with("beta.kubernetes.io/") || (key == kube::os_label && value == "linux") ||
         (key == kube::arch_label && value == "amd64");
}

}  // namespace

void keep_best(kube::Expander expander, std::vector<ScaleUpOption>& options, std::span<const PoolGroup> groups,
               const Cluster& cluster) {
  std::vector<double> scores;
  for (const ScaleUpOption& option : options) scores.push_back(score_of(expander, option, groups, cluster));
  const double best = std::ranges::min(scores);
  std::vector<ScaleUpOption> kept;
  for (std::size_t at = 0; at < options.size(); ++at) {
    if (scores[at] == best) kept.push_back(std::move(options[at]));
  }
  options = std::move(kept);
}

bool are_similar(const PoolGroup& left, const PoolGroup& right, const Catalog& catalog) {
  const kube::Node &one = catalog.node(left.spares.front()), &other = catalog.node(right.spares.front());
  const auto compared_labels = [&](const kube::Node& node) {
    std::vector<kube::Labels::Entry> labels(node.meta.labels.begin(), node.meta.labels.end());
    std::erase_if(labels, [&](const kube::Labels::Entry& label) {
      const auto selects_by_it = [&](const PoolGroup& group) {
        return std::ranges::count(group.pool->selector.requirements, label.first, &kube::Requirement::key) > 0;
      };
      return is_ignored_in_balancing(label.first) || goes_without_saying(label) || label.second == node.meta.name ||
             (label.first != kube::instance_type_label && (selects_by_it(left) || selects_by_it(right)));
    });
    return labels;
  };
  const auto has_as_much_free = [&](ResourceId id) {
    return is_within(0.05, free_on_new_node(id, left.spares.front(), catalog),
                     free_on_new_node(id, right.spares.front(), catalog));
  };
  return amounts_agree(capacity_of(one), capacity_of(other), 0, 0.015) &&
         amounts_agree(one.allocatable, other.allocatable, 0.05, 0.05) &&
         std::ranges::all_of(std::array{resource::pods, resource::cpu, resource::memory}, has_as_much_free) &&
         compared_labels(one) == compared_labels(other);
}

}  // namespace koord::sim
