// The rules are those of the Validate*Update functions in pkg/apis/*/validation/validation.go.

#include "kube/admission/update.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/last_applied.hpp"
#include "kube/api/stored_form.hpp"
#include "kube/api/template_digest.hpp"

namespace koord::kube {
namespace {

constexpr const char* immutable = "differs from the cluster's, and the field is immutable";
constexpr const char* recreate_hint = "keep its value, or delete the object first";

[[noreturn]] void refuse_change(const doc::Field& field) { field.fail(immutable, recreate_hint); }

struct ImmutableField {
  /// Whether a live object that lacks the field is known not to have it.
  enum class Absence { certain, unknown_in_first_snapshots, unknown };

  std::string_view kind;
  std::string_view path;
  std::string_view default_value = {};
  Absence absence = Absence::certain;
};

using enum ImmutableField::Absence;
constexpr ImmutableField immutable_fields[] = {
    {"Deployment", "spec.selector"},
    {"ReplicaSet", "spec.selector"},
    {"DaemonSet", "spec.selector"},
    {"StatefulSet", "spec.selector"},
    {"StatefulSet", "spec.serviceName", "", unknown_in_first_snapshots},
    {"StatefulSet", "spec.podManagementPolicy", "OrderedReady"},
    {"Job", "spec.completionMode", "NonIndexed"},
    {"Job", "spec.managedBy"},
    {"Job", "spec.backoffLimitPerIndex", "", unknown_in_first_snapshots},
    {"Job", "spec.successPolicy", "", unknown_in_first_snapshots},
    {"PriorityClass", "value"},
    {"PriorityClass", "preemptionPolicy", "PreemptLowerPriority"},
    {"RuntimeClass", "handler", "", unknown},
    {"ResourceQuota", "spec.scopes"},
    {"StorageClass", "provisioner"},
    {"StorageClass", "volumeBindingMode", "Immediate"},
    {"StorageClass", "reclaimPolicy", "Delete", unknown},
    {"StorageClass", "parameters", "", unknown},
};

doc::Field field_at(doc::Field object, std::string_view path) {
  for (const std::string_view key : split(path, ".")) object = object[key];
  return object;
}

std::string form_of(const doc::Field& field, const ImmutableField& rule) {
  if (!field || (!rule.default_value.empty() && field.value().text() == rule.default_value)) return {};
  if (rule.path == "spec.backoffLimitPerIndex") return std::to_string(field.integer());
  if (rule.path != "spec.scopes") return stored_form(field.value());
  std::vector<std::string> scopes = field.strings();
  std::ranges::sort(scopes);
  return join(scopes, ",");
}

void check_immutable_fields(const doc::Field& updated, const doc::Field& live, std::string_view kind) {
  for (const ImmutableField& rule : immutable_fields) {
    if (rule.kind != kind) continue;
    const doc::Field before = field_at(live, rule.path), after = field_at(updated, rule.path);
    const bool may_be_left_out =
        rule.absence == unknown || (rule.absence == unknown_in_first_snapshots && is_from_first_snapshots(live, kind));
    if (!before && may_be_left_out) continue;
    if (form_of(before, rule) != form_of(after, rule)) refuse_change(after);
  }
}

/// A snapshot has only this much of a claim template.
bool look_the_same(const doc::Field& before, const doc::Field& after) {
  return before["metadata"]["name"].string() == after["metadata"]["name"].string() &&
         Labels::decode(before["metadata"]["labels"]) == Labels::decode(after["metadata"]["labels"]) &&
         ClaimSpec::decode(before["spec"]) == ClaimSpec::decode(after["spec"]);
}

void check_claim_templates(const doc::Field& updated, const doc::Field& live) {
  const doc::Field before = live["spec"]["volumeClaimTemplates"], after = updated["spec"]["volumeClaimTemplates"];
  if (before.items().size() != after.items().size()) refuse_change(after);
  for (std::size_t at = 0; at < after.items().size(); ++at) {
    if (!look_the_same(before.items()[at], after.items()[at])) refuse_change(after.items()[at]);
  }
  if (has_trimmed_template(live, "StatefulSet")) return;
  if (stored_form(before.value()) != stored_form(after.value())) refuse_change(after);
}

/// Each rule's action and what it matches. A condition's status is True unless it says otherwise.
std::vector<std::string> failure_rules(const doc::Field& job) {
  return doc::decode_each(job["spec"]["podFailurePolicy"]["rules"], [](const doc::Field& rule) {
    std::string text = rule["action"].text() + stored_form(rule["onExitCodes"].value());
    for (const doc::Field condition : rule["onPodConditions"].items()) {
      text += fmt::format(" {}={}", condition["type"].string(""), condition["status"].string("True"));
    }
    return text;
  });
}

void check_job(const Workload& updated, const Workload& live) {
  const doc::Field before = live.meta.document.root(), after = updated.meta.document.root();
  const bool is_elastic = updated.is_indexed && updated.completions == updated.parallelism;
  if (updated.completions != live.completions && !is_elastic) refuse_change(after["spec"]["completions"]);
  if (!is_from_first_snapshots(before, "Job") && failure_rules(before) != failure_rules(after)) {
    refuse_change(after["spec"]["podFailurePolicy"]);
  }
}

/// Until a suspended Job first starts, a queue may still say where its pods go.
bool may_be_steered(const doc::Field& job) {
  return job["spec"]["suspend"].boolean(false) && !job["status"]["startTime"];
}

/// Returns whether the manifest leaves the live template as it is.
bool check_template(const Workload& manifest, const Workload& live) {
  const std::string_view kind = manifest.kind_name();
  const doc::Field live_object = live.meta.document.root();
  const std::string last_digest = LastApplied::of_live(live_object, kind).template_digest;
  const bool is_known = !manifest.template_digest.empty();
  const bool is_same = is_known && manifest.template_digest == live.template_digest;
  const bool is_reapplied = is_known && manifest.template_digest == last_digest;
  if (manifest.kind != Workload::Kind::job) return is_reapplied && !is_same;
  if (is_same || is_reapplied) return true;

  // Webhooks add to a Job's template, so a digest alone does not show that the manifest changed.
  const doc::Field before = template_of(live_object, kind), after = template_of(manifest.meta.document.root(), kind);
  const Leeway leeway{.longer_lists = true, .missing_members = has_trimmed_template(live_object, kind)};
  if (may_be_steered(live_object)) {
    const doc::Field containers = after["spec"]["containers"];
    if (!already_holds(before["spec"]["containers"].value(), containers.value(), leeway)) refuse_change(containers);
    return false;
  }
  const bool has_other_manifest = is_known && !last_digest.empty() && manifest.meta.is_raw();
  if (has_other_manifest || !already_holds(before.value(), after.value(), leeway)) refuse_change(after);
  return true;
}

void note_replicas(const Workload& updated, const doc::Field& manifest, Notes& notes) {
  if (!updated.has_replicas() || manifest["spec"]["replicas"]) return;
  if (updated.keeps_replicas) {
    notes.assume("replicas-kept", fmt::format("{} does not set replicas, so it keeps the cluster's {}", updated.title(),
                                              updated.replicas));
  } else if (updated.replicas != updated.live->replicas) {
    notes.warn("replicas-reset", manifest["spec"]["replicas"].place(),
               fmt::format("the last manifest set it and this one does not, so applying it scales from {} to 1",
                           updated.live->replicas));
  }
}

bool includes(const ResourceList& all, const ResourceList& some) {
  return std::ranges::all_of(some, [&](const ResourceList::Entry& entry) {
    return all.find(entry.first) != nullptr && all[entry.first] == entry.second;
  });
}

/// Takes the manifest's images. Returns the path of a field that may not change, or nothing.
std::string update_containers(std::vector<Container>& running, const std::vector<Container>& wanted,
                              std::string_view list) {
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const auto own = std::ranges::find(running, wanted[at].name, &Container::name);
    if (own == running.end()) return fmt::format("{}[{}].name", list, at);
    if (!includes(own->requests, wanted[at].requests) || !includes(own->limits, wanted[at].limits)) {
      return fmt::format("{}[{}].resources", list, at);
    }
    own->image = wanted[at].image;
  }
  return {};
}

/// The path of a field in which the manifest contradicts the pod. Admission adds to a pod, so what only the pod has
/// proves nothing.
std::string_view contradiction(const PodSpec& running, const PodSpec& wanted) {
  const auto differs = [](const std::string& own, const std::string& set) { return !set.empty() && set != own; };
  const auto has_volume = [&](const Volume& volume) {
    return std::ranges::any_of(running.volumes,
                               [&](const Volume& own) { return own.name == volume.name && own.claim == volume.claim; });
  };
  if (!includes(running.requests, wanted.requests) || !includes(running.limits, wanted.limits)) return "resources";
  if (differs(running.priority_class, wanted.priority_class)) return "priorityClassName";
  if (differs(running.runtime_class, wanted.runtime_class)) return "runtimeClassName";
  if (wanted.scheduler_name != "default-scheduler" && wanted.scheduler_name != running.scheduler_name) {
    return "schedulerName";
  }
  if (wanted.host_network && !running.host_network) return "hostNetwork";
  if (!std::ranges::all_of(wanted.volumes, has_volume)) return "volumes";
  if (wanted.spread.size() > running.spread.size()) return "topologySpreadConstraints";
  if (wanted.pod_affinity.required.size() > running.pod_affinity.required.size() ||
      wanted.pod_anti_affinity.required.size() > running.pod_anti_affinity.required.size()) {
    return "affinity";
  }
  // The nodes of a pod that is still gated may be narrowed down.
  if (!running.scheduling_gates.empty()) return {};
  if (!running.node_selector.includes(wanted.node_selector)) return "nodeSelector";
  if (wanted.node_affinity.required && !running.node_affinity.required) return "affinity";
  return {};
}

}  // namespace

