#include "kube/api/meta.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "kube/api/fields.hpp"
#include "kube/api/injection_switches.hpp"
#include "kube/api/manifest_rules.hpp"
#include "kube/api/template_digest.hpp"

namespace koord::kube {
namespace {

const std::string* lasting_file_name(std::string_view name) {
  thread_local const std::string* last = nullptr;
  if (last != nullptr && *last == name) return last;
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::scoped_lock lock(mutex);
  last = &*names.emplace(name).first;
  return last;
}

Owner decode_controller(const doc::Field& references) {
  for (const doc::Field reference : references.items()) {
    if (!reference["controller"].boolean(false)) continue;
    return {reference["apiVersion"].text(), std::string(reference["kind"].string()),
            std::string(reference["name"].string())};
  }
  return {};
}

void check_names(const doc::Field& metadata, Scope scope, NameRule rule) {
  if (const doc::Field name = metadata["name"]; !name.string("").empty()) check_name(name, name.string(), rule);
  if (const doc::Field prefix = metadata["generateName"]; !prefix.string("").empty()) {
    // Random letters follow, so it may end in a dash.
    std::string example = prefix.text();
    if (example.size() > 1 && example.back() == '-') example.back() = 'a';
    check_name(prefix, example, rule);
  }
  // kubectl drops the namespace of a cluster-wide object.
  if (const doc::Field ns = metadata["namespace"]; scope == Scope::namespaced && !ns.string("").empty()) {
    check_name(ns, ns.string(), NameRule::dns_label);
  }
}

Meta read_meta(const doc::Field& object, Scope scope, NameRule rule) {
  Meta meta = decode_template_meta(object);
  const doc::Field metadata = object["metadata"];
  meta.name = metadata["name"].string("");
  if (meta.name.empty() && metadata["generateName"].string("").empty()) metadata["name"].fail("is missing");
  if (meta.name.find('/') != std::string::npos) metadata["name"].fail("may not contain a slash");
  if (scope == Scope::namespaced) {
    meta.ns = metadata["namespace"].string("");
    if (meta.ns.empty()) meta.ns = "default";
  }
  meta.uid = metadata["uid"].string("");
  meta.controller = decode_controller(metadata["ownerReferences"]);
  if (const doc::Field created = metadata["creationTimestamp"]) {
    meta.created = created.timestamp();
    meta.has_creation_time = true;
  }
  if (const doc::Field deleted = metadata["deletionTimestamp"]) {
    meta.terminating = true;
    meta.deleted = deleted.timestamp();
    meta.deletion_grace = metadata["deletionGracePeriodSeconds"].integer_in(INT32_MIN, INT64_MAX / 2, 0);
  }
  if (!meta.is_raw()) return meta;
  check_names(metadata, scope, rule);
  if (const std::optional<HookEvents> events = HookEvents::decode(metadata["annotations"])) {
    meta.is_hook = true;
    meta.hook_events = *events;
  }
  return meta;
}

}  // namespace

bool scheduling_reads(std::string_view annotation) {
  constexpr std::string_view domains[] = {
      "koordinator.sh",
      "scheduling.sigs.k8s.io",
      "scheduler.alpha.kubernetes.io",
      "pv.kubernetes.io",
      "volume.kubernetes.io",
      "volume.beta.kubernetes.io",
      "storage.alpha.kubernetes.io",
      "storageclass.kubernetes.io",
      "storageclass.beta.kubernetes.io",
      "resource.kubernetes.io",
      "autoscaling.keda.sh",
      "cluster-autoscaler.kubernetes.io",
  };
  const std::string_view domain = annotation.substr(0, annotation.find('/'));
  const auto covers = [&](std::string_view known) {
    return domain == known || (domain.ends_with(known) && domain[domain.size() - known.size() - 1] == '.');
  };
  return annotation == "kubernetes.io/config.mirror" || annotation == "batch.kubernetes.io/job-index-failure-count" ||
         is_injection_switch(annotation) || std::ranges::any_of(domains, covers);
}

Source source_of(const doc::Field& object) {
  if (object.origin() == nullptr) return {};
  return {lasting_file_name(object.origin()->file), object.value().line()};
}

Place Meta::place(std::string_view kind, std::string field) const {
  return {source.file != nullptr ? *source.file : "", source.line, fmt::format("{} {}", kind, key()), std::move(field)};
}

Meta decode_template_meta(const doc::Field& object) {
  const doc::Field metadata = object["metadata"];
  Meta meta;
  meta.labels = Labels::decode(metadata["labels"]);
  for (const doc::Field annotation : metadata["annotations"].members()) {
    if (annotation.key() == template_digest_annotation) continue;
    if (scheduling_reads(annotation.key())) meta.annotations.set(annotation.key(), annotation.string(""));
  }
  meta.source = source_of(object);
  return meta;
}

Meta decode_meta(const doc::Field& object, std::string_view kind, Notes& notes) {
  const BuiltInKind& known = *find_built_in_kind(kind);
  check_fields(object, kind, notes);
  Meta meta = read_meta(object, known.scope, known.name_rule);
  if (meta.is_raw()) check_manifest_rules(object, kind);
  return meta;
}

Meta decode_meta_beside_spec(const doc::Field& pod, Notes& notes) {
  const BuiltInKind& known = *find_built_in_kind("Pod");
  check_fields_beside_spec(pod, notes);
  return read_meta(pod, known.scope, known.name_rule);
}

Meta decode_meta(const doc::Field& object, Scope scope, Notes& notes) {
  check_metadata_fields(object, notes);
  return read_meta(object, scope, NameRule::dns_subdomain);
}

}  // namespace koord::kube
