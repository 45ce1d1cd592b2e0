#include "kube/api/last_applied.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "doc/read.hpp"
#include "kube/api/child_index.hpp"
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
  for (const std::string_view word : split(text.substr(colon + 1), " ")) {
    if (word.starts_with('+')) {
      last.foreign.emplace(word.substr(1));
    } else {
      last.fields.emplace(word);
    }
  }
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
    if (kind != "Job")
      last.foreign = foreign_fields_of(template_of(live, kind).value(), template_of(manifest.root(), kind).value());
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

class Patcher {
 public:
  Patcher(const LastApplied& last, doc::TreeBuilder& tree) : last_(last), tree_(tree) {}

  Value merged(const Value& live, const Value& manifest, const std::string& parent) {
    const ChildIndex in_live(live), in_manifest(manifest);
    std::vector<Value> members;
    for (const Value& member : manifest.children()) {
      const std::string path = path_to(parent, member.key());
      const Value* own = in_live.find(member.key());
      const bool is_merged = own != nullptr && own->type() == Type::object && member.type() == Type::object &&
                             !is_taken_whole(path) && !changes_type(*own, member);
      members.push_back(is_merged ? merged(*own, member, path) : member);
    }
    for (const Value& member : live.children()) {
      const std::string path = path_to(parent, member.key());
      if (in_manifest.find(member.key()) != nullptr || !may_stay(parent, member.key())) continue;
      if (!last_.fields.contains(path)) members.push_back(member);
    }
    return tree_.like(manifest, members);
  }

 private:
  /// A strategy of another type keeps none of the old one's settings.
  static bool changes_type(const Value& live, const Value& manifest) {
    const Value *before = live.find("type"), *after = manifest.find("type");
    return live.key() != "labels" && before != nullptr && after != nullptr && before->text() != after->text();
  }

  const LastApplied& last_;
  doc::TreeBuilder& tree_;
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

std::string LastApplied::text() const {
  return fmt::format("{}:{}{}{}", template_digest, join(fields, " "), foreign.empty() ? "" : " +", join(foreign, " +"));
}

doc::Document patched_object(const doc::Field& live, const doc::Field& manifest, std::string_view kind,
                             bool keeps_template) {
  using Path = std::vector<std::string_view>;
  const LastApplied last = LastApplied::of_live(live, kind);
  LastApplied next = LastApplied::of_manifest(manifest, kind);
  doc::TreeBuilder tree(manifest.value().line());
  Value object = Patcher(last, tree).merged(live.value(), manifest.value(), "");
  // An export may be of a later moment than the dump.
  if (live["status"] && !(manifest["metadata"]["uid"] && manifest["status"])) {
    object = tree.with(object, Path{"status"}, live["status"].value());
  }

  if (const doc::Field pod = template_of(manifest, kind)) {
    Path path = template_path(kind);
    const doc::Field live_pod = template_of(live, kind);
    if (keeps_template) {
      object = tree.with(object, path, live_pod.value());
      next.foreign = last.foreign;
    } else if (!last.foreign.empty() && !manifest["metadata"]["uid"]) {
      MergedTemplate merged = with_foreign_fields(pod.value(), live_pod.value(), last.foreign, tree);
      object = tree.with(object, path, merged.pod);
      next.foreign = std::move(merged.foreign);
    }
    doc::Field restarted_at = pod["metadata"]["annotations"][restarted_at_annotation];
    if (!restarted_at) restarted_at = live_pod["metadata"]["annotations"][restarted_at_annotation];
    path.insert(path.end(), {"metadata", "annotations", restarted_at_annotation});
    if (restarted_at) object = tree.with(object, path, restarted_at.value());
  }

  object = tree.with(object, Path{"metadata", "annotations", last_applied_annotation}, tree.string(next.text()));
  return doc::TreeBuilder::document(object, manifest, kind);
}

}  // namespace koord::kube
