// Follows pkg/scheduler/framework/plugins/noderesources/balanced_allocation.go.
#include <cmath>
#include "sim/framework/handle.hpp"
#include "sim/framework/kernels.hpp"
#include "sim/plugins/resource_scoring.hpp"
#include "sim/plugins/scored_usage.hpp"

namespace koord::sim {
namespace {

class BalancedAllocation : public Plugin {
 public:
  BalancedAllocation(Handle& handle, const std::vector<WeightedResource>& resources)
      : cluster_(handle.cluster()),
        catalog_(handle.catalog()),
        kernels_(kernels::table_for(catalog_)),
        scored_(scorable(resources, catalog_)) {}

  Status pre_score(Attempt& attempt, const NodeSample&) override {
    const auto is_requested = [&](const auto& resource) {
      return amount_of(attempt.pod_class.wants, resource.first) != 0;
    };
    return std::ranges::any_of(scored_, is_requested) ? Status() : Status::skip();
  }

  /// floor((1 - deviation) * 100), where the deviation is the standard deviation of the shares of the node's resources
  /// that would be in use. A share is min(1, (used + request) / allocatable).
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    loads_.clear();
    for (const auto& [id, weight] : scored_) {
      const std::int64_t request = amount_of(attempt.pod_class.wants, id);
      if (request == 0 && id >= resource::first_scalar) continue;
      loads_.push_back({catalog_.allocatable(id).real.data(), scored_usage(cluster_, attempt, id).real_used.data(),
                        static_cast<double>(request)});
    }
    double* values = scores.overwrite();
    if (loads_.size() == 2 && !catalog_.is_plain()) {
      kernels_.balance(sample, loads_[0], loads_[1], values);
    } else {
      sample.for_each([&](NodeId node) { values[node] = std::trunc((1 - deviation(node)) * max_score); });
    }
    return {};
  }

 private:
  double deviation(NodeId node) {
    shares_.clear();
    double total = 0;
    for (const kernels::Load& load : loads_) {
      if (load.allocatable[node] == 0) continue;
      shares_.push_back(std::min(1.0, (load.used[node] + load.request) / load.allocatable[node]));
      total += shares_.back();
    }
    if (shares_.size() < 2) return 0;
    if (shares_.size() == 2) return std::abs((shares_[0] - shares_[1]) / 2);
    const auto count = static_cast<double>(shares_.size());
    const double mean = total / count;
    double squares = 0;
    for (const double share : shares_) squares += (share - mean) * (share - mean);
    return std::sqrt(squares / count);
  }

  const Cluster& cluster_;
  const Catalog& catalog_;
  const kernels::Table& kernels_;
  std::vector<std::pair<ResourceId, std::int64_t>> scored_;
  std::vector<kernels::Load> loads_;
  std::vector<double> shares_;
};

PluginFactory configure_balanced_allocation(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"resources"});
  std::set<std::string_view> names;
  for (const doc::Field resource : args["resources"].items()) {
    if (!names.insert(resource["name"].string()).second) resource["name"].fail("is listed twice");
  }
  return with_args<BalancedAllocation>(decode_weighted_resources(args["resources"], 1));
}

}  // namespace

PluginKind balanced_allocation_plugin() {
  return {"NodeResourcesBalancedAllocation", {Point::pre_score, Point::score}, configure_balanced_allocation};
}

}  // namespace koord::sim
