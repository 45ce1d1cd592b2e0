#include <fmt/core.h>

#include "sim/cluster/per_class.hpp"
#include "sim/koordinator/cpu_ledger.hpp"
#include "sim/koordinator/objects.hpp"
#include "sim/koordinator/priority_band.hpp"
#include "sim/koordinator/strategy.hpp"
#include "sim/koordinator/unmodelled.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view not_whole_cpus = "the requested CPUs must be integer";
constexpr std::string_view not_enough_cpus = "not enough cpus available to satisfy request";

struct NumaArgs {
  BindPolicy default_policy;
  ScoringStrategy strategy;
  bool packs;
};

std::int64_t millicores_of(const Attempt& attempt) { return amount_of(attempt.pod_class.wants, resource::cpu); }

/// Every pod wants one of `pods`.
bool requests_nothing(const Attempt& attempt) { return attempt.pod_class.wants.size() == 1; }

class NodeNumaResource : public KoordinatorPlugin {
 public:
  NodeNumaResource(Handle& handle, const NumaArgs& args)
      : KoordinatorPlugin(handle),
        args_(args),
        scored_(scorable(args_.strategy.resources, catalog_)),
        nodes_(catalog_.derived<CpuTable>()),
        ledger_(world_.shared<CpuLedger>()),
        wishes_(catalog_) {}

  Status pre_filter(Attempt& attempt) override {
    if (requests_nothing(attempt)) return Status::skip();
    const bool binds = own_wish(attempt).policy != BindPolicy::unset;
    return binds && millicores_of(attempt) % 1000 != 0 ? Status::unresolvable(std::string(not_whole_cpus)) : Status();
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    const bool binds = own_wish(attempt).policy != BindPolicy::unset;
    if (!binds && nodes_.demanding.none()) return;
    batch.for_each([&](NodeId node, auto reject) {
      if (!binds && !nodes_.demanding.test(node)) return;
      if (const auto [code, reason] = verdict(attempt, node); code != Code::success) reject(code, reason);
    });
  }

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    return requests_nothing(attempt) ? Status::skip() : Status();
  }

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
    const CpuWish wish = wish_on(attempt, node);
    if (wish.policy == BindPolicy::unset) return {};
    std::optional<CpuSet> cpus = pick_cpus(nodes_.by_node[node], ledger_.taken_on(node, wish.exclusivity), wish);
    if (!cpus) return Status::unschedulable(std::string(not_enough_cpus));
    ledger_.give(attempt.id, {std::move(*cpus), wish.exclusivity});
    return {};
  }

  Status pre_bind(Attempt& attempt, NodeId node) override {
    const CpuLedger::Holding* holding = ledger_.holding_of(attempt.id);
    if (holding == nullptr) return {};
    world_.annotate(attempt.id, resource_status_key, fmt::format(R"({{"cpuset":"{}"}})", holding->cpus.text()));

    const CpuWish wish = wish_on(attempt, node);
    const ResourceSpec written = ResourceSpec::of(attempt.pod.meta);
    ResourceSpec spec = written;
    if (wish.is_required) spec.required = wish.policy;
    const bool says_nothing = spec.required == BindPolicy::unset && spec.preferred == BindPolicy::unset;
    if (says_nothing || spec.preferred == BindPolicy::by_default) spec.preferred = wish.policy;
    if (spec != written) world_.annotate(attempt.id, resource_spec_key, spec.json());
    return {};
  }

 private:
  /// Its policy is unset if the pod asks for no cpuset.
  const CpuWish& own_wish(const Attempt& attempt) {
    if (attempt.serial != wish_serial_) {
      wish_ = wishes_.get(attempt.pod_class, [&] { return read_wish(attempt); });
      wish_serial_ = attempt.serial;
    }
    return wish_;
  }

  CpuWish read_wish(const Attempt& attempt) const {
    const kube::Meta& meta = attempt.pod.meta;
    constexpr std::string_view numa_key = "scheduling.koordinator.sh/numa-topology-spec";
    bool has_numa_policy = false;
    read_annotation(meta, "Pod", numa_key,
                    [&](const doc::Field& spec) { has_numa_policy = !spec["numaTopologyPolicy"].string("").empty(); });
    if (has_numa_policy) refuse("a NUMA topology policy", annotation_place(meta, "Pod", numa_key));

    const std::string_view qos = meta.labels[qos_label];
    if ((qos != "LSE" && qos != "LSR") || band_of(attempt.pod_class) != Band::prod || millicores_of(attempt) == 0)
      return {};
    const ResourceSpec spec = ResourceSpec::of(meta);
    const bool is_required = spec.required != BindPolicy::unset;
    BindPolicy policy = is_required ? spec.required : spec.preferred;
    if (policy == BindPolicy::unset || policy == BindPolicy::by_default) policy = args_.default_policy;
    if (policy != BindPolicy::full_cores && policy != BindPolicy::spread) return {};
    return {.policy = policy, .is_required = is_required, .exclusivity = spec.exclusivity};
  }

  CpuWish wish_on(const Attempt& attempt, NodeId id) {
    if (millicores_of(attempt) == 0) return {};
    const NodeCpus& node = nodes_.by_node[id];
    CpuWish wish = own_wish(attempt);
    if (node.policy != BindPolicy::unset && !wish.is_required) wish.policy = node.policy, wish.is_required = true;
    wish.count = millicores_of(attempt) / 1000;
    wish.packs = node.packs.value_or(args_.packs);
    return wish;
  }

  std::pair<Code, std::string_view> verdict(const Attempt& attempt, NodeId id) {
    const NodeCpus& node = nodes_.by_node[id];
    if (node.numa_policy) refuse("a NUMA topology policy", *node.numa_policy);
    if (node.amplification && millicores_of(attempt) > 0) refuse("CPU amplification", *node.amplification);
    const CpuWish wish = wish_on(attempt, id);
    if (wish.policy == BindPolicy::unset) return {};
    if (millicores_of(attempt) % 1000 != 0) return {Code::unresolvable, not_whole_cpus};
    if (node.cpus.empty()) return {Code::unresolvable, "node(s) invalid CPU Topology"};
    if (!wish.is_required) return {};
    if (node.policy != BindPolicy::unset && node.policy != wish.policy) {
      return {Code::unresolvable, "node(s) cpu bind policy conflicts with pod's required cpu bind policy"};
    }
    if (wish.policy == BindPolicy::full_cores && wish.count % node.per_core != 0) {
      return {Code::unresolvable, "node(s) requested cpus not multiple cpus per core"};
    }
    const CpuSet taken = ledger_.taken_on(id, wish.exclusivity).all;
    if (std::ssize(eligible_cpus(node, taken, wish)) < wish.count) return {Code::unschedulable, not_enough_cpus};
    return {};
  }

  NumaArgs args_;
  std::vector<std::pair<ResourceId, std::int64_t>> scored_;
  const CpuTable& nodes_;
  CpuLedger& ledger_;
  PerClass<CpuWish> wishes_;
  CpuWish wish_;
  std::uint64_t wish_serial_ = 0;
};

PluginFactory configure_node_numa_resource(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"defaultCPUBindPolicy", "scoringStrategy", "numaScoringStrategy"});
  const doc::Field policy = args["defaultCPUBindPolicy"];
  return with_args<NodeNumaResource>(
      NumaArgs{policy ? decode_bind_policy(policy) : BindPolicy::full_cores,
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
