// Follows pkg/scheduler/framework/plugins/noderesources/fit.go and resource_allocation.go.
#include "kube/release/behaviour.hpp"
#include "sim/framework/handle.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/framework/kernels.hpp"
#include "sim/plugins/column_bounds.hpp"
#include "sim/plugins/devices/served_resources.hpp"
#include "sim/plugins/resource_scoring.hpp"
#include "sim/plugins/scored_usage.hpp"

namespace koord::sim {
namespace {

struct FitArgs {
  ScoringStrategy strategy;
  std::vector<std::string> ignored, ignored_groups;
};

class NodeResourcesFit : public Plugin {
 public:
  NodeResourcesFit(Handle& handle, const FitArgs& args)
      : world_(handle.world()),
        cluster_(handle.cluster()),
        catalog_(handle.catalog()),
        kernels_(kernels::table_for(catalog_)),
        strategy_(args.strategy),
        scored_(scorable(strategy_.resources, catalog_)),
        served_(catalog_.derived<ServedResources>()),
        devices_(handle.world()),
        answers_(handle, cluster_.changed_nodes()),
        tells_too_small_(catalog_.release().has(kube::Behaviour::oversized_request_unresolvable)) {
    std::vector<std::string> ignored;
    for (const ExtenderConfig& extender : handle.config().extenders) {
      ignored.insert(ignored.end(), extender.ignored_by_scheduler.begin(), extender.ignored_by_scheduler.end());
    }
    if (ignored.empty()) ignored = args.ignored;
    for (ResourceId id = 0; id < catalog_.resource_count(); ++id) {
      const std::string& name = catalog_.allocatable(id).name;
      const bool is_ignored = kube::is_extended_resource(name) &&
                              (std::ranges::count(ignored, name) > 0 ||
                               std::ranges::count(args.ignored_groups, name.substr(0, name.find('/'))) > 0);
      reasons_.push_back(is_ignored ? "" : handle.world().keep("Insufficient " + name));
      free_.emplace_back(cluster_.usage(id).free, kernels_);
      allocatable_.emplace_back(catalog_.allocatable(id).amount, kernels_);
    }
    reasons_[resource::pods] = "Too many pods";
  }

  bool describe_filter(Attempt& attempt, FilterBasis& basis) override {
    for (const Amount amount : attempt.pod_class.wants) {
      if (served_.class_of(amount.resource) != nullptr) return false;
      if (!reasons_[amount.resource].empty()) basis.free_amounts.push_back(amount);
    }
    return true;
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    const bool has_bounds = attempt.free_columns == nullptr && !world_.is_in_trial() && !catalog_.is_plain();
    if (has_bounds) widen_bounds(batch);
    for (const auto [id, request] : attempt.pod_class.wants) {
      if (reasons_[id].empty()) continue;
      const std::vector<std::int64_t>& free =
          attempt.free_columns != nullptr ? (*attempt.free_columns)[id] : cluster_.usage(id).free;
      const std::vector<std::int64_t>& allocatable = catalog_.allocatable(id).amount;
      for (NodeBatch::Lane& lane : batch.lanes()) {
        if (lane.entered == 0) continue;
        std::uint64_t short_of = has_bounds ? lane.entered & free_[id].below(lane.word, request)
                                            : below(free, lane.word, lane.entered, request);
        if (short_of == 0) continue;
        // Where a node has none of it, DynamicResources decides.
        if (served_.class_of(id) != nullptr) short_of &= ~below(allocatable, lane.word, short_of, 1);
        std::uint64_t too_small = 0;
        if (id != resource::pods && tells_too_small_) {
          too_small = has_bounds ? short_of & allocatable_[id].below(lane.word, request)
                                 : below(allocatable, lane.word, short_of, request);
        }
        batch.add_reason(lane, short_of & ~too_small, Code::unschedulable, reasons_[id]);
        batch.add_reason(lane, too_small, Code::unresolvable, reasons_[id]);
      }
    }
  }

