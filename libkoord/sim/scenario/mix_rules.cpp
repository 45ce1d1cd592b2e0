#include "sim/scenario/mix_rules.hpp"

#include <cmath>

#include "kube/controllers/owners.hpp"
#include "sim/cluster/node_index.hpp"

namespace koord::sim {
namespace {

/// Each further rule makes the search surer, and slower.
constexpr std::size_t most_rules_of_a_sort = 32;

/// A rule would be wrong if a profile let pods overfill a node, or go where they do not ask to.
bool has_the_usual_filters(const Config& config) {
  return std::ranges::all_of(config.profiles, [](const Profile& profile) {
    return std::ranges::count_if(profile.at(Point::filter), [&](std::uint32_t at) {
             const std::string_view name = profile.plugins[at].kind.name;
             return name == "NodeResourcesFit" || name == "NodeAffinity" || name == "TaintToleration" ||
                    name == "InterPodAffinity";
           }) == 4;
  });
}

bool may_ignore_extended_resources(const Config& config) {
  for (const doc::Field profile : config.document.root()["profiles"].items()) {
    for (const doc::Field plugin : profile["pluginConfig"].items()) {
      if (plugin["args"]["ignoredResources"] || plugin["args"]["ignoredResourceGroups"]) return true;
    }
  }
  return !config.extenders.empty();
}

bool keeps_one_to_a_node(const PodClass& pod_class) {
  return std::ranges::any_of(pod_class.spec->pod_anti_affinity.required, [&](const kube::AffinityTerm& term) {
    return term.topology_key == kube::hostname_label && term.namespaces.empty() && term.namespace_selector.is_null &&
           term.selector.matches(pod_class.meta->labels);
  });
}

/// Whether room is all that it needs to come back after the loss of its node.
bool only_needs_room(const PodClass& pod_class) {
  const kube::PodSpec& spec = *pod_class.spec;
  const auto is_by_host = [](const kube::AffinityTerm& term) { return term.topology_key == kube::hostname_label; };
  return pod_class.meta->controller && pod_class.meta->controller.kind != "Job" && spec.volumes.empty() &&
         spec.resource_claims.empty() && spec.pod_affinity.required.empty() &&
         std::ranges::all_of(spec.pod_anti_affinity.required, is_by_host) &&
         std::ranges::none_of(spec.spread, &kube::SpreadConstraint::is_hard);
}

NodeSet nodes_open_to(const kube::PodSpec& spec, const Cluster& cluster) {
  const auto& index = cluster.catalog().derived<NodeIndex>();
  NodeSet nodes = index.selected_by(spec);
  nodes &= cluster.nodes();
  nodes -= index.forbidding(spec.tolerations);
  nodes -= cluster.newly_forbidding(spec.tolerations);
  return nodes;
}

class RuleMaker {
 public:
  explicit RuleMaker(const RunWithPlenty& run) : run_(run), old_nodes_(cluster_.nodes()) {
    for (const std::vector<NodeId>& nodes : run.new_nodes) {
      for (const NodeId node : nodes) old_nodes_.reset(node);
    }
    resources_ = {resource::pods, resource::cpu, resource::memory, resource::ephemeral_storage};
    const bool counts_all = !may_ignore_extended_resources(run.engine.config());
    for (ResourceId id = resource::first_scalar; counts_all && id < catalog_.resource_count(); ++id)
      resources_.push_back(id);
    for (ResourceId id = 0; id < catalog_.resource_count(); ++id) free_.push_back(cluster_.usage(id).free);
    for (const PodId pod : run.engine.tried_pods()) {
      const NodeId node = cluster_.node_of(pod);
      const bool was_scheduled = run.engine.scheduler().outcome_of(pod) != nullptr;
      if (node == no_node || !was_scheduled || kube::belongs_to_its_node(catalog_.pod(pod).meta)) continue;
      placed_.push_back(pod);
      for (const auto [id, value] : catalog_.class_of(pod).holds) free_[id][node] += value;
    }
  }

  void add_rules_without_loss() { add_rules(placed_, catalog_.no_nodes()); }

  void add_rules_for_loss_of(const NodeGroup& domain) {
    NodeSet lost = catalog_.no_nodes();
    domain.add_to(lost);
    std::vector<PodId> pods = placed_;
    for (const NodeId node : domain.nodes()) {
      std::ranges::copy_if(cluster_.pods_on(node), std::back_inserter(pods), [&](PodId pod) {
        return !run_.engine.has_tried(pod) && is_active(run_.engine.api().phase(pod)) &&
               !kube::belongs_to_its_node(catalog_.pod(pod).meta);
      });
    }
    std::erase_if(pods, [&](PodId pod) { return !only_needs_room(catalog_.class_of(pod)); });
    add_rules(pods, lost);
  }

  std::vector<MixRule> take_rules() { return std::move(rules_); }

 private:
  /// Pods that can go to the same kinds of new nodes.
  struct Demand {
    NodeSet old_nodes;
    std::vector<double> amounts;  // by ResourceId
  };
  using Kinds = std::vector<bool>;

  double free_on(NodeId node, ResourceId id) const {
    return static_cast<double>(std::max<std::int64_t>(0, free_[id][node]));
  }

