// Follows Koordinator's pkg/scheduler/plugins/scarceresourceavoidance/scarce_resource_avoidance.go.
#include "sim/koordinator/koordinator_plugin.hpp"

namespace koord::sim {
namespace {

class ScarceResourceAvoidance : public KoordinatorPlugin {
 public:
  ScarceResourceAvoidance(Handle& handle, const std::vector<std::string>& scarce)
      : KoordinatorPlugin(handle), scarce_(scarce), offered_(catalog_.node_count()) {
    for (NodeId node = 0; node < catalog_.node_count(); ++node) {
      for (const auto& [name, amount] : catalog_.node(node).allocatable) {
        const bool is_counted = name == "cpu" || name == "memory" || name == "ephemeral-storage";
        if (amount.is_zero() || (!is_counted && !kube::is_scalar_resource(name))) continue;
        ++offered_[node].all;
        if (is_scarce(name)) ++offered_[node].scarce;
      }
    }
  }

  /// Of the resources that the node has and the pod does not request, the percentage that are not scarce.
  Status score(Attempt& attempt, const NodeSample& sample, Scores& scores) override {
    std::vector<std::pair<const Allocatable*, bool>> requested;
    for (const Amount amount : attempt.pod_class.wants) {
      const Allocatable& column = catalog_.allocatable(amount.resource);
      if (amount.resource != resource::pods) requested.emplace_back(&column, is_scarce(column.name));
    }
    double* values = scores.overwrite();
    sample.for_each([&](NodeId node) {
      Count idle = offered_[node];
      for (const auto& [column, is_a_scarce_one] : requested) {
        if (column->amount[node] == 0) continue;
        --idle.all;
        if (is_a_scarce_one) --idle.scarce;
      }
      const int percent = idle.scarce == 0 ? 100 : 100 * (idle.all - idle.scarce) / idle.all;
      values[node] = percent;
    });
    return {};
  }

 private:
  /// Of resources.
  struct Count {
    int all = 0, scarce = 0;
  };

  bool is_scarce(const std::string& name) const { return std::ranges::count(scarce_, name) > 0; }

  std::vector<std::string> scarce_;
  std::vector<Count> offered_;  // by node
};

PluginFactory configure_scarce_resource_avoidance(const doc::Field& args, kube::Notes&) {
  allow_args(args, {"resources"});
  return with_args<ScarceResourceAvoidance>(args["resources"].strings());
}

}  // namespace

PluginKind scarce_resource_avoidance_plugin() {
  return {.name = "ScarceResourceAvoidance",
          .points = {Point::pre_score, Point::score},
          .configure = configure_scarce_resource_avoidance,
          .without_pre_score = "error reading \"PreScoreScarceResourceAvoidance\" from cycleState: not found"};
}

}  // namespace koord::sim
