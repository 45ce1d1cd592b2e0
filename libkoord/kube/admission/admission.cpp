#include "kube/admission/admission.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/admission/validation.hpp"
#include "kube/api/requests.hpp"

namespace koord::kube {
namespace {

[[noreturn]] void refuse(std::string field, std::string message, std::string hint = {}) {
  throw Error::bad_input(std::move(message), {.field = std::move(field)}, std::move(hint));
}

template <typename T>
std::string hint_for(const std::string& name, const ObjectList<T>& list, std::string_view kind) {
  std::vector<std::string_view> names;
  for (const T& object : list) names.push_back(object.meta.name);
  const std::string hint = did_you_mean(name, names);
  return hint.empty() ? fmt::format("add the {} to the input", kind) : hint;
}

void apply_limit_defaults(const LimitRange& range, PodSpec& spec) {
  for (const LimitRange::Item& item : range.items) {
    if (item.is_for_pod) continue;
    for_each_container(spec, [&](Container& container) {
      container.limits.fill_from(item.default_limits);
      container.requests.fill_from(item.default_requests);
    });
  }
}

void add_default_tolerations(Tolerations& tolerations) {
  constexpr std::int64_t seconds = 300;
  tolerations.reserve(tolerations.size() + 2);
  for (const char* key : {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}) {
    const bool has_one = std::any_of(tolerations.begin(), tolerations.end(), [&](const Toleration& own) {
      return (own.key.empty() || own.key == key) && (own.effect == Effect::no_execute || own.effect == Effect::any);
    });
    if (!has_one) tolerations.push_back({key, "", true, Effect::no_execute, seconds});
  }
}

template <typename Spec, typename Visit>
void for_each_term(Spec& spec, Visit visit) {
  for (auto* side : {&spec.pod_affinity, &spec.pod_anti_affinity}) {
    for (auto& term : side->required) visit(term);
    for (auto& term : side->preferred) visit(term);
  }
}

bool reads_own_labels(const PodSpec& spec) {
  bool reads = false;
  for_each_term(spec, [&](const AffinityTerm& term) {
    reads = reads || !term.match_label_keys.empty() || !term.mismatch_label_keys.empty();
  });
  for (const SpreadConstraint& constraint : spec.spread) reads = reads || !constraint.match_label_keys.empty();
  return reads;
}

void merge_label_keys(PodSpec& spec, const Labels& labels) {
  using enum Requirement::Operator;
  for_each_term(spec, [&](AffinityTerm& term) {
    term.selector.add_label_keys(term.match_label_keys, in, labels);
    term.selector.add_label_keys(term.mismatch_label_keys, not_in, labels);
  });
  for (SpreadConstraint& constraint : spec.spread) {
    constraint.selector.add_label_keys(constraint.match_label_keys, in, labels);
  }
}

}  // namespace

void Admission::apply_priority(PodSpec& spec) const {
  static const PriorityClass cluster_critical{.value = 2'000'000'000}, node_critical{.value = 2'000'001'000}, none;
  const std::string& name = spec.priority_class;
  const PriorityClass* found = name.empty() ? &none : inventory_.priority_classes.find(name);
  if (name.empty()) {
    for (const PriorityClass& known : inventory_.priority_classes) {
      if (known.is_default && (found == &none || known.value < found->value)) found = &known;
    }
    spec.priority_class = found->meta.name;
  }
  if (found == nullptr && name == "system-cluster-critical") found = &cluster_critical;
  if (found == nullptr && name == "system-node-critical") found = &node_critical;
  if (found == nullptr) {
    refuse("spec.priorityClassName", fmt::format("no PriorityClass with name {} was found", name),
           hint_for(name, inventory_.priority_classes, "PriorityClass"));
  }
  const char* const hint = "the API server takes it from a PriorityClass: name one in priorityClassName";
  if (spec.priority.value_or(found->value) != found->value) {
    refuse("spec.priority", fmt::format("is {}, but its PriorityClass gives {}", *spec.priority, found->value), hint);
  }
  if (spec.may_preempt.value_or(found->may_preempt) != found->may_preempt) {
    refuse("spec.preemptionPolicy", "differs from its PriorityClass's", hint);
  }
  spec.priority = found->value;
  spec.may_preempt = found->may_preempt;
}

void Admission::apply_runtime_class(PodSpec& spec) const {
  static const RuntimeClass none;
  const RuntimeClass* runtime =
      spec.runtime_class.empty() ? &none : inventory_.runtime_classes.find(spec.runtime_class);
  if (runtime == nullptr) {
    refuse("spec.runtimeClassName", fmt::format("RuntimeClass \"{}\" not found", spec.runtime_class),
           hint_for(spec.runtime_class, inventory_.runtime_classes, "RuntimeClass"));
  }
  if (!spec.overhead.empty() && spec.overhead != runtime->overhead) {
    refuse("spec.overhead", "is not the overhead of the pod's RuntimeClass", "set it in a RuntimeClass instead");
  }
  spec.overhead = runtime->overhead;
  for (const auto& [key, value] : runtime->node_selector) {
    if (const std::string* own = spec.node_selector.find(key); own != nullptr && *own != value) {
      refuse("spec.nodeSelector", fmt::format("{}={} conflicts with its RuntimeClass's {}={}", key, *own, key, value));
    }
    spec.node_selector.set(key, value);
  }
  for (const Toleration& toleration : runtime->tolerations) {
    if (std::find(spec.tolerations.begin(), spec.tolerations.end(), toleration) == spec.tolerations.end()) {
      spec.tolerations.push_back(toleration);
    }
  }
}

SharedSpec Admission::admit_afresh(const Pod& pod) {
  PodSpec spec = *pod.spec;
  apply_pod_defaults(spec);
  validate_spec(spec);
  for (const LimitRange& range : inventory_.limit_ranges) {
    if (range.meta.ns == pod.meta.ns) apply_limit_defaults(range, spec);
  }
  // The API server defaults a pod again once admission has changed it.
  if (!inventory_.limit_ranges.empty()) apply_pod_defaults(spec);
  apply_priority(spec);
  add_default_tolerations(spec.tolerations);
  apply_runtime_class(spec);
  merge_label_keys(spec, pod.meta.labels);
  validate_resources(spec);
  for (const LimitRange& range : inventory_.limit_ranges) {
    if (range.meta.ns == pod.meta.ns) validate_against(range, spec);
  }
  return inventory_.specs.intern(std::move(spec));
}

SharedSpec Admission::admit(const Pod& pod) {
  if (!pod.node_name.empty() && !pod.spec->scheduling_gates.empty()) {
    throw Error::bad_input("cannot be set while there are schedulingGates", pod.meta.place("Pod", "spec.nodeName"));
  }
  for (auto [at, end] = known_.equal_range(pod.spec.get()); at != end; ++at) {
    if (at->second.ns == pod.meta.ns) return at->second.admitted;
  }
  try {
    SharedSpec admitted = admit_afresh(pod);
    if (!reads_own_labels(*pod.spec)) known_.emplace(pod.spec.get(), Known{pod.meta.ns, pod.spec, admitted});
    return admitted;
  } catch (const Error& error) {
    throw error.within(pod.meta.place("Pod"));
  }
}

}  // namespace koord::kube
