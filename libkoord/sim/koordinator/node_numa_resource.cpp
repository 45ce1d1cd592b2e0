// Follows Koordinator's pkg/scheduler/plugins/nodenumaresource/plugin.go and scoring.go.

#include "base/text.hpp"
#include "sim/cluster/per_class.hpp"
#include "sim/framework/kernels.hpp"
#include "sim/koordinator/cpu_ledger.hpp"

#include "koordinator/classes.hpp"
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/koordinator/node_gpus.hpp"
#include "sim/koordinator/numa_picker.hpp"
#include "sim/koordinator/strategy.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view not_whole_cpus = "the requested CPUs must be integer";
constexpr std::string_view no_numa_resources = "node(s) missing NUMA resources";

/// Every set of a node's NUMA nodes is tried.
constexpr std::size_t most_numa_nodes = 8;

using koordinator::NumaPolicy;
using koordinator::NumaTopologySpec;
using koordinator::ResourceSpec;

ResourceSpec resource_spec_of(const kube::Meta& pod) {
  return koordinator::read_annotation<ResourceSpec>(pod, "Pod").value_or(ResourceSpec());
}

struct NumaArgs {
  CpuBindPolicy default_policy;
  /// Among nodes, and among a node's NUMA nodes.
  ScoringStrategy strategy, numa_strategy;
};

/// What a pod asks of this plugin, whatever the node.
struct NumaRequest {
  /// Its policy is unset if the pod asks for no cpuset.
  CpuRequest cpus;
  NumaTopologySpec numa;
};

std::int64_t millicores_of(const Attempt& attempt) { return amount_of(attempt.pod_class.wants, resource::cpu); }

/// Every pod's list has one entry for the resource `pods`.
bool requests_nothing(const Attempt& attempt) { return attempt.pod_class.wants.size() == 1; }

/// BestEffort refuses no node, so it chooses NUMA nodes only at Reserve.
bool is_aligned_at_filter(NumaPolicy policy) {
  return policy == NumaPolicy::restricted || policy == NumaPolicy::single_numa_node;
}

NumaAmounts amounts_by_name(const PodClass& pod_class, const Catalog& catalog) {
  NumaAmounts amounts;
  for (const auto [id, value] : pod_class.wants) {
    if (id != resource::pods) amounts[catalog.allocatable(id).name] = value;
  }
  return amounts;
}

class NodeNumaResource : public KoordinatorPlugin {
 public:
  NodeNumaResource(Handle& handle, const NumaArgs& args)
      : KoordinatorPlugin(handle),
        args_(args),
        scored_(scorable(args_.strategy.resources, catalog_)),
        nodes_(catalog_.derived<CpuTable>()),
        ledger_(world_.shared<CpuLedger>()),
        requests_(catalog_) {}

