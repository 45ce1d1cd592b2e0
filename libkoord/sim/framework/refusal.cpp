#include "sim/framework/refusal.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kube/release/behaviour.hpp"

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

std::size_t count_selecting(std::span<const kube::AffinityTerm> terms, const PodClass& pod_class) {
  return std::ranges::count_if(
      terms, [&](const kube::AffinityTerm& term) { return term.selector.matches(pod_class.meta->labels); });
}

bool all_select(std::span<const kube::AffinityTerm> terms, const PodClass& pod_class) {
  return !terms.empty() && count_selecting(terms, pod_class) == terms.size();
}

bool spreads_over(const kube::PodSpec& spec, const PodClass& pod_class) {
  return std::ranges::any_of(spec.spread, [&](const kube::SpreadConstraint& rule) {
    return rule.is_hard && rule.selector.matches(pod_class.meta->labels);
  });
}

std::vector<std::int32_t> host_port_numbers(const kube::PodSpec& spec) {
  std::vector<std::int32_t> numbers;
  for (const auto* containers : {&spec.init_containers, &spec.containers}) {
    for (const kube::Container& container : *containers) {
      for (const kube::Port& port : container.ports) {
        if (port.host_port > 0) numbers.push_back(port.host_port);
      }
    }
  }
  return numbers;
}

bool share_a_host_port(const kube::PodSpec& left, const kube::PodSpec& right) {
  const std::vector<std::int32_t> taken = host_port_numbers(left), wanted = host_port_numbers(right);
  return std::ranges::find_first_of(taken, wanted) != taken.end();
}

}  // namespace

PodRules PodRules::at_start_of(const PodClass& other, const PodClass& waiting) {
  return {.affinity = all_select(waiting.spec->pod_affinity.required, other),
          .spread = spreads_over(*waiting.spec, other)};
}

PodRules PodRules::at_end_of(const PodClass& other, const PodClass& waiting, const kube::Release& release) {
  const auto repels = [&](const PodClass& one, const PodClass& another) {
    const std::vector<kube::AffinityTerm>& terms = one.spec->pod_anti_affinity.required;
    return release.has(kube::Behaviour::anti_affinity_hint_any_term) ? count_selecting(terms, another) > 0
                                                                     : all_select(terms, another);
  };
  const bool looks_both_ways = release.has(kube::Behaviour::anti_affinity_hint_both_ways);
  return {.affinity = repels(waiting, other) || (looks_both_ways && repels(other, waiting)),
          .spread = spreads_over(*waiting.spec, other),
          .ports = share_a_host_port(*other.spec, *waiting.spec)};
}

bool asks_user_code(const Handle& handle) { return handle.runs_user_code() || !handle.extenders().empty(); }

bool has_preemption(const Handle& handle) {
  return std::ranges::any_of(handle.plugins_at(Point::post_filter),
                             [](const Handle::Slot& slot) { return slot.name != "DynamicResources"; });
}

Refusal Refusal::of(Handle& handle, Attempt& attempt, const Diagnosis& diagnosis) {
  if (asks_user_code(handle)) return {.is_opaque = true};
  if (handle.cluster().node_count() == 0) return {.needs_another_node = true};
  if (!diagnosis.pre_filter.ok()) return {};
  Refusal refusal{.needs_another_node = true, .lacks_room = true, .is_only_by_rules = true};
  std::string_view last_plugin;
  bool is_ruled_out = false;
  for (const Rejection& rejection : diagnosis.rejections) {
    if (rejection.bits == 0) continue;
    if (std::exchange(last_plugin, rejection.plugin) != rejection.plugin) {
      is_ruled_out = reads_only_the_node(rejection.plugin);
      if (!is_ruled_out) refusal.needs_another_node = false;
      if (!is_ruled_out && !reads_only_the_nodes_pods(rejection.plugin)) refusal.lacks_room = false;
      if (rejection.plugin == "InterPodAffinity") {
        refusal.rules.affinity = true;
      } else if (rejection.plugin == "PodTopologySpread") {
        refusal.rules.spread = true;
      } else if (rejection.plugin == "NodePorts") {
        refusal.rules.ports = true;
      } else if (!is_ruled_out) {
        refusal.is_only_by_rules = false;
      }
    }
    if (is_ruled_out) refusal.ruled_out.push_back(rejection);
  }
  if (!refusal.rules.any()) refusal.is_only_by_rules = false;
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