void take_identity(Meta& updated, const Meta& manifest, const Meta& live, doc::Document document) {
  updated.ns = manifest.ns;
  updated.uid = manifest.uid;
  updated.source = manifest.source;
  updated.created = live.created;
  updated.terminating = live.terminating;
  updated.is_update = true;
  updated.document = std::move(document);
}

doc::Document applied_over(const doc::Field& manifest, const doc::Field& live, std::string_view kind) {
  doc::Document updated = patched_object(live, manifest, kind, false);
  check_immutable_fields(updated.root(), live, kind);
  return updated;
}

Workload applied_over(const Workload& manifest, std::shared_ptr<const Workload> live, SpecPool& specs, Notes& notes) {
  const std::string_view kind = manifest.kind_name();
  const doc::Field written = manifest.meta.document.root(), before = live->meta.document.root();
  const bool keeps_template = check_template(manifest, *live);
  const doc::Document document = patched_object(before, written, kind, keeps_template);
  const doc::Field after = document.root();
  check_immutable_fields(after, before, kind);
  if (manifest.kind == Workload::Kind::stateful_set) check_claim_templates(after, before);

  Workload updated =
      Workload::decode(after, manifest.kind, specs, notes, static_cast<bool>(manifest.pod.meta.document.root()));
  take_identity(updated.meta, manifest.meta, live->meta, document);
  updated.pod.has_stored_template = keeps_template ? live->pod.has_stored_template : manifest.pod.has_stored_template;
  if (manifest.kind == Workload::Kind::job) check_job(updated, *live);
  if (keeps_template) {
    updated.template_digest = live->template_digest;
    updated.pod.security = live->pod.security;
  }
  // The API server drops this field of a StatefulSet unless a feature gate is on, and then it always fills it in.
  if (manifest.kind == Workload::Kind::stateful_set &&
      !before["spec"]["updateStrategy"]["rollingUpdate"]["maxUnavailable"]) {
    updated.rollout.max_unavailable = {1};
  }
  updated.template_generation = live->template_generation;
  updated.keeps_replicas =
      !written["spec"]["replicas"] && !LastApplied::of_live(before, kind).fields.contains("spec.replicas");
  updated.live = std::move(live);
  note_replicas(updated, written, notes);
  return updated;
}

