// Follows Koordinator's pkg/scheduler/plugins/nodenumaresource/plugin.go and scoring.go.

#include "sim/cluster/per_class.hpp"
#include "sim/koordinator/cpu_ledger.hpp"

#include "koordinator/classes.hpp"
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/koordinator/strategy.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view not_whole_cpus = "the requested CPUs must be integer";
constexpr std::string_view not_enough_cpus = "not enough cpus available to satisfy request";

using koordinator::ResourceSpec;

ResourceSpec resource_spec_of(const kube::Meta& pod) {
  return koordinator::read_annotation<ResourceSpec>(pod, "Pod").value_or(ResourceSpec());
}

struct NumaArgs {
  CpuBindPolicy default_policy;
  ScoringStrategy strategy;
  bool packs;
};

std::int64_t millicores_of(const Attempt& attempt) { return amount_of(attempt.pod_class.wants, resource::cpu); }

/// Every pod's list has one entry for the resource `pods`.
bool requests_nothing(const Attempt& attempt) { return attempt.pod_class.wants.size() == 1; }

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
    const bool binds = own_request(attempt).policy != CpuBindPolicy::unset;
    return binds && millicores_of(attempt) % 1000 != 0 ? Status::unresolvable(std::string(not_whole_cpus)) : Status();
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    const bool binds = own_request(attempt).policy != CpuBindPolicy::unset;
    if (!binds && nodes_.demanding.none()) return;
    batch.for_each([&](NodeId node, auto reject) {
      if (!binds && !nodes_.demanding.test(node)) return;
      if (const auto [code, reason] = verdict(attempt, node); code != Code::success) reject(code, reason);
    });
  }

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    return requests_nothing(attempt) ? Status::skip() : Status();
  }

  /// As NodeResourcesFit scores, but by the requests as they are written: see AllocationScore.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    if (requests_nothing(attempt)) return {};
    double* values = scores.overwrite();
    sample.for_each([&](NodeId node) {
      AllocationScore score(args_.strategy);
      for (const auto& [id, weight] : scored_) {
        const std::int64_t request = amount_of(attempt.pod_class.wants, id);
        if (request == 0 && id >= resource::first_scalar) continue;
        score.add(handle_.cluster().usage(id).used[node] + request, catalog_.allocatable(id).amount[node], weight);
      }
      values[node] = static_cast<double>(score.value());
    });
    return {};
  }

  /// A policy that is only preferred is first held against the free CPUs here, so a node that passed may still fail.
  Status reserve(Attempt& attempt, NodeId node) override {
    const CpuRequest request = request_on(attempt, node);
    if (request.policy == CpuBindPolicy::unset) return {};
    std::optional<CpuSet> cpus = pick_cpus(nodes_.by_node[node], ledger_.taken_on(node, request.exclusive), request);
    if (!cpus) return Status::unschedulable(std::string(not_enough_cpus));
    ledger_.give(attempt.id, {std::move(*cpus), request.exclusive});
    return {};
  }

  Status pre_bind(Attempt& attempt, NodeId node) override {
    const CpuLedger::Holding* holding = ledger_.holding_of(attempt.id);
    if (holding == nullptr) return {};
    world_.annotate(attempt.id, koordinator::ResourceStatus::key, koordinator::ResourceStatus{holding->cpus}.json());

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
  /// Its policy is unset if the pod asks for no cpuset.
  const CpuRequest& own_request(const Attempt& attempt) {
    if (attempt.serial != request_serial_) {
      request_ = requests_.get(attempt.pod_class, [&] { return read_request(attempt); });
      request_serial_ = attempt.serial;
    }
    return request_;
  }

  CpuRequest read_request(const Attempt& attempt) const {
    const kube::Meta& meta = attempt.pod.meta;
    const auto numa = koordinator::read_annotation<koordinator::NumaTopologySpec>(meta, "Pod");
    if (numa && !numa->policy.empty()) {
      annotation_gap("koordinator-numa-policy", meta, koordinator::NumaTopologySpec::key, "a NUMA topology policy",
                     world_.notes());
    }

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
    CpuRequest request = own_request(attempt);
    if (node.policy != CpuBindPolicy::unset && !request.is_required) {
      request.policy = node.policy;
      request.is_required = true;
    }
    request.count = millicores_of(attempt) / 1000;
    request.packs = node.packs.value_or(args_.packs);
    return request;
  }

  std::pair<Code, std::string_view> verdict(const Attempt& attempt, NodeId id) {
    const NodeCpus& node = nodes_.by_node[id];
    if (node.numa_policy)
      world_.notes().gap("koordinator-numa-policy", *node.numa_policy, "a NUMA topology policy is not modelled");
    if (node.amplification && millicores_of(attempt) > 0) {
      world_.notes().gap("koordinator-cpu-amplification", *node.amplification, "CPU amplification is not modelled");
    }
    const CpuRequest request = request_on(attempt, id);
    if (request.policy == CpuBindPolicy::unset) return {};
    if (millicores_of(attempt) % 1000 != 0) return {Code::unresolvable, not_whole_cpus};
    if (node.cpus.empty()) return {Code::unresolvable, "node(s) invalid CPU Topology"};
    if (!request.is_required) return {};
    if (node.policy != CpuBindPolicy::unset && node.policy != request.policy) {
      return {Code::unresolvable, "node(s) cpu bind policy conflicts with pod's required cpu bind policy"};
    }
    if (request.policy == CpuBindPolicy::full_pcpus && request.count % node.per_core != 0) {
      return {Code::unresolvable, "node(s) requested cpus not multiple cpus per core"};
    }
    const CpuSet taken = ledger_.taken_on(id, request.exclusive).all;
    if (std::ssize(eligible_cpus(node, taken, request)) < request.count) return {Code::unschedulable, not_enough_cpus};
    return {};
  }

  NumaArgs args_;
  std::vector<std::pair<ResourceId, std::int64_t>> scored_;
  const CpuTable& nodes_;
  CpuLedger& ledger_;
  PerClass<CpuRequest> requests_;
  CpuRequest request_;
  std::uint64_t request_serial_ = 0;
};

PluginFactory configure_node_numa_resource(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"defaultCPUBindPolicy", "scoringStrategy", "numaScoringStrategy"});
  const doc::Field policy = args["defaultCPUBindPolicy"];
  return with_args<NodeNumaResource>(
      NumaArgs{policy ? koordinator::decode_cpu_bind_policy(policy) : CpuBindPolicy::full_pcpus,
               decode_strategy(args["scoringStrategy"], {{"cpu"}, {"memory"}}),
               decode_strategy(args["numaScoringStrategy"], {}).type == ScoringStrategy::Type::most_allocated});
}

}  // namespace

PluginKind node_numa_resource_plugin() {
  return {.name = "NodeNUMAResource",
          .points = {Point::pre_filter, Point::filter, Point::pre_score, Point::score, Point::reserve, Point::pre_bind},
          .configure = configure_node_numa_resource,
          .without_pre_filter = "not found"};
}

}  // namespace koord::sim
