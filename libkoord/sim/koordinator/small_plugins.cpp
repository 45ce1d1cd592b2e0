// Koordinator's plugins that a configuration may name, and that only need recognising: schedulinghint, defaultprebind,
// noderesourcefitplus and scarceresourceavoidance in its pkg/scheduler/plugins.
#include <fmt/core.h>

#include "sim/koordinator/koordinator_plugin.hpp"

namespace koord::sim {
namespace {

class SchedulingHint : public KoordinatorPlugin {
 public:
  explicit SchedulingHint(Handle& handle) : KoordinatorPlugin(handle) {}

  Status pre_filter(Attempt& attempt) override {
    for (const std::string_view key :
         {koordinator::annotation::internal_scheduling_hint, koordinator::annotation::scheduling_hint}) {
      annotation_gap("koordinator-scheduling-hint", attempt.pod.meta, key, "the SchedulingHint plugin", world_.notes());
    }
    return {};
  }
};

/// It sends the other plugins' annotations in one patch, which World::annotate stands for.
class DefaultPreBind : public KoordinatorPlugin {
 public:
  explicit DefaultPreBind(Handle& handle) : KoordinatorPlugin(handle) {}
};

class UnmodelledScore : public KoordinatorPlugin {
 public:
  UnmodelledScore(Handle& handle, std::string_view name) : KoordinatorPlugin(handle), name_(name) {}

  Status score(Attempt& attempt, const NodeSample&, Scores&) override {
    world_.notes().gap("koordinator-score", attempt.pod.meta.place("Pod"),
                       fmt::format("fits on several nodes, and the {} plugin's score is not modelled", name_));
    return {};
  }

 private:
  std::string_view name_;
};

PluginKind unmodelled_score(std::string_view name) {
  return {std::string(name), {Point::pre_score, Point::score}, [name](const doc::Field&, kube::Notes&) {
            return with_args<UnmodelledScore>(name);
          }};
}

}  // namespace

PluginKind scheduling_hint_plugin() { return {"SchedulingHint", {Point::pre_filter}, without_args<SchedulingHint>}; }

PluginKind default_pre_bind_plugin() { return {"DefaultPreBind", {Point::pre_bind}, without_args<DefaultPreBind>}; }

PluginKind node_resources_fit_plus_plugin() { return unmodelled_score("NodeResourcesFitPlus"); }

PluginKind scarce_resource_avoidance_plugin() { return unmodelled_score("ScarceResourceAvoidance"); }

}  // namespace koord::sim
