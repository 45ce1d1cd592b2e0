// Koordinator's plugins that a configuration may name, and that only need recognising.
#include <fmt/core.h>

#include "sim/koordinator/unmodelled.hpp"

namespace koord::sim {
namespace {

class SchedulingHint : public KoordinatorPlugin {
 public:
  explicit SchedulingHint(Handle& handle) : KoordinatorPlugin(handle) {}

  Status pre_filter(Attempt& attempt) override {
    for (const std::string_view key :
         {"internal.scheduling.koordinator.sh/scheduling-hint", "scheduling.koordinator.sh/scheduling-hint"}) {
      refuse_annotation(attempt.pod.meta, key, "the SchedulingHint plugin");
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
    throw Error::not_modelled(fmt::format("fits on several nodes, and the {} plugin's score is not modelled", name_),
                              attempt.pod.meta.place("Pod"), "take the plugin out of the configuration");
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