Pod applied_over(const Pod& manifest, const Pod& live, SpecPool& specs) {
  const PodSpec& wanted = *manifest.spec;
  PodSpec spec = *live.spec;
  std::string fixed = update_containers(spec.containers, wanted.containers, "containers");
  if (fixed.empty()) fixed = update_containers(spec.init_containers, wanted.init_containers, "initContainers");
  if (fixed.empty()) fixed = contradiction(spec, wanted);
  if (fixed.empty() && !manifest.node_name.empty() && manifest.node_name != live.node_name) fixed = "nodeName";
  if (!fixed.empty()) throw Error::bad_input(immutable, manifest.meta.place("Pod", "spec." + fixed), recreate_hint);

  for (const Toleration& toleration : wanted.tolerations) {
    const auto own = std::ranges::find_if(spec.tolerations, [&](Toleration other) {
      other.seconds = toleration.seconds;
      return other == toleration;
    });
    if (own == spec.tolerations.end()) {
      spec.tolerations.push_back(toleration);
    } else {
      own->seconds = toleration.seconds;
    }
  }
  if (!spec.scheduling_gates.empty()) {
    for (const auto& [key, value] : wanted.node_selector) spec.node_selector.set(key, value);
    if (wanted.node_affinity.required) spec.node_affinity = wanted.node_affinity;
    std::erase_if(spec.scheduling_gates,
                  [&](const std::string& gate) { return std::ranges::count(wanted.scheduling_gates, gate) == 0; });
  }
  Pod updated = live;
  updated.spec = specs.intern(std::move(spec));
  updated.meta.is_update = true;
  for (const auto& [key, value] : manifest.meta.labels) updated.meta.labels.set(key, value);
  for (const auto& [key, value] : manifest.meta.annotations) updated.meta.annotations.set(key, value);
  return updated;
}

