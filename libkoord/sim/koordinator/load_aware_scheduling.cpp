// Follows Koordinator's pkg/scheduler/plugins/loadaware/load_aware.go and pod_assign_cache.go.
#include <fmt/core.h>

#include <cmath>

#include "base/timestamp.hpp"
#include "sim/framework/kept_answers.hpp"
#include "sim/koordinator/node_metrics.hpp"

#include "koordinator/classes.hpp"
#include "sim/koordinator/koordinator_plugin.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view over_threshold[2][2] = {
    {"node(s) cpu usage exceed threshold", "node(s) memory usage exceed threshold"},
    {"node(s) cpu aggregated usage exceed threshold", "node(s) memory aggregated usage exceed threshold"}};

/// Adds what `load` has above `counted`.
void add_load(Load& sum, const Load& load, const Load& counted = {}) {
  for (std::size_t at = 0; at < sum.size(); ++at) sum[at] += std::max<__int128>(0, load[at] - counted[at]);
}

class LoadAwareScheduling : public KoordinatorPlugin {
 public:
  LoadAwareScheduling(Handle& handle, const LoadRules& rules)
      : KoordinatorPlugin(handle), rules_(rules), table_(catalog_.derived<MetricTable>()) {
    if (table_.metrics.empty()) return;

    world_.notes().assume(
        "time-of-newest-metric",
        fmt::format("it is {}, the time of the newest NodeMetric, and no newer one comes", timestamp_text(table_.now)));
    nodes_.resize(catalog_.node_count());
    classes_.resize(catalog_.classes().size());
    for (const NodeMetric& metric : table_.metrics) {
      NodeLoad& node = nodes_[metric.node];
      node = {&metric, rules_.thresholds, !metric.updated || table_.now - *metric.updated >= rules_.expiry};
      node.thresholds.override_with_annotation(catalog_.node(metric.node).meta);
    }
  }

  /// Sums are made here, outside any trial: koord-scheduler does not expect an eviction to lower a node's load.
  Status pre_filter(Attempt& attempt) override {
    if (nodes_.empty() || attempt.pod.meta.controller.kind == "DaemonSet") return Status::skip();
    handle_.cluster().changed_nodes().catch_up(summed_, changes_seen_);
    if (catalog_.is_plain()) summed_.clear();
    NodeSet changed = catalog_.all_nodes();
    changed -= summed_;
    changed.for_each([&](NodeId node) {
      if (nodes_[node].metric != nullptr) bring_up_to_date(node);
    });
    summed_ |= changed;
    return {};
  }

