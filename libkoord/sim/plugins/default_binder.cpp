// Follows pkg/scheduler/framework/plugins/defaultbinder/default_binder.go.
#include <fmt/core.h>
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

/// The framework has already put the pod on its node, so only the API server's refusal is left to model.
class DefaultBinder : public Plugin {
 public:
  explicit DefaultBinder(Handle&) {}

  Status bind(Attempt& attempt, NodeId) override {
    if (attempt.spec().scheduling_gates.empty()) return {};
    return Status::error(fmt::format("pod {} has non-empty .spec.schedulingGates", attempt.pod.meta.name));
  }
};

}  // namespace

PluginKind default_binder_plugin() { return {"DefaultBinder", {Point::bind}, without_args<DefaultBinder>}; }

}  // namespace koord::sim