VolumeClaim applied_over(const VolumeClaim& manifest, const VolumeClaim& live) {
  const auto refuse = [&](std::string_view field, std::string message = immutable) {
    throw Error::bad_input(std::move(message),
                           manifest.meta.place("PersistentVolumeClaim", fmt::format("spec.{}", field)), recreate_hint);
  };
  const ClaimSpec &before = live.spec, &after = manifest.spec;
  if (after.storage_class && before.storage_class && after.storage_class != before.storage_class) {
    refuse("storageClassName");
  }
  if (after.access_modes != 0 && after.access_modes != before.access_modes) refuse("accessModes");
  if (manifest.names_volume_mode && after.is_block != before.is_block) refuse("volumeMode");
  if (!after.selector.is_null && after.selector != before.selector) refuse("selector");
  if (!after.volume_name.empty() && !before.volume_name.empty() && after.volume_name != before.volume_name) {
    refuse("volumeName");
  }

  VolumeClaim updated = live;
  updated.meta.is_update = true;
  for (const auto& [key, value] : manifest.meta.labels) updated.meta.labels.set(key, value);
  if (after.size == before.size) return updated;
  constexpr std::string_view size = "resources.requests.storage";
  if (before.volume_name.empty()) refuse(size, "is immutable until the claim is bound");
  // An expansion that failed may be taken back in part.
  if (after.size < before.size && after.size <= live.capacity.value_or(before.size)) {
    refuse(size, fmt::format("is less than the cluster's {}, and a claim cannot shrink", before.size.text()));
  }
  if (after.size > before.size) updated.expands_to = {after.size, manifest.meta.source};
  return updated;
}

void check_expansions(const Inventory& inventory) {
  for (const VolumeClaim& claim : inventory.volume_claims) {
    if (!claim.expands_to) continue;
    const StorageClass* storage = inventory.storage_classes.find(claim.class_name());
    const bool may_expand = storage != nullptr ? storage->may_allow_expansion : !claim.class_name().empty();
    if (may_expand) continue;
    Meta manifest = claim.meta;
    manifest.source = claim.expands_to->source;
    throw Error::bad_input(
        fmt::format("is more than the cluster's {}, and the claim cannot be resized", claim.spec.size.text()),
        manifest.place("PersistentVolumeClaim", "spec.resources.requests.storage"),
        "that needs a StorageClass with allowVolumeExpansion");
  }
}

}  // namespace koord::kube