  /// The formulas are at AllocationScore. The kernel gives the same, where doubles are exact.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    bool in_doubles = strategy_.type != ScoringStrategy::Type::ratio && !catalog_.is_plain();
    parts_.clear();
    loads_.clear();
    for (const auto& [id, weight] : scored_) {
      const std::int64_t request = amount_of(attempt.pod_class.scored, id);
      if (request == 0 && id >= resource::first_scalar) continue;
      const auto [allocatable, usage] =
          devices_.columns(id, scored_usage(cluster_, attempt, non_zero_column(id)), sample);
      in_doubles = in_doubles && allocatable.fits_double;
      parts_.push_back({allocatable, usage, request, weight});
      loads_.push_back(
          {allocatable.real.data(), usage.real_used.data(), static_cast<double>(request), static_cast<double>(weight)});
    }
    if (in_doubles) {
      kernels_.allocation(sample, loads_, strategy_.type == ScoringStrategy::Type::most_allocated, scores.overwrite());
      return {};
    }
    ask_by_amounts(answers_, attempt, attempt.pod_class.scored, devices_);
    answers_.score(sample, scores, [&](NodeId node) {
      AllocationScore score(strategy_);
      for (const Part& part : parts_) {
        score.add(part.usage.used[node] + part.request, part.allocatable.amount[node], part.weight);
      }
      return static_cast<double>(score.value());
    });
    return {};
  }

 private:
  struct Part {
    const Allocatable& allocatable;
    const Usage& usage;
    std::int64_t request, weight;
  };

  /// Brings `free_` up to date for the words of the batch.
  void widen_bounds(const NodeBatch& batch) {
    cluster_.changed_nodes().catch_up(within_bounds_, changes_seen_);
    for (const NodeBatch::Lane& lane : batch.lanes()) {
      const std::uint64_t changed = ~std::exchange(within_bounds_.word(lane.word), UINT64_MAX);
      for_each_bit(lane.word, changed, [&](NodeId node) {
        for (ColumnBounds& bounds : free_) bounds.widen(node);
      });
    }
  }

  /// Those of a word's `nodes` whose amount is less than `request`.
  std::uint64_t below(const std::vector<std::int64_t>& column, std::uint32_t word, std::uint64_t nodes,
                      std::int64_t request) const {
    const std::int64_t* amounts = &column[std::size_t{word} * word_bits];
    const bool is_one_at_most = (nodes & (nodes - 1)) == 0;
    if (is_one_at_most) return nodes != 0 && amounts[std::countr_zero(nodes)] < request ? nodes : 0;
    return nodes & kernels_.below(amounts, request);
  }

  const World& world_;
  const Cluster& cluster_;
  const Catalog& catalog_;
  const kernels::Table& kernels_;
  ScoringStrategy strategy_;
  std::vector<std::pair<ResourceId, std::int64_t>> scored_;
  const ServedResources& served_;
  ScoredDevices devices_;
  KeptAnswers answers_;
  bool tells_too_small_;
  std::vector<std::string_view> reasons_;  // by resource; empty if it is ignored
  /// Both are by resource.
  std::vector<ColumnBounds> free_, allocatable_;
  /// The nodes that have not changed since `free_` took them in.
  NodeSet within_bounds_ = catalog_.no_nodes();
  ChangeLog::Position changes_seen_ = 0;
  std::vector<Part> parts_;
  std::vector<kernels::Load> loads_;
};

PluginFactory configure_node_resources_fit(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"scoringStrategy", "ignoredResources", "ignoredResourceGroups"});
  for (const doc::Field name : args["ignoredResources"].items()) {
    if (!kube::is_label_key(name.string())) name.fail("is not a resource's name");
  }
  for (const doc::Field group : args["ignoredResourceGroups"].items()) {
    if (group.string().find('/') != std::string_view::npos) group.fail("a resource group name may not contain '/'");
    if (!kube::is_label_key(group.string())) group.fail("is not a resource group's name");
  }
  return with_args<NodeResourcesFit>(FitArgs{ScoringStrategy::decode(args["scoringStrategy"]),
                                             args["ignoredResources"].strings(),
                                             args["ignoredResourceGroups"].strings()});
}

}  // namespace

PluginKind node_resources_fit_plugin() {
  return {.name = "NodeResourcesFit",
          .points = {Point::pre_filter, Point::filter, Point::pre_score, Point::score},
          .configure = configure_node_resources_fit,
          .without_pre_filter = "error reading \"PreFilterNodeResourcesFit\" from cycleState: not found"};
}

}  // namespace koord::sim
