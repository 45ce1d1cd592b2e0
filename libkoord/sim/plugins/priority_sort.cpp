// Follows pkg/scheduler/framework/plugins/queuesort/priority_sort.go.
#include "sim/framework/handle.hpp"

namespace koord::sim {
namespace {

class PrioritySort : public Plugin {
 public:
  explicit PrioritySort(Handle& handle) : catalog_(handle.catalog()) {}

  bool less(PodId left, PodId right) override {
    return catalog_.class_of(left).priority > catalog_.class_of(right).priority;
  }

 private:
  const Catalog& catalog_;
};

}  // namespace

PluginKind priority_sort_plugin() { return {"PrioritySort", {Point::queue_sort}, without_args<PrioritySort>}; }

}  // namespace koord::sim
