// Follows Koordinator's pkg/scheduler/plugins/noderesourcefitplus.
#include "sim/koordinator/koordinator_plugin.hpp"
#include "sim/plugins/resource_scoring.hpp"
#include "sim/plugins/scored_usage.hpp"

namespace koord::sim {
namespace {

struct FitPlusRule {
  std::string resource;
  bool packs;
  std::int64_t weight;
};

/// Containers and sidecars are summed, and a plain init container raises the sum so far to its own request. One that
/// leaves out cpu or memory counts 100m or 200Mi.
__int128 fit_plus_request(const kube::PodSpec& spec, const std::string& resource) {
  const auto request_of = [&](const kube::Container& container) -> std::int64_t {
    if (const Quantity* written = container.requests.find(resource)) return kube::scheduler_units(resource, *written);
    if (resource == "cpu") return 100;
    return resource == "memory" ? 200 << 20 : 0;
  };
  __int128 sum = 0;
  for (const kube::Container& container : spec.containers) sum += request_of(container);
  for (const kube::Container& container : spec.init_containers)
    sum = container.restarts_always ? sum + request_of(container) : std::max<__int128>(sum, request_of(container));
  return sum;
}

class NodeResourcesFitPlus : public KoordinatorPlugin {
 public:
  NodeResourcesFitPlus(Handle& handle, const std::vector<FitPlusRule>& rules)
      : KoordinatorPlugin(handle), rules_(rules) {}

  /// The mean by weight, over the resources of the args that the pod requests. With none of those it is 100.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    std::int64_t weights = 0;
    double* values = scores.edit(sample);
    for (const FitPlusRule& rule : rules_) {
      const std::optional<ResourceId> id = catalog_.find_resource(rule.resource);
      if (!id || *id == resource::pods || amount_of(attempt.pod_class.wants, *id) == 0) continue;
      weights += rule.weight;
      const __int128 request = fit_plus_request(attempt.spec(), rule.resource);
      const Usage& usage = handle_.cluster().usage(non_zero_column(*id));
      sample.for_each([&](NodeId node) {
        const std::int64_t whole = catalog_.allocatable(*id).amount[node];
        const auto used = static_cast<std::int64_t>(std::min<__int128>(usage.used[node] + request, whole));
        if (whole > 0)
          values[node] += static_cast<double>(percent_of(rule.packs ? used : whole - used, whole) * rule.weight);
      });
    }
    sample.for_each([&](NodeId node) {
      const std::int64_t mean = weights > 0 ? static_cast<std::int64_t>(values[node]) / weights : 100;
      values[node] = static_cast<double>(mean);
    });
    return {};
  }

 private:
  std::vector<FitPlusRule> rules_;
};

PluginFactory configure_fit_plus(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"resources"});
  std::vector<FitPlusRule> rules;
  for (const doc::Field rule : args["resources"].members()) {
    rule.allow_only({"type", "weight"});
    rules.push_back({std::string(rule.key()), rule["type"].choice({"LeastAllocated", "MostAllocated"}) == 1,
                     rule["weight"].integer_in(0, INT32_MAX, 0)});
  }
  return with_args<NodeResourcesFitPlus>(std::move(rules));
}

}  // namespace

PluginKind node_resources_fit_plus_plugin() {
  return {.name = "NodeResourcesFitPlus",
          .points = {Point::pre_score, Point::score},
          .configure = configure_fit_plus,
          .without_pre_score = "error reading \"PreScoreNodeResourcesFitPlus\" from cycleState: not found"};
}

}  // namespace koord::sim
