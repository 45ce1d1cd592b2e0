#include "kube/admission/admission.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "kube/admission/pod_security.hpp"
#include "kube/admission/validating_policies.hpp"
#include "kube/admission/validation.hpp"
#include "kube/api/requests.hpp"
#include "kube/release/behaviour.hpp"

namespace koord::kube {
namespace {

template <typename T>
std::string hint_for(const std::string& name, const ObjectList<T>& list, std::string_view kind) {
  std::vector<std::string_view> names;
  for (const T& object : list) names.push_back(object.meta.name);
  const std::string hint = did_you_mean(name, names);
  return hint.empty() ? fmt::format("add the {} to the input", kind) : hint;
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

/// The plugin ExtendedResourceToleration: a pod that asks for nvidia.com/gpu tolerates the taint of that name.
void tolerate_extended_resources(PodSpec& spec) {
  for (const auto& [name, amount] : container_requests(spec)) {
    const Toleration added{name, "", true, Effect::no_schedule};
    if (is_extended_resource(name) && std::ranges::count(spec.tolerations, added) == 0)
      spec.tolerations.push_back(added);
  }
}

std::string_view policy_name(bool may_preempt) { return may_preempt ? "PreemptLowerPriority" : "Never"; }

void check_node_name(const Pod& pod) {
  if (pod.node_name.empty() || pod.spec->scheduling_gates.empty()) return;
  throw Error::bad_input("cannot be set while there are schedulingGates", {.field = "spec.nodeName"});
}

/// Throws if the API server would refuse a workload with this template, before any admission plugin sees a pod of it.
void validate_template(const Pod& pod) {
  PodSpec spec = *pod.spec;
  apply_pod_defaults(spec);
  try {
    validate_spec(spec);
    validate_resources(spec);
  } catch (const Error& error) {
    throw error.within(pod.meta.place("Pod"));
  }
}

void merge_label_keys(PodSpec& spec, const Labels& labels) {
  using enum Requirement::Operator;
  for_each_affinity_term(spec, [&](AffinityTerm& term) {
    term.selector.add_label_keys(term.match_label_keys, in, labels);
    term.selector.add_label_keys(term.mismatch_label_keys, not_in, labels);
  });
  for (SpreadConstraint& constraint : spec.spread) {
    constraint.selector.add_label_keys(constraint.match_label_keys, in, labels);
  }
}

}  // namespace

bool reads_own_labels(const PodSpec& spec) {
  bool reads = false;
  for_each_affinity_term(spec, [&](const AffinityTerm& term) {
    reads = reads || !term.match_label_keys.empty() || !term.mismatch_label_keys.empty();
  });
  for (const SpreadConstraint& constraint : spec.spread) reads = reads || !constraint.match_label_keys.empty();
  return reads;
}

std::int32_t bound_on_priority(const PodSpec& spec, const Inventory& inventory) {
  if (spec.priority_class.empty()) {
    std::int32_t highest = 0;
    for (const PriorityClass& known : inventory.priority_classes) {
      if (known.is_default) highest = std::max(highest, known.value);
    }
    return highest;
  }
  const PriorityClass* named = inventory.priority_classes.find(spec.priority_class);
  return named != nullptr ? named->value : INT32_MAX;
}

/// A dump may leave classes out. One that has no PriorityClass at all does, as every cluster has the two built-in ones.
/// What a class gives is then read off a dumped pod that has it.
const PodSpec* Admission::running_example(std::string PodSpec::* field, const std::string& name) {
  if (!examples_) {
    examples_.emplace();
    const auto is_dumped = [](const PriorityClass& known) { return !known.meta.is_raw() || known.meta.is_update; };
    if (std::ranges::any_of(inventory_.priority_classes, is_dumped)) return nullptr;
    std::set<std::pair<std::string_view, std::string_view>> seen;
    for (const Pod& pod : inventory_.pods) {
      if (pod.meta.is_raw() || !seen.emplace(pod.spec->priority_class, pod.spec->runtime_class).second) continue;
      examples_->push_back(pod.spec);
    }
  }
  const auto found = std::ranges::find_if(*examples_, [&](const SharedSpec& spec) { return (*spec).*field == name; });
  return found != examples_->end() ? found->get() : nullptr;
}

std::optional<Admission::Refusal> Admission::apply_priority(PodSpec& spec, bool is_stored) {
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
    const PodSpec* example = is_stored ? running_example(&PodSpec::priority_class, name) : nullptr;
    if (example == nullptr) {
      return Refusal{"spec.priorityClassName", fmt::format("no PriorityClass with name {} was found", name),
                     hint_for(name, inventory_.priority_classes, "PriorityClass")};
    }
    spec.priority = example->priority;
    spec.may_preempt = example->may_preempt;
    return std::nullopt;
  }
  const auto refusal = [](std::string field, std::string_view subject, auto written, auto computed) {
    return Refusal{
        std::move(field),
        fmt::format("the {} ({}) must not be provided in pod spec; priority admission controller computed {} "
                    "from the given PriorityClass name",
                    subject, written, computed),
        "name a PriorityClass in priorityClassName instead"};
  };
  if (spec.priority.value_or(found->value) != found->value) {
    return refusal("spec.priority", "integer value of priority", *spec.priority, found->value);
  }
  if (spec.may_preempt.value_or(found->may_preempt) != found->may_preempt) {
    return refusal("spec.preemptionPolicy", "string value of PreemptionPolicy", policy_name(*spec.may_preempt),
                   policy_name(found->may_preempt));
  }
  spec.priority = found->value;
  spec.may_preempt = found->may_preempt;
  return std::nullopt;
}

std::optional<Admission::Refusal> Admission::apply_runtime_class(PodSpec& spec, bool is_stored) {
  static const RuntimeClass none;
  const std::string& name = spec.runtime_class;
  const RuntimeClass* runtime = name.empty() ? &none : inventory_.runtime_classes.find(name);
  if (runtime == nullptr) {
    const PodSpec* example = is_stored ? running_example(&PodSpec::runtime_class, name) : nullptr;
    if (example == nullptr) {
      return Refusal{"spec.runtimeClassName", fmt::format("pod rejected: RuntimeClass \"{}\" not found", name),
                     hint_for(name, inventory_.runtime_classes, "RuntimeClass")};
    }
    spec.overhead = example->overhead;
    return std::nullopt;
  }
  if (!spec.overhead.empty() && spec.overhead != runtime->overhead) {
    return Refusal{"spec.overhead",
                   runtime->overhead.empty()
                       ? "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"
                       : "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead",
                   "set it in a RuntimeClass instead"};
  }
  spec.overhead = runtime->overhead;
  for (const auto& [key, value] : runtime->node_selector) {
    if (const std::string* own = spec.node_selector.find(key); own != nullptr && *own != value) {
      return Refusal{
          "spec.nodeSelector",
          fmt::format("conflict: runtimeClass.scheduling.nodeSelector[{0}] = {1}; pod.spec.nodeSelector[{0}] = {2}",
                      key, value, *own)};
    }
    spec.node_selector.set(key, value);
  }
  for (const Toleration& toleration : runtime->tolerations) {
    if (std::ranges::count(spec.tolerations, toleration) == 0) spec.tolerations.push_back(toleration);
  }
  return std::nullopt;
}

tl::expected<SharedSpec, Admission::Refusal> Admission::admit_afresh(const Pod& pod) {
  const bool is_stored = pod.has_stored_template || !pod.meta.is_raw();
  PodSpec spec = *pod.spec;
  const bool defaults_late = inventory_.release.has(Behaviour::pod_level_defaults_after_admission);
  if (defaults_late) {
    apply_container_defaults(spec);
  } else {
    apply_pod_defaults(spec);
  }
  // A dump may be from a release whose rules differ.
  if (!is_stored) validate_spec(spec);
  const std::vector<const LimitRange*> ranges = inventory_.limit_ranges.in_namespace(pod.meta.ns);
  for (const LimitRange* range : ranges) apply_limit_defaults(*range, spec);
  // The API server defaults a pod again once admission has changed it.
  if (defaults_late || !inventory_.limit_ranges.empty()) apply_pod_defaults(spec);
  if (auto refusal = apply_priority(spec, is_stored)) return tl::unexpected(std::move(*refusal));
  add_default_tolerations(spec.tolerations);
  if (inventory_.tolerates_extended_resources) tolerate_extended_resources(spec);
  if (auto refusal = apply_runtime_class(spec, is_stored)) return tl::unexpected(std::move(*refusal));
  merge_label_keys(spec, pod.meta.labels);
  validate_resources(spec);
  for (const LimitRange* range : ranges) {
    if (auto violation = limit_violation(*range, spec)) {
      return tl::unexpected(Refusal{violation->field, violation->message, "see LimitRange " + range->meta.key()});
    }
  }
  return inventory_.specs.intern(std::move(spec));
}

/// What validation refuses is thrown, with a place that has only the field.
tl::expected<SharedSpec, Admission::Refusal> Admission::admit_spec(const Pod& pod) {
  check_node_name(pod);
  const std::uint64_t hash = Hash().add(reinterpret_cast<std::uintptr_t>(pod.spec.get())).add(pod.meta.ns).value();
  for (auto [at, end] = known_.equal_range(hash); at != end; ++at) {
    const Known& known = at->second;
    if (known.written == pod.spec && known.ns == pod.meta.ns && known.is_stored == pod.has_stored_template)
      return known.admitted;
  }
  auto admitted = admit_afresh(pod);
  if (admitted && !reads_own_labels(*pod.spec)) {
    known_.emplace(hash, Known{pod.meta.ns, pod.has_stored_template, pod.spec, *admitted});
  }
  return admitted;
}

SharedSpec Admission::admit(const Pod& pod) {
  try {
    auto admitted = admit_spec(pod);
    if (admitted) return std::move(*admitted);
    const Refusal& refusal = admitted.error();
    throw Error::bad_input(refusal.message, {.field = refusal.field}, refusal.hint);
  } catch (const Error& error) {
    throw error.within(pod.meta.place("Pod"));
  }
}

tl::expected<SharedSpec, std::string> Admission::try_admit(const Pod& pod) {
  std::optional<std::string> refusal;
  try {
    auto admitted = admit_spec(pod);
    refusal = admitted ? pod_security_refusal(pod) : admitted.error().message;
    const Namespace* ns = inventory_.namespaces.find(pod.meta.ns);
    if (ns != nullptr && ns->meta.terminating) {
      refusal = fmt::format("unable to create new content in namespace {} because it is being terminated", pod.meta.ns);
    }
    if (!refusal) return std::move(*admitted);
  } catch (const Error& error) {
    refusal = fmt::format("the pod is invalid: {}", error.what());
  }
  if (!pod.has_stored_template && pod.meta.is_raw()) validate_template(pod);
  return tl::unexpected(std::move(*refusal));
}

const ValidatingPolicies& Admission::policies() {
  if (policies_ == nullptr) policies_ = std::make_shared<const ValidatingPolicies>(inventory_);
  return *policies_;
}

std::optional<std::string> Admission::pod_security_refusal(const Pod& pod) const {
  const Namespace* ns = inventory_.namespaces.find(pod.meta.ns);
  if (ns == nullptr || pod.security == nullptr) return std::nullopt;
  if (!pod.spec->host_network) return pod_security_violation(*ns, *pod.spec, *pod.security, inventory_.release);
  PodSpec with_host_ports = *pod.spec;
  apply_pod_defaults(with_host_ports);
  return pod_security_violation(*ns, with_host_ports, *pod.security, inventory_.release);
}

}  // namespace koord::kube
