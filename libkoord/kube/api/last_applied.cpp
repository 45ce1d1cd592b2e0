#include "kube/api/last_applied.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "kube/api/meta.hpp"
#include "kube/api/stored_form.hpp"
#include "kube/api/template_digest.hpp"

namespace koord::kube {
namespace {

using doc::Type;
using doc::Value;

constexpr std::string_view kubectl_annotation = "kubectl.kubernetes.io/last-applied-configuration";

std::string path_to(std::string_view parent, std::string_view key) {
  return parent.empty() ? std::string(key) : fmt::format("{}.{}", parent, key);
}

/// Whether a manifest's value replaces the live one, rather than being merged with it.
bool is_taken_whole(std::string_view path) {
  return path == "spec.template" || path == "spec.jobTemplate" || path == "spec.selector" || path == "parameters";
}

/// Whether the live member stays when no manifest names it.
bool may_stay(std::string_view parent, std::string_view key) {
  if (parent == "metadata") return key == "labels" || key == "annotations" || key == "uid";
  if (parent == "metadata.annotations") return scheduling_reads(key) && key != last_applied_annotation;
  return true;
}

void add_paths(const Value& object, const std::string& parent, std::set<std::string, std::less<>>& paths) {
  for (const Value& member : object.children()) {
    const std::string path = path_to(parent, member.key());
    if (member.type() == Type::null || path == "status" || path == "metadata.uid" || !may_stay(parent, member.key()))
      continue;
    paths.insert(path);
    if (member.type() == Type::object && !is_taken_whole(path)) add_paths(member, path, paths);
  }
}

LastApplied parse_own_annotation(std::string_view text) {
  LastApplied last;
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return last;
  last.template_digest = text.substr(0, colon);
  for (const std::string_view path : split(text.substr(colon + 1), " ")) last.fields.emplace(path);
  return last;
}

LastApplied parse_kubectl_annotation(std::string_view text, const doc::Field& live, std::string_view kind) {
  try {
    const doc::Document manifest = doc::parse_json(text, std::string(kubectl_annotation));
    LastApplied last = LastApplied::of_manifest(manifest.root(), kind);
    // A Job's template cannot be edited, so whatever differs is a webhook's doing, and would be done again.
    if (kind != "Job" && !already_holds(template_of(live, kind).value(), template_of(manifest.root(), kind).value())) {
      last.template_digest.clear();
    }
    return last;
  } catch (const Error&) {
    return {};  // Anyone may write anything into an annotation.
  }
}

/// Helm and Flux remember the last manifest where no dump shows it. It is taken to have set those fields that hardly
/// anyone sets by hand. Replicas, pausing and a StatefulSet's partition often are.
LastApplied presumed_of_release_tools(const doc::Field& live) {
  constexpr std::string_view set_by_manifests[] = {
      "allowedTopologies", "globalDefault",      "overhead",      "scheduling",
      "spec.backoffLimit", "spec.hard",          "spec.ordinals", "spec.persistentVolumeClaimRetentionPolicy",
      "spec.strategy",     "spec.updateStrategy"};
  const doc::Field labels = live["metadata"]["labels"];
  LastApplied last;
  if (labels["app.kubernetes.io/managed-by"].string("") != "Helm" && !labels["kustomize.toolkit.fluxcd.io/name"])
    return last;
  const bool is_partitioned = live["spec"]["updateStrategy"]["rollingUpdate"]["partition"].integer(0) > 0;
  add_paths(live.value(), "", last.fields);
  std::erase_if(last.fields, [&](std::string_view path) {
    if (is_partitioned && path.starts_with("spec.updateStrategy")) return true;
    return std::ranges::none_of(set_by_manifests, [&](std::string_view field) {
      return path == field || (path.starts_with(field) && path[field.size()] == '.');
    });
  });
  return last;
}

/// Builds a tree out of parts of others.
class Patcher {
 public:
  explicit Patcher(const LastApplied& last) : last_(last) {}

