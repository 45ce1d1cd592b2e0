#include "sim/framework/refusal.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::sim {
namespace {

/// No pod changes what these say of a node.
bool reads_only_the_node(std::string_view plugin) {
  return is_one_of(plugin, {"NodeUnschedulable", "NodeName", "TaintToleration", "NodeAffinity"});
}

/// These take a node that they have refused only after a pod has left that node.
bool reads_only_the_nodes_pods(std::string_view plugin) {
  return is_one_of(plugin, {"NodeResourcesFit", "NodePorts", "DeviceShare", "NodeNUMAResource"});
}

bool counts_other_pods(std::string_view plugin) { return is_one_of(plugin, {"InterPodAffinity", "PodTopologySpread"}); }

/// It may not: NodeResourcesFit can be off or ignore a resource, and a Reservation lends room that is not free.
bool needs_all_wants_free(Handle& handle, Attempt& attempt) {
  if (!handle.inventory().custom_of("Reservation").empty()) return false;
  const auto fit = std::ranges::find(handle.active_filters(), "NodeResourcesFit", &Handle::Slot::name);
  FilterBasis basis;
  return fit != handle.active_filters().end() && fit->plugin->describe_filter(attempt, basis) &&
         std::ranges::equal(basis.free_amounts, attempt.pod_class.wants);
}

}  // namespace

bool asks_user_code(const Handle& handle) { return handle.runs_user_code() || !handle.extenders().empty(); }

bool has_preemption(const Handle& handle) {
  return std::ranges::any_of(handle.plugins_at(Point::post_filter),
                             [](const Handle::Slot& slot) { return slot.name != "DynamicResources"; });
}

Refusal Refusal::of(Handle& handle, Attempt& attempt, const Diagnosis& diagnosis) {
  if (asks_user_code(handle)) return {.is_opaque = true};
  if (handle.cluster().node_count() == 0) return {.needs_another_node = true};
  if (!diagnosis.pre_filter.ok()) return {};
  Refusal refusal{.needs_another_node = true, .lacks_room = true};
  std::string_view last_plugin;
  bool is_ruled_out = false;
  for (const Rejection& rejection : diagnosis.rejections) {
    if (rejection.bits == 0) continue;
    if (std::exchange(last_plugin, rejection.plugin) != rejection.plugin) {
      is_ruled_out = reads_only_the_node(rejection.plugin);
      if (!is_ruled_out) refusal.needs_another_node = false;
      if (!is_ruled_out && !reads_only_the_nodes_pods(rejection.plugin)) refusal.lacks_room = false;
      if (counts_other_pods(rejection.plugin)) refusal.awaits_other_pods = true;
    }
    if (is_ruled_out) refusal.ruled_out.push_back(rejection);
  }
  // Whether victims on one node are of any use can then depend on the pods of another.
  const auto reads_other_nodes = [](const Handle::Slot& slot) { return counts_other_pods(slot.name); };
  const bool may_have_victims = handle.cluster().priority_floor() < attempt.pod_class.priority;
  if (may_have_victims && std::ranges::any_of(handle.active_filters(), reads_other_nodes)) refusal.lacks_room = false;
  // Pods that wait at Permit may be the rest of its own gang, which gives their room back.
  refusal.lacks_room =
      refusal.lacks_room && handle.world().waiting_pods().empty() && needs_all_wants_free(handle, attempt);
  if (!refusal.lacks_room) refusal.ruled_out.clear();
  return refusal;
}

}  // namespace koord::sim
