// Koordinator's plugins that a configuration may name, and that only need recognising: schedulinghint and
// defaultprebind in its pkg/scheduler/plugins.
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

}  // namespace

PluginKind scheduling_hint_plugin() { return {"SchedulingHint", {Point::pre_filter}, without_args<SchedulingHint>}; }

PluginKind default_pre_bind_plugin() { return {"DefaultPreBind", {Point::pre_bind}, without_args<DefaultPreBind>}; }

}  // namespace koord::sim