  void filter(Attempt& attempt, NodeBatch& batch) override {
    const PodLoad& pod = ask_about(attempt.pod_class);
    answers_.filter(batch, [&](NodeId node, auto reject) {
      if (const std::string_view reason = objection(nodes_[node], pod); !reason.empty())
        reject(Code::unschedulable, reason);
    });
  }

  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    if (nodes_.empty()) return {};
    const PodLoad& pod = ask_about(attempt.pod_class);
    answers_.score(sample, scores, [&](NodeId id) {
      const NodeLoad& node = nodes_[id];
      if (node.metric == nullptr || node.is_expired || !node.metric->usage) return 0.0;
      bring_up_to_date(id);
      Load used = rules_.scores_prod_usage && pod.is_prod ? node.prod : usage_of(node, rules_.scored_aggregation);
      add_load(used, pod.estimate);
      return static_cast<double>(room_score(used, node.metric->allocatable));
    });
    return {};
  }

 private:
  struct PodLoad {
    Load estimate;
    bool is_prod;
  };

  struct NodeLoad {
    const NodeMetric* metric = nullptr;
    UsageThresholds thresholds;
    bool is_expired = false;
    std::optional<std::uint32_t> revision;
    /// What its pods are expected to use: beyond what was measured, and in all.
    Load unmeasured, estimated;
    /// Measured and expected.
    Load prod;
  };

  const PodLoad& ask_about(const PodClass& pod_class) {
    const PodLoad& load = load_of(pod_class);
    Request request;
    request.add(load.is_prod);
    for (const __int128 amount : load.estimate)
      request.add(static_cast<std::int64_t>(amount >> 64)).add(static_cast<std::int64_t>(amount));
    answers_.ask(request);
    return load;
  }

  const PodLoad& load_of(const PodClass& pod_class) {
    std::optional<PodLoad>& load = classes_[pod_class.id];
    if (load) return *load;
    report_gaps_of(*pod_class.meta);
    const auto priority_class = koordinator::priority_class_of(pod_class.meta->labels, *pod_class.spec);
    load = {rules_.estimate(pod_class), priority_class == koordinator::PriorityClass::prod};
    return *load;
  }

  /// For a pod whose load is about to be estimated.
  void report_gaps_of(const kube::Meta& pod) {
    if (rules_.unmodelled) {
      world_.notes().gap("koordinator-load-setting", *rules_.unmodelled,
                         "this setting of LoadAwareScheduling is not modelled");
    }
    if (!rules_.pods_may_customise) return;
    namespace keys = koordinator::annotation;
    for (const std::string_view key :
         {keys::load_scaling_factors, keys::load_seconds_after_scheduled, keys::load_seconds_after_initialized}) {
      annotation_gap("koordinator-load-estimate", pod, key, "a pod's own estimate of its load", world_.notes());
    }
  }

  /// Whether the pod came too late for the metric to show all of its load. Its start stands for its scheduling.
  bool is_recent(PodId id, const NodeMetric& metric) const {
    const kube::Pod& pod = catalog_.pod(id);
    const std::int64_t settling = std::max(metric.report_interval, rules_.estimated_after_scheduling);
    return pod.node_name.empty() || pod.start_time > metric.updated.value_or(0) - settling;
  }

  void bring_up_to_date(NodeId id) {
    NodeLoad& node = nodes_[id];
    if (node.revision == handle_.cluster().revision(id)) return;
    node.revision = handle_.cluster().revision(id);
    const NodeMetric& metric = *node.metric;
    node.unmeasured = {};
    node.estimated = {};
    node.prod = rules_.prod_includes_system ? metric.system : Load();
    for (const PodId pod : handle_.cluster().pods_on(id)) {
      const auto& [estimate, is_prod] = load_of(catalog_.class_of(pod));
      const auto found = metric.pods.find(pod);
      const NodeMetric::PodUsage* measured = found != metric.pods.end() ? &found->second : nullptr;
      Load beyond{};
      if (measured == nullptr || is_recent(pod, metric)) add_load(beyond, estimate, measured ? measured->load : Load());
      add_load(node.estimated, estimate);
      add_load(node.unmeasured, beyond);
      if (!is_prod) continue;
      const bool was_measured_as_prod = measured != nullptr && measured->is_prod;
      add_load(node.prod, was_measured_as_prod ? measured->load : estimate);
      if (was_measured_as_prod) add_load(node.prod, beyond);
    }
  }

  static Load usage_of(const NodeLoad& node, const Aggregation& aggregation) {
    Load usage = *node.metric->usage;
    if (!aggregation.type.empty()) {
      const auto found = node.metric->aggregated.find(aggregation);
      if (found != node.metric->aggregated.end()) {
        usage = found->second;
      } else if (aggregation.window != Duration::zero()) {
        return node.estimated;
      }
    }
    add_load(usage, node.unmeasured);
    return usage;
  }

  /// Why the node cannot take the pod, or nothing. It is over a threshold if round(100 * used / allocatable) is.
  std::string_view objection(const NodeLoad& node, const PodLoad& pod) const {
    if (node.metric == nullptr) return {};
    const UsageThresholds& thresholds = node.thresholds;
    const bool by_prod = pod.is_prod && thresholds.prod != no_load;
    const bool by_aggregate = !by_prod && !thresholds.aggregation.type.empty();
    const Load& whole_node_limits = by_aggregate ? thresholds.aggregated : thresholds.node;
    const Load& limits = by_prod ? thresholds.prod : whole_node_limits;
    if (limits == no_load) return {};
    if (node.is_expired && rules_.filters_expired) return rules_.allows_expired ? "" : "node(s) nodeMetric expired";
    if (!node.metric->usage) return {};
    Load used = by_prod ? node.prod : usage_of(node, thresholds.aggregation);
    add_load(used, pod.estimate);
    for (std::size_t at = 0; at < used.size(); ++at) {
      const auto allocatable = static_cast<double>(node.metric->allocatable[at]);
      if (limits[at] == 0 || allocatable == 0) continue;
      const double percent = std::round(static_cast<double>(used[at]) / allocatable * 100);
      if (percent > static_cast<double>(limits[at])) return over_threshold[by_aggregate][at];
    }
    return {};
  }

  /// The mean by weight of each resource's floor(100 * (allocatable - used) / allocatable). The lowest of those counts
  /// once more, with the dominant resource's weight.
  __int128 room_score(const Load& used, const Load& allocatable) const {
    __int128 sum = 0, weights = rules_.dominant_weight, lowest = 100;
    for (std::size_t at = 0; at < used.size(); ++at) {
      const __int128 room = used[at] < allocatable[at] ? (allocatable[at] - used[at]) * 100 / allocatable[at] : 0;
      sum += room * rules_.weights[at];
      weights += rules_.weights[at];
      lowest = std::min(lowest, room);
    }
    return weights == 0 ? 0 : (sum + lowest * rules_.dominant_weight) / weights;
  }

  LoadRules rules_;
  const MetricTable& table_;
  /// Both are empty if there is no metric.
  std::vector<NodeLoad> nodes_;
  std::vector<std::optional<PodLoad>> classes_;
  /// The nodes that have not changed since PreFilter last made their sums.
  NodeSet summed_ = catalog_.no_nodes();
  ChangeLog::Position changes_seen_ = 0;
  KeptAnswers answers_{handle_, handle_.cluster().changed_nodes()};
};

}  // namespace

PluginKind load_aware_scheduling_plugin() {
  return {"LoadAwareScheduling",
          {Point::pre_filter, Point::filter, Point::score, Point::reserve},
          [](const doc::Field& args, kube::Notes&) { return with_args<LoadAwareScheduling>(LoadRules::decode(args)); }};
}

}  // namespace koord::sim