  Status pre_filter(Attempt& attempt) override {
    if (requests_nothing(attempt)) return Status::skip();
    const bool binds = own_request(attempt).cpus.policy != CpuBindPolicy::unset;
    return binds && millicores_of(attempt) % 1000 != 0 ? Status::unresolvable(std::string(not_whole_cpus)) : Status();
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    const NumaRequest& own = own_request(attempt);
    const bool asks_anywhere = own.cpus.policy != CpuBindPolicy::unset || own.numa.policy != NumaPolicy::none;
    if (!asks_anywhere && nodes_.demanding.none()) return;
    batch.for_each([&](NodeId node, auto reject) {
      if (!asks_anywhere && !nodes_.demanding.test(node)) return;
      if (const auto [code, reason] = verdict(attempt, node); code != Code::success) {
        reject(code, reason);
      } else if (is_aligned_at_filter(spec_on(attempt, node).policy)) {
        const auto allocation = allocate(attempt, node, true);
        for (const std::string& lack : allocation ? NumaPicker::Reasons() : allocation.error())
          reject(Code::unschedulable, world_.keep(lack));
      }
    });
  }

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    return requests_nothing(attempt) ? Status::skip() : Status();
  }

  /// As NodeResourcesFit scores, but by the requests as they are written: see AllocationScore.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    if (requests_nothing(attempt)) return {};
    double* values = scores.overwrite();
    const bool names_a_policy = own_request(attempt).numa.policy != NumaPolicy::none;
    if (!names_a_policy && nodes_.demanding.none() && score_by_kernel(attempt, sample, values)) return {};
    sample.for_each([&](NodeId node) {
      const bool is_usual = !names_a_policy && !nodes_.demanding.test(node);
      values[node] = static_cast<double>(is_usual ? whole_node_score(attempt, node, 0) : unusual_score(attempt, node));
    });
    return {};
  }

  /// A policy that is only preferred is first held against the free CPUs here, so a node that passed may still fail.
  Status reserve(Attempt& attempt, NodeId node) override {
    if (requests_nothing(attempt)) return {};
    const CpuRequest request = request_on(attempt, node);
    const NumaPolicy policy = spec_on(attempt, node).policy;
    if (request.policy == CpuBindPolicy::unset && policy == NumaPolicy::none) return {};
    if (policy != NumaPolicy::none && nodes_.by_node[node].zones.empty())
      return Status::unresolvable(std::string(no_numa_resources));
    auto allocation = allocate(attempt, node, policy != NumaPolicy::none);
    if (!allocation) return Status::unschedulable(join(allocation.error(), ", "));
    ledger_.give(attempt.id, {std::move(*allocation), request.exclusive});
    return {};
  }

  Status pre_bind(Attempt& attempt, NodeId node) override {
    const CpuLedger::Holding* holding = ledger_.holding_of(attempt.id);
    if (holding == nullptr) return {};
    world_.annotate(attempt.id, NumaAllocation::key, holding->json());
    if (holding->cpus.empty()) return {};

    const CpuRequest request = request_on(attempt, node);
    const ResourceSpec written = resource_spec_of(attempt.pod.meta);
    ResourceSpec spec = written;
    if (request.is_required) spec.required = request.policy;
    const bool says_nothing = spec.required == CpuBindPolicy::unset && spec.preferred == CpuBindPolicy::unset;
    if (says_nothing || spec.preferred == CpuBindPolicy::by_default) spec.preferred = request.policy;
    if (spec != written) world_.annotate(attempt.id, ResourceSpec::key, spec.json());
    return {};
  }

 private:
  const NumaRequest& own_request(const Attempt& attempt) {
    if (attempt.serial != request_serial_) {
      request_ = requests_.get(attempt.pod_class, [&] {
        const auto numa = koordinator::read_annotation<NumaTopologySpec>(attempt.pod.meta, "Pod");
        return NumaRequest{read_request(attempt), numa.value_or(NumaTopologySpec())};
      });
      request_serial_ = attempt.serial;
    }
    return request_;
  }

  CpuRequest read_request(const Attempt& attempt) const {
    const kube::Meta& meta = attempt.pod.meta;
    const koordinator::QosClass qos = koordinator::qos_class_of(meta.labels);
    if (qos != koordinator::QosClass::lse && qos != koordinator::QosClass::lsr) return {};
    if (koordinator::priority_class_of(meta.labels, attempt.spec()) != koordinator::PriorityClass::prod) return {};
    if (millicores_of(attempt) == 0) return {};
    const ResourceSpec spec = resource_spec_of(meta);
    const bool is_required = spec.required != CpuBindPolicy::unset;
    CpuBindPolicy policy = is_required ? spec.required : spec.preferred;
    if (policy == CpuBindPolicy::unset || policy == CpuBindPolicy::by_default) policy = args_.default_policy;
    if (policy != CpuBindPolicy::full_pcpus && policy != CpuBindPolicy::spread_by_pcpus) return {};
    return {.policy = policy, .is_required = is_required, .exclusive = spec.exclusive};
  }

  CpuRequest request_on(const Attempt& attempt, NodeId id) {
    if (millicores_of(attempt) == 0) return {};
    const NodeCpus& node = nodes_.by_node[id];
    CpuRequest request = own_request(attempt).cpus;
    if (node.policy != CpuBindPolicy::unset && !request.is_required) {
      request.policy = node.policy;
      request.is_required = true;
    }
    request.count = millicores_of(attempt) / 1000;
    request.packs = node.packs.value_or(args_.numa_strategy.type == ScoringStrategy::Type::most_allocated);
    return request;
  }

  /// The pod's policy, or else the node's.
  NumaTopologySpec spec_on(const Attempt& attempt, NodeId id) {
    NumaTopologySpec spec = own_request(attempt).numa;
    if (spec.policy == NumaPolicy::none) spec.policy = nodes_.by_node[id].numa_policy;
    return spec;
  }

  void report_numa_gaps(const NumaAmounts& request, NodeId id) {
    const auto is_of_a_gpu = [](const NumaAmounts::value_type& amount) {
      return amount.first.starts_with(koordinator::resource::gpu) ||
             std::ranges::count(koordinator::resource::whole_gpus, amount.first) > 0;
    };
    if (std::ranges::any_of(request, is_of_a_gpu) && !catalog_.derived<GpuTable>().by_node[id].scopes.empty()) {
      world_.notes().gap("koordinator-numa-policy", catalog_.node(id).meta.place("Node"),
                         "aligning GPUs under a NUMA topology policy is not modelled");
    }
    if (nodes_.by_node[id].zones.size() > most_numa_nodes) {
      world_.notes().gap("koordinator-numa-policy", catalog_.node(id).meta.place("Node"),
                         "a NUMA topology policy over more than 8 NUMA nodes is not modelled");
    }
  }

  /// Returns what `ask` makes of the pod's NumaPicker for the node.
  template <typename Ask>
  auto inspect(const Attempt& attempt, NodeId id, Ask ask) {
    const CpuRequest cpus = request_on(attempt, id);
    const TakenCpus taken = ledger_.taken_on(id, cpus.exclusive);
    const NumaAmounts amounts = amounts_by_name(attempt.pod_class, catalog_);
    return ask(NumaPicker(nodes_.by_node[id], taken, cpus, amounts));
  }

  /// Unless it `aligns`, the pod has the whole node to choose its CPUs from.
  tl::expected<NumaAllocation, NumaPicker::Reasons> allocate(const Attempt& attempt, NodeId id, bool aligns) {
    if (aligns) report_numa_gaps(amounts_by_name(attempt.pod_class, catalog_), id);
    return inspect(attempt, id, [&](const NumaPicker& picker) {
      if (!aligns || nodes_.by_node[id].zones.size() > most_numa_nodes) return picker.allocate(0);
      return picker.choose(spec_on(attempt, id), args_.numa_strategy).and_then([&](NumaSet among) {
        return picker.allocate(among);
      });
    });
  }

  /// The millicores of the node's cpusets.
  std::int64_t in_cpusets(NodeId id) const {
    return std::int64_t{ledger_.taken_on(id, CpuExclusivePolicy::none).all.size()} * 1000;
  }

  /// What the pod's cpu counts for on the node.
  std::int64_t amplified_request(const Attempt& attempt, NodeId id) {
    const bool binds = request_on(attempt, id).policy != CpuBindPolicy::unset;
    return binds ? nodes_.by_node[id].amplified(millicores_of(attempt)) : millicores_of(attempt);
  }

  /// With so many millicores more than the node's pods and this one request.
  std::int64_t whole_node_score(const Attempt& attempt, NodeId node, __int128 more_cpu) const {
    AllocationScore score(args_.strategy);
    for (const auto& [id, weight] : scored_) {
      const std::int64_t request = amount_of(attempt.pod_class.wants, id);
      if (request == 0 && id >= resource::first_scalar) continue;
      const __int128 used = handle_.cluster().usage(id).used[node] + request + (id == resource::cpu ? more_cpu : 0);
      score.add(used, catalog_.allocatable(id).amount[node], weight);
    }
    return score.value();
  }

  /// Gives each node its whole_node_score(), or returns false if doubles would not be exact.
  bool score_by_kernel(const Attempt& attempt, const NodeSample& sample, double* values) {
    if (catalog_.is_plain()) return false;
    loads_.clear();
    for (const auto& [id, weight] : scored_) {
      const std::int64_t request = amount_of(attempt.pod_class.wants, id);
      if (request == 0 && id >= resource::first_scalar) continue;
      if (!catalog_.allocatable(id).fits_double) return false;
      loads_.push_back({catalog_.allocatable(id).real.data(), handle_.cluster().usage(id).real_used.data(),
                        static_cast<double>(request), static_cast<double>(weight)});
    }
    const bool packs = args_.strategy.type == ScoringStrategy::Type::most_allocated;
    kernels::table_for(catalog_).allocation(sample, loads_, packs, values);
    return true;
  }

  /// Under a policy, only the NUMA nodes that the pod would use count. Cpusets count amplified.
  std::int64_t unusual_score(const Attempt& attempt, NodeId id) {
    const NodeCpus& node = nodes_.by_node[id];
    const NumaPolicy policy = spec_on(attempt, id).policy;
    const std::int64_t own_more = amplified_request(attempt, id) - millicores_of(attempt);
    if (policy == NumaPolicy::none) {
      const std::int64_t held = millicores_of(attempt) > 0 && node.amplification > 1 ? in_cpusets(id) : 0;
      return whole_node_score(attempt, id, own_more + node.amplified(held) - held);
    }
    const auto allocation = allocate(attempt, id, is_aligned_at_filter(policy));
    if (!allocation) return 0;
    if (!allocation->by_numa_node.empty())
      return inspect(attempt, id, [&](const NumaPicker& picker) { return picker.score(*allocation, args_.strategy); });
    if (allocation->cpus.empty()) return whole_node_score(attempt, id, 0);
    // For a pod that gets a cpuset, Koordinator takes only the cpusets as in use.
    return whole_node_score(
        attempt, id, own_more + node.amplified(in_cpusets(id)) - handle_.cluster().usage(resource::cpu).used[id]);
  }

  bool lacks_amplified_cpu(const Attempt& attempt, NodeId id) {
    const NodeCpus& node = nodes_.by_node[id];
    if (node.amplification <= 1 || millicores_of(attempt) == 0) return false;
    const Usage& usage = handle_.cluster().usage(resource::cpu);
    const std::int64_t held = in_cpusets(id);
    const std::int64_t more = usage.used[id] >= held ? node.amplified(held) - held : 0;
    return __int128{amplified_request(attempt, id)} + more > usage.free[id];
  }

  /// All but the choice of NUMA nodes.
  std::pair<Code, std::string_view> verdict(const Attempt& attempt, NodeId id) {
    const NodeCpus& node = nodes_.by_node[id];
    const NumaPolicy policy = spec_on(attempt, id).policy;
    if (node.numa_policy != NumaPolicy::none && node.numa_policy != policy)
      return {Code::unresolvable, "node(s) NUMA Topology policy not match"};
    const CpuRequest request = request_on(attempt, id);
    const bool binds = request.policy != CpuBindPolicy::unset;
    if (binds && millicores_of(attempt) % 1000 != 0) return {Code::unresolvable, not_whole_cpus};
    if (lacks_amplified_cpu(attempt, id)) return {Code::unschedulable, "Insufficient amplified cpu"};
    if (const auto refusal = cpuset_verdict(request, id, policy); refusal.first != Code::success) return refusal;
    if (is_aligned_at_filter(policy) && node.zones.empty()) return {Code::unresolvable, no_numa_resources};
    return {};
  }

  std::pair<Code, std::string_view> cpuset_verdict(const CpuRequest& request, NodeId id, NumaPolicy policy) const {
    const NodeCpus& node = nodes_.by_node[id];
    if (request.policy == CpuBindPolicy::unset) return {};
    if (node.cpus.empty()) return {Code::unresolvable, "node(s) invalid CPU Topology"};
    if (!request.is_required) return {};
    if (node.policy != CpuBindPolicy::unset && node.policy != request.policy) {
      return {Code::unresolvable, "node(s) cpu bind policy conflicts with pod's required cpu bind policy"};
    }
    if (request.policy == CpuBindPolicy::full_pcpus && request.count % node.per_core != 0) {
      return {Code::unresolvable, "node(s) requested cpus not multiple cpus per core"};
    }
    if (policy != NumaPolicy::none) return {};
    const CpuSet taken = ledger_.taken_on(id, request.exclusive).all;
    if (std::ssize(eligible_cpus(node, taken, request)) < request.count) return {Code::unschedulable, not_enough_cpus};
    return {};
  }

  NumaArgs args_;
  std::vector<std::pair<ResourceId, std::int64_t>> scored_;
  std::vector<kernels::Load> loads_;
  const CpuTable& nodes_;
  CpuLedger& ledger_;
  PerClass<NumaRequest> requests_;
  NumaRequest request_;
  std::uint64_t request_serial_ = 0;
};

PluginFactory configure_node_numa_resource(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"defaultCPUBindPolicy", "scoringStrategy", "numaScoringStrategy"});
  const doc::Field policy = args["defaultCPUBindPolicy"];
  return with_args<NodeNumaResource>(
      NumaArgs{policy ? koordinator::decode_cpu_bind_policy(policy) : CpuBindPolicy::full_pcpus,
               decode_strategy(args["scoringStrategy"], {{"cpu"}, {"memory"}}),
               decode_strategy(args["numaScoringStrategy"], {{"cpu"}, {"memory"}})});
}

}  // namespace

PluginKind node_numa_resource_plugin() {
  return {.name = "NodeNUMAResource",
          .points = {Point::pre_filter, Point::filter, Point::pre_score, Point::score, Point::reserve, Point::pre_bind},
          .configure = configure_node_numa_resource,
          .without_pre_filter = "not found"};
}

}  // namespace koord::sim
