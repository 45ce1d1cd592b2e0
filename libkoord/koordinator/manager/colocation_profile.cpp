#include "koordinator/manager/colocation_profile.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "koordinator/keys.hpp"
#include "koordinator/manager/profile_patch.hpp"

namespace koord::koordinator {
namespace {

std::int64_t decode_probability(const doc::Field& field) {
  if (field.type() != doc::Type::string) return field.integer_in(0, 100, 100);
  const std::string_view text = field.string();
  const auto percent = text.ends_with('%') ? parse_integer(text.substr(0, text.size() - 1)) : std::nullopt;
  if (!percent || *percent < 0 || *percent > 100) field.fail("is not a percentage such as 50%");
  return *percent;
}

/// A dump may leave the classes out. What one gives is then read off a pod that has it.
std::optional<kube::PriorityClass> find_priority_class(std::string_view name, const kube::Inventory& inventory) {
  if (name.empty()) return std::nullopt;
  if (const kube::PriorityClass* known = inventory.priority_classes.find(name)) return *known;
  for (const kube::Pod& pod : inventory.pods) {
    if (pod.meta.is_raw() || pod.spec->priority_class != name) continue;
    return kube::PriorityClass{.value = pod.spec->priority.value_or(0),
                               .may_preempt = pod.spec->may_preempt.value_or(true)};
  }
  return std::nullopt;
}

void copy_to_new_keys(const doc::Field& mapping, kube::Labels& labels) {
  for (const doc::Field new_key : mapping.members()) labels.set(new_key.string(), std::string(labels[new_key.key()]));
}

kube::Labels those_that_scheduling_reads(const kube::Labels& annotations) {
  kube::Labels kept;
  for (const auto& [key, value] : annotations) {
    if (kube::scheduling_reads(key)) kept.set(key, value);
  }
  return kept;
}

}  // namespace

ColocationProfile::ColocationProfile(const kube::CustomObject& object, const kube::Inventory& inventory)
    : meta_(&object.meta),
      spec_(object.meta.document.root()["spec"]),
      pods_(kube::LabelSelector::decode(spec_["selector"])),
      namespaces_(kube::LabelSelector::decode(spec_["namespaceSelector"])),
      probability_(decode_probability(spec_["probability"])),
      priority_class_(find_priority_class(spec_["priorityClassName"].string(""), inventory)),
      doubt_(find_doubt()) {
  // A fault shows now, and not as that of the first pod that the profile selects.
  kube::Meta no_pod;
  kube::PodSpec no_spec;
  apply_to(no_pod, no_spec);
}

std::string ColocationProfile::find_doubt() const {
  bool has_only_selectors = true;
  for (const doc::Field member : spec_.members()) {
    if (!is_one_of(member.key(), {"selector", "namespaceSelector"})) has_only_selectors = false;
  }
  if (has_only_selectors && !meta_->is_raw()) return "has only its selectors in the input, as in an older snapshot";
  if (probability_ == 0) return {};
  if (probability_ < 100) return "applies by chance";
  for (const doc::Field new_key : spec_["annotationKeysMapping"].members()) {
    if (kube::scheduling_reads(new_key.string()) && !kube::scheduling_reads(new_key.key()))
      return fmt::format("copies the annotation {}, which is not kept", new_key.key());
  }
  const std::string_view field = unmodelled_patch_field(spec_["patch"]);
  return field.empty() ? "" : fmt::format("patches {}, which is not modelled", field);
}

bool ColocationProfile::selects(const kube::Labels& pod, const kube::Labels& ns) const {
  return kube::all_accept(pods_.requirements, pod) && kube::all_accept(namespaces_.requirements, ns);
}

bool ColocationProfile::keeps_resources() const {
  return meta_->annotations.find(annotation::skip_update_resources) != nullptr;
}

std::int32_t ColocationProfile::highest_priority() const {
  const auto patched = spec_["patch"]["spec"]["priority"].integer_in(INT32_MIN, INT32_MAX, INT32_MIN);
  return std::max(static_cast<std::int32_t>(patched), priority_class_ ? priority_class_->value : INT32_MIN);
}

std::optional<std::string> ColocationProfile::apply_to(kube::Meta& pod, kube::PodSpec& spec) const {
  if (probability_ == 0) return std::nullopt;
  for (const doc::Field value : spec_["labels"].members()) pod.labels.set(value.key(), value.string(""));
  for (const doc::Field value : spec_["annotations"].members()) pod.annotations.set(value.key(), value.string(""));
  copy_to_new_keys(spec_["labelKeysMapping"], pod.labels);
  copy_to_new_keys(spec_["annotationKeysMapping"], pod.annotations);
  for (const doc::Field suffix : spec_["labelSuffixes"].members()) {
    if (const std::string* value = pod.labels.find(suffix.key())) pod.labels.set(suffix.key(), *value + suffix.text());
  }
  if (!spec_["schedulerName"].string("").empty()) spec.scheduler_name = spec_["schedulerName"].string();
  if (const doc::Field qos = spec_["qosClass"]; !qos.string("").empty()) {
    qos.choice({"LSE", "LSR", "LS", "BE", "SYSTEM"});
    pod.labels.set(label::qos_class, qos.string());
  }
  if (const std::string_view class_name = spec_["priorityClassName"].string(""); !class_name.empty()) {
    if (!priority_class_) return fmt::format("PriorityClass.scheduling.k8s.io \"{}\" not found", class_name);
    spec.priority_class = class_name;
    spec.priority = priority_class_->value;
    spec.may_preempt = priority_class_->may_preempt;
  }
  if (const doc::Field priority = spec_["koordinatorPriority"])
    pod.labels.set(label::priority, std::to_string(priority.integer_in(INT32_MIN, INT32_MAX)));
  apply_profile_patch(spec_["patch"], pod, spec);
  pod.annotations = those_that_scheduling_reads(pod.annotations);
  return std::nullopt;
}

}  // namespace koord::koordinator