  /// How many such pods the node could take.
  double slots_on(NodeId node, const PodClass& pod_class) const {
    double slots =
        keeps_one_to_a_node(pod_class) && catalog_.node(node).meta.labels.find(kube::hostname_label) ? 1 : HUGE_VAL;
    for (const auto [id, value] : pod_class.wants) {
      if (std::ranges::count(resources_, id) == 0) continue;
      const std::int64_t whole_pods = std::max<std::int64_t>(0, free_[id][node]) / value;
      slots = std::min(slots, static_cast<double>(whole_pods));
    }
    return slots;
  }

  void add_rules(std::span<const PodId> pods, const NodeSet& lost) {
    std::map<ClassId, std::size_t> counts;
    for (const PodId pod : pods) ++counts[catalog_.class_id(pod)];
    std::vector<std::pair<ClassId, std::size_t>> classes(counts.begin(), counts.end());
    std::ranges::stable_sort(classes, std::greater(), &std::pair<ClassId, std::size_t>::second);
    std::map<Kinds, Demand> demands;
    for (std::size_t at = 0; at < classes.size(); ++at) {
      const PodClass& pod_class = catalog_.classes()[classes[at].first];
      const auto count = static_cast<double>(classes[at].second);
      NodeSet open = nodes_open_to(*pod_class.spec, cluster_);
      open -= lost;
      MixRule slots{.needed = count};
      Kinds kinds;
      for (const std::vector<NodeId>& nodes : run_.new_nodes) {
        slots.per_node.push_back(!nodes.empty() && open.test(nodes.front()) ? slots_on(nodes.front(), pod_class) : 0);
        kinds.push_back(slots.per_node.back() > 0);
      }
      // No mix would help it after this loss.
      if (!lost.none() && std::ranges::count(kinds, true) == 0) continue;
      open &= old_nodes_;
      if (at < most_rules_of_a_sort) {
        open.for_each([&](NodeId node) { slots.needed -= slots_on(node, pod_class); });
        add(std::move(slots));
      }
      Demand& demand = demands.try_emplace(kinds, open, std::vector<double>(catalog_.resource_count())).first->second;
      demand.old_nodes |= open;
      for (const auto [id, value] : pod_class.wants) demand.amounts[id] += count * static_cast<double>(value);
    }
    Kinds all(run_.new_nodes.size());
    std::size_t made = 0;
    for (const auto& [kinds, demand] : demands) {
      std::transform(all.begin(), all.end(), kinds.begin(), all.begin(), std::logical_or());
      if (made < most_rules_of_a_sort) add_resource_rules(kinds, demands);
      ++made;
    }
    if (!demands.contains(all)) add_resource_rules(all, demands);
  }

  /// Nodes of these kinds, with the old ones, must hold all the pods that can go to no other kind.
  void add_resource_rules(const Kinds& kinds, const std::map<Kinds, Demand>& demands) {
    Demand sum{catalog_.no_nodes(), std::vector<double>(catalog_.resource_count())};
    for (const auto& [own_kinds, demand] : demands) {
      if (!std::ranges::equal(own_kinds, kinds, std::less_equal())) continue;
      sum.old_nodes |= demand.old_nodes;
      for (const ResourceId id : resources_) sum.amounts[id] += demand.amounts[id];
    }
    for (const ResourceId id : resources_) {
      MixRule rule{.needed = sum.amounts[id]};
      sum.old_nodes.for_each([&](NodeId node) { rule.needed -= free_on(node, id); });
      for (std::size_t kind = 0; kind < kinds.size(); ++kind)
        rule.per_node.push_back(kinds[kind] ? free_on(run_.new_nodes[kind].front(), id) : 0);
      add(std::move(rule));
    }
  }

  void add(MixRule rule) {
    if (rule.needed > 0) rules_.push_back(std::move(rule));
  }

  const RunWithPlenty& run_;
  const Cluster& cluster_ = run_.engine.cluster();
  const Catalog& catalog_ = cluster_.catalog();
  NodeSet old_nodes_;
  std::vector<ResourceId> resources_;
  /// By ResourceId and NodeId, without the pods of `placed_`.
  std::vector<std::vector<std::int64_t>> free_;
  std::vector<PodId> placed_;
  std::vector<MixRule> rules_;
};

}  // namespace

std::vector<MixRule> rules_for_any_mix(const RunWithPlenty& run, std::span<const std::string> survived) {
  if (!has_the_usual_filters(run.engine.config())) return {};
  RuleMaker maker(run);
  maker.add_rules_without_loss();
  for (const std::string& label : survived) {
    const Topology& topology = run.engine.catalog().derived<NodeIndex>().topology(label);
    const auto is_lost_whole = [&](const std::vector<NodeId>& nodes) {
      return nodes.size() != 1 &&
             (nodes.empty() || topology.domain_of[nodes.front()] == topology.domain_of[nodes.back()]);
    };
    if (topology.domains.size() > most_rules_of_a_sort || !std::ranges::all_of(run.new_nodes, is_lost_whole)) continue;
    for (const NodeGroup& domain : topology.domains) maker.add_rules_for_loss_of(domain);
  }
  return maker.take_rules();
}

std::size_t pods_that_fewer_nodes_may_help(const RunWithPlenty& run) {
  const Engine& engine = run.engine;
  return std::ranges::count_if(engine.tried_pods(), [&](PodId pod) {
    const kube::PodSpec& spec = *engine.catalog().class_of(pod).spec;
    const bool depends_on_others =
        !spec.pod_affinity.required.empty() || std::ranges::any_of(spec.spread, &kube::SpreadConstraint::is_hard);
    return engine.api().phase(pod) == Phase::pending && depends_on_others;
  });
}

}  // namespace koord::sim
