#include "kube/write/snapshot_trimmer.hpp"

#include <algorithm>

#include "doc/read.hpp"
#include "kube/api/last_applied.hpp"
#include "kube/api/template_digest.hpp"

namespace koord::kube {
namespace {

/// The kinds that have a pod template, and the others that load.cpp patches when a manifest is applied.
bool gets_annotations(std::string_view kind) {
  constexpr std::string_view kinds[] = {"CloneSet",
                                        "Rollout",
                                        "ControllerRevision",
                                        "CronJob",
                                        "DaemonSet",
                                        "Deployment",
                                        "Job",
                                        "Namespace",
                                        "PriorityClass",
                                        "ReplicaSet",
                                        "ReplicationController",
                                        "ResourceQuota",
                                        "RuntimeClass",
                                        "StatefulSet",
                                        "StorageClass"};
  return std::ranges::count(kinds, kind) > 0;
}

template <typename Write>
doc::Document document_of(Write write) {
  return doc::parse_json(doc::json_text(write), "a trimmed object");
}

/// Writes a member of a merge patch that sets an annotation of the object at the end of `path`.
void put_annotation(doc::Writer& patch, std::vector<std::string_view> path, std::string_view key,
                    std::string_view value) {
  path.insert(path.end(), {"metadata", "annotations"});
  for (const std::string_view step : path) patch.key(step).begin_object();
  patch.member(key, value);
  for (std::size_t open = path.size(); open > 0; --open) patch.end();
}

/// It is empty if the object has no template, or one that was trimmed before and left no digest.
std::string digest_annotation(const doc::Field& whole, const doc::Field& trimmed, std::string_view kind) {
  try {
    const doc::Field pod = template_of(trimmed, kind);
    const std::string digest = pod ? template_digest(whole, kind) : "";
    return digest.empty() ? "" : digest_annotation_for(pod.value(), digest, kind);
  } catch (const Error&) {
    if (kind != "ControllerRevision") throw;
    return {};  // The revisions of other controllers may hold anything.
  }
}

}  // namespace

SnapshotTrimmer::SnapshotTrimmer(doc::Writer& out, std::string_view kind, std::vector<std::string> annotation_prefixes)
    : out_(out),
      kind_(kind),
      annotation_prefixes_(std::move(annotation_prefixes)),
      filter_(out, kind, annotation_prefixes_) {}

void SnapshotTrimmer::write_object(std::string_view api_version, const doc::Field& object) {
  begin_object(true).member("apiVersion", api_version).member("kind", kind_);
  for (const doc::Value& field : object.value().children()) {
    if (field.key() != "apiVersion" && field.key() != "kind") member(field.key(), field);
  }
  end();
}

void SnapshotTrimmer::open(doc::Type type, bool flat) {
  if (depth_ == 0 && type == doc::Type::object && gets_annotations(kind_)) {
    gatherer_ = doc::compact_json_writer(gathered_);
    is_flat_ = flat;
  }
  ++depth_;
  if (type == doc::Type::array) {
    next().begin_array(flat);
  } else {
    next().begin_object(flat);
  }
}

void SnapshotTrimmer::close() {
  next().end();
  --depth_;
  if (depth_ > 0 || !gatherer_) return;
  gatherer_.reset();
  const doc::Document whole = doc::parse_json(gathered_.take(), kind_);
  write_with_annotations(whole.root());
}

void SnapshotTrimmer::put_literal(std::string_view text) {
  // A number's text is written as it is, and so are true, false and null.
  next().value(doc::Value(doc::Type::number, text, 0));
}

void SnapshotTrimmer::write_with_annotations(const doc::Field& whole) {
  const doc::Document trimmed =
      document_of([&](doc::Writer& out) { SnapshotFilter(out, kind_, annotation_prefixes_).value(whole.value()); });
  const doc::Document patch = document_of([&](doc::Writer& out) {
    out.begin_object();
    if (const LastApplied last = LastApplied::of_live(whole, kind_); !last.fields.empty()) {
      put_annotation(out, {}, last_applied_annotation, last.text());
    }
    if (const std::string digest = digest_annotation(whole, trimmed.root(), kind_); !digest.empty()) {
      put_annotation(out, template_path(kind_), template_digest_annotation, digest);
    }
    out.end();
  });

  out_.begin_object(is_flat_);
  for (const doc::Value& member : trimmed.root().value().children()) {
    if (const doc::Value* change = patch.root().value().find(member.key())) {
      out_.key(member.key()).patched(member, *change);
    } else {
      out_.member(member.key(), member);
    }
  }
  out_.end();
}

}  // namespace koord::kube
