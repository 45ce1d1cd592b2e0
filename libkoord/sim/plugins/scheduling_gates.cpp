// Follows pkg/scheduler/framework/plugins/schedulinggates/scheduling_gates.go.
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

class SchedulingGates : public Plugin {
 public:
  explicit SchedulingGates(Handle& handle) : catalog_(handle.catalog()) {}

  Status pre_enqueue(PodId pod) override {
    if (catalog_.class_of(pod).spec->scheduling_gates.empty()) return {};
    // The API server's text: it is what the pod's condition shows.
    return Status::unresolvable("Scheduling is blocked due to non-empty scheduling gates");
  }

 private:
  const Catalog& catalog_;
};

}  // namespace

PluginKind scheduling_gates_plugin() {
  return {"SchedulingGates", {Point::pre_enqueue}, without_args<SchedulingGates>};
}

}  // namespace koord::sim
