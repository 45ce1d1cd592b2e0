#include "sim/scenario/measures.hpp"

#include "kube/controllers/owners.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/koordinator/gpu_ledger.hpp"

#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

/// By workload, the node of each replica that has one.
std::map<std::string, std::vector<NodeId>> nodes_of_replicas(const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  std::map<std::string, std::vector<NodeId>> replicas;
  for (const PodClass& pod_class : catalog.classes()) {
    const kube::Pod& model = catalog.pod(pod_class.pods.front());
    if (!model.meta.controller || kube::belongs_to_its_node(model.meta)) continue;
    std::vector<NodeId>& nodes = replicas[workload_title(model, catalog.inventory())];
    for (const PodId pod : pod_class.pods) {
      if (cluster.node_of(pod) != no_node) nodes.push_back(cluster.node_of(pod));
    }
  }
  return replicas;
}

std::size_t count_domains(std::span<const NodeId> nodes, const Topology& topology) {
  std::set<DomainId> domains;
  for (const NodeId node : nodes) domains.insert(topology.domain_of[node]);
  return domains.size();
}

/// Fills in `before`.
class Surveyor {
 public:
  explicit Surveyor(const Engine& run)
      : cluster_(run.cluster()), catalog_(run.catalog()), ledger_(run.scheduler().world().shared_if_made<GpuLedger>()) {
    const Summary tally = outcome_of(run).summary;
    add("unplaced", "pods without a node", tally.unplaced());
    add("victims", "pods evicted", tally.victims);
    survey_packing();
    survey_spread();
    survey_gpus();
  }

  std::vector<Measure> measures;

 private:
  void add(std::string key, std::string title, double value, bool is_percent = false) {
    measures.push_back({std::move(key), std::move(title), is_percent, value});
  }

  void survey_packing() {
    const NodeSet used = nodes_with_pods(cluster_);
    add("nodesInUse", "nodes in use", used.count());
    for (const ResourceId id : {resource::cpu, resource::memory}) {
      double requested = 0, whole = 0;
      used.for_each([&](NodeId node) {
        requested += cluster_.usage(id).real_used[node];
        whole += catalog_.allocatable(id).real[node];
      });
      const std::string& name = catalog_.allocatable(id).name;
      add(name + "Packing", name + " requested on nodes in use", whole > 0 ? 100 * requested / whole : 0, true);
    }
  }

  void survey_spread() {
    const Topology& zones = catalog_.derived<NodeIndex>().topology(kube::zone_label);
    const std::map<std::string, std::vector<NodeId>> replicas = nodes_of_replicas(cluster_);
    double sharing = 0, on_one_node = 0, in_one_zone = 0;
    for (const auto& [title, nodes] : replicas) {
      if (nodes.size() < 2) continue;
      const std::set<NodeId> distinct(nodes.begin(), nodes.end());
      const DomainId first_zone = zones.domain_of[nodes.front()];
      sharing += static_cast<double>(nodes.size() - distinct.size());
      on_one_node += distinct.size() == 1;
      in_one_zone += std::ranges::all_of(distinct, [&](NodeId node) { return zones.domain_of[node] == first_zone; });
    }
    if (replicas.empty()) return;
    add("replicasSharingNodes", "replicas beside another of theirs", sharing);
    add("workloadsOnOneNode", "workloads with all replicas on one node", on_one_node);
    if (zones.domains.size() > 1) add("workloadsInOneZone", "workloads with all replicas in one zone", in_one_zone);
  }

  /// In cards. Where Koordinator shares them out, parts of a card count.
  double idle_gpus_on(NodeId node, std::span<const ResourceId> whole_cards) const {
    double idle = 0;
    if (ledger_ != nullptr && !ledger_->free_on(node).empty()) {
      for (const GpuAmounts& card : ledger_->free_on(node)) idle += static_cast<double>(card[gpu_ratio]) / 100;
      return idle;
    }
    for (const ResourceId id : whole_cards) idle += std::max(0.0, static_cast<double>(cluster_.usage(id).free[node]));
    return idle;
  }

