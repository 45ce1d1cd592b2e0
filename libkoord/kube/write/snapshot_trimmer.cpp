#include "kube/write/snapshot_trimmer.hpp"

#include <algorithm>

#include "kube/api/meta.hpp"
#include "kube/write/snapshot_kinds.hpp"

namespace koord::kube {

SnapshotTrimmer::SnapshotTrimmer(doc::Writer& out, std::string_view kind, std::vector<std::string> annotation_prefixes)
    : out_(out), fields_(snapshot_fields_of(kind)), annotation_prefixes_(std::move(annotation_prefixes)) {}

void SnapshotTrimmer::open(doc::Type type, bool flat) {
  Container container{rule_for_next_value(), type == doc::Type::array, keeps_next_value()};
  if (container.is_array && container.rule.keep == Rule::Keep::some_annotations) container.rule = {};
  containers_.push_back(container);
  if (!container.is_begun) return;
  if (container.is_array) {
    out_.begin_array(flat);
  } else {
    out_.begin_object(flat);
  }
}

void SnapshotTrimmer::close() {
  if (containers_.back().is_begun) out_.end();
  containers_.pop_back();
}

void SnapshotTrimmer::put_key(std::string_view name) {
  Container& object = containers_.back();
  rule_of_last_key_ = rule_for_member(object.rule, name);
  if (!keeps_next_value()) return;
  if (!object.is_begun) out_.key("annotations").begin_object();
  object.is_begun = true;
  out_.key(name);
}

void SnapshotTrimmer::put_string(std::string_view text) {
  if (keeps_next_value()) out_.value(text);
}

void SnapshotTrimmer::put_literal(std::string_view text) {
  // A number's text is written as it is, and so are true, false and null.
  if (keeps_next_value()) out_.value(doc::Value(doc::Type::number, text, 0));
}

SnapshotTrimmer::Rule SnapshotTrimmer::rule_for_member(const Rule& parent, std::string_view name) const {
  using Keep = Rule::Keep;
  if (parent.keep == Keep::some_annotations) return {keeps_annotation(name) ? Keep::all : Keep::nothing};
  if (parent.keep != Keep::listed_fields) return parent;
  if (parent.fields == &fields_ && (name == "apiVersion" || name == "kind")) return {Keep::all};
  const doc::Value* listed = parent.fields->find(name);
  if (listed == nullptr) return {Keep::nothing};
  if (name == "annotations") return {Keep::some_annotations};
  return listed->type() == doc::Type::object ? Rule{Keep::listed_fields, listed} : Rule{Keep::all};
}

SnapshotTrimmer::Rule SnapshotTrimmer::rule_for_next_value() const {
  if (containers_.empty()) return {Rule::Keep::listed_fields, &fields_};
  return containers_.back().is_array ? containers_.back().rule : rule_of_last_key_;
}

bool SnapshotTrimmer::keeps_next_value() const {
  const Rule::Keep keep = rule_for_next_value().keep;
  return keep == Rule::Keep::all || keep == Rule::Keep::listed_fields;
}

bool SnapshotTrimmer::keeps_annotation(std::string_view key) const {
  // It is a copy of the whole object, environment and all.
  if (key == "kubectl.kubernetes.io/last-applied-configuration") return false;
  return scheduling_reads(key) ||
         std::ranges::any_of(annotation_prefixes_, [&](const std::string& prefix) { return key.starts_with(prefix); });
}

}  // namespace koord::kube