  Value merged(const Value& live, const Value& manifest, const std::string& parent) {
    std::vector<Value> members;
    for (const Value& member : manifest.children()) {
      const std::string path = path_to(parent, member.key());
      const Value* own = live.find(member.key());
      const bool is_merged = own != nullptr && own->type() == Type::object && member.type() == Type::object &&
                             !is_taken_whole(path) && !changes_type(*own, member);
      members.push_back(is_merged ? merged(*own, member, path) : member);
    }
    for (const Value& member : live.children()) {
      const std::string path = path_to(parent, member.key());
      if (manifest.find(member.key()) != nullptr || !may_stay(parent, member.key())) continue;
      if (!last_.fields.contains(path)) members.push_back(member);
    }
    return object_like(manifest, members);
  }

  /// `object` with `value` at the end of `path`.
  Value with(const Value& object, std::span<const std::string_view> path, Value value) {
    if (path.size() > 1) {
      const Value* inner = object.find(path.front());
      value = with(inner != nullptr ? *inner : Value(), path.subspan(1), value);
    }
    value.set_key(path.front());
    std::vector<Value> members(object.children().begin(), object.children().end());
    const auto known = std::ranges::find(members, path.front(), &Value::key);
    if (known != members.end()) {
      *known = value;
    } else {
      members.push_back(value);
    }
    return object_like(object, members);
  }

 private:
  /// A strategy of another type keeps none of the old one's settings.
  static bool changes_type(const Value& live, const Value& manifest) {
    const Value *before = live.find("type"), *after = manifest.find("type");
    return live.key() != "labels" && before != nullptr && after != nullptr && before->text() != after->text();
  }

  Value object_like(const Value& model, std::span<const Value> members) {
    Value object(Type::object, std::span<const Value>(arena_.copy(members)), model.line());
    object.set_key(model.key());
    return object;
  }

  const LastApplied& last_;
  Arena arena_;
};

}  // namespace

LastApplied LastApplied::of_manifest(const doc::Field& manifest, std::string_view kind) {
  LastApplied last;
  add_paths(manifest.value(), "", last.fields);
  if (template_of(manifest, kind)) last.template_digest = kube::template_digest(manifest, kind);
  return last;
}

LastApplied LastApplied::of_live(const doc::Field& live, std::string_view kind) {
  const doc::Field annotations = live["metadata"]["annotations"];
  if (const doc::Field own = annotations[last_applied_annotation]) return parse_own_annotation(own.string());
  if (!live["metadata"]["uid"]) return of_manifest(live, kind);
  if (const doc::Field text = annotations[kubectl_annotation])
    return parse_kubectl_annotation(text.string(), live, kind);
  return presumed_of_release_tools(live);
}

std::string LastApplied::text() const { return fmt::format("{}:{}", template_digest, join(fields, " ")); }

doc::Document patched_object(const doc::Field& live, const doc::Field& manifest, std::string_view kind,
                             bool keeps_template) {
  using Path = std::vector<std::string_view>;
  const LastApplied last = LastApplied::of_live(live, kind);
  Patcher patcher(last);
  Value object = patcher.merged(live.value(), manifest.value(), "");
  // An export may be of a later moment than the dump.
  if (live["status"] && !(manifest["metadata"]["uid"] && manifest["status"])) {
    object = patcher.with(object, Path{"status"}, live["status"].value());
  }

  if (const doc::Field pod = template_of(manifest, kind)) {
    Path path = template_path(kind);
    const doc::Field live_pod = template_of(live, kind);
    if (keeps_template) object = patcher.with(object, path, live_pod.value());
    doc::Field restarted_at = pod["metadata"]["annotations"][restarted_at_annotation];
    if (!restarted_at) restarted_at = live_pod["metadata"]["annotations"][restarted_at_annotation];
    path.insert(path.end(), {"metadata", "annotations", restarted_at_annotation});
    if (restarted_at) object = patcher.with(object, path, restarted_at.value());
  }

  const std::string remembered = LastApplied::of_manifest(manifest, kind).text();
  object = patcher.with(object, Path{"metadata", "annotations", last_applied_annotation},
                        Value(Type::string, std::string_view(remembered), object.line()));
  const doc::Origin origin{.file = manifest.origin()->file, .root = &object, .kind = kind};
  return doc::Document(doc::Field(origin));
}

}  // namespace koord::kube