  /// An idle GPU is stranded if its node lacks the resources for every pod of the input that wants a GPU.
  void survey_gpus() {
    std::vector<ResourceId> whole_cards, any_part;
    for (ResourceId id = resource::first_scalar; id < catalog_.resource_count(); ++id) {
      const std::string& name = catalog_.allocatable(id).name;
      if (name.find("/gpu") != std::string::npos) any_part.push_back(id);
      if (name.ends_with("/gpu") && !name.starts_with("koordinator.sh/")) whole_cards.push_back(id);
    }
    if (any_part.empty()) return;
    std::vector<Amounts> shapes;
    for (const PodClass& pod_class : catalog_.classes()) {
      const auto is_wanted = [&](ResourceId id) { return amount_of(pod_class.wants, id) > 0; };
      if (std::ranges::any_of(any_part, is_wanted)) shapes.push_back(pod_class.wants);
    }
    double idle = 0, stranded = 0;
    cluster_.nodes().for_each([&](NodeId node) {
      const double free = idle_gpus_on(node, whole_cards);
      const auto is_there = [&](Amount amount) { return amount.value <= cluster_.usage(amount.resource).free[node]; };
      const auto fits = [&](Amounts shape) { return std::ranges::all_of(shape, is_there); };
      idle += free;
      if (free > 0 && !shapes.empty() && std::ranges::none_of(shapes, fits)) stranded += free;
    });
    add("idleGpus", "idle GPUs", idle);
    add("strandedGpus", "stranded GPUs", stranded);
  }

  const Cluster& cluster_;
  const Catalog& catalog_;
  const GpuLedger* ledger_;
};

}  // namespace

NodeSet nodes_with_pods(const Cluster& cluster) {
  const auto is_guest = [&](PodId pod) { return !kube::belongs_to_its_node(cluster.catalog().pod(pod).meta); };
  NodeSet used = cluster.catalog().no_nodes();
  cluster.nodes().for_each([&](NodeId node) {
    if (std::ranges::any_of(cluster.pods_on(node), is_guest)) used.set(node);
  });
  return used;
}

std::vector<Measure> measures_of(const Engine& before, const Engine& after) {
  std::vector<Measure> measures = Surveyor(before).measures;
  for (Measure& later : Surveyor(after).measures) {
    auto known = std::ranges::find(measures, later.key, &Measure::key);
    if (known == measures.end()) known = measures.insert(known, {later.key, later.title, later.is_percent});
    known->after = later.before;
  }
  return measures;
}

std::vector<Crowding> crowdings_of(const Engine& before, const Engine& after) {
  const auto &first = before.catalog().derived<NodeIndex>(), &second = after.catalog().derived<NodeIndex>();
  const std::map<std::string, std::vector<NodeId>> earlier_replicas = nodes_of_replicas(before.cluster());
  std::vector<Crowding> crowdings;
  for (const auto& [workload, nodes] : nodes_of_replicas(after.cluster())) {
    const auto earlier = earlier_replicas.find(workload);
    if (earlier == earlier_replicas.end()) continue;
    const Crowding by_node{workload, nodes.size(), "node", count_domains(earlier->second, first.single_nodes()),
                           count_domains(nodes, second.single_nodes())};
    const Crowding by_zone{workload, nodes.size(), "zone",
                           count_domains(earlier->second, first.topology(kube::zone_label)),
                           count_domains(nodes, second.topology(kube::zone_label))};
    for (const Crowding& crowding : {by_node, by_zone}) {
      // Fewer replicas need fewer places.
      if (crowding.after < std::min(crowding.before, crowding.replicas)) crowdings.push_back(crowding);
    }
  }
  return crowdings;
}

}  // namespace koord::sim
