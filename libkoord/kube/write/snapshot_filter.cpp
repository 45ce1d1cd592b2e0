#include "kube/write/snapshot_filter.hpp"

#include <algorithm>

#include "kube/api/template_digest.hpp"
#include "kube/api/workload.hpp"
#include "kube/write/snapshot_kinds.hpp"

namespace koord::kube {

SnapshotFilter::SnapshotFilter(doc::Writer& out, std::string_view kind, std::vector<std::string> annotation_prefixes)
    : out_(out), fields_(snapshot_fields_of(kind)), annotation_prefixes_(std::move(annotation_prefixes)) {}

void SnapshotFilter::open(doc::Type type, bool flat) {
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

void SnapshotFilter::close() {
  if (containers_.back().is_begun) out_.end();
  containers_.pop_back();
}

void SnapshotFilter::put_key(std::string_view name) {
  Container& object = containers_.back();
  rule_of_last_key_ = rule_for_member(object.rule, name);
  if (!keeps_next_value()) return;
  if (!object.is_begun) out_.key("annotations").begin_object();
  object.is_begun = true;
  out_.key(name);
}

void SnapshotFilter::put_string(std::string_view text) {
  if (keeps_next_value()) out_.value(text);
}

void SnapshotFilter::put_literal(std::string_view text) {
  // A number's text is written as it is, and so are true, false and null.
  if (keeps_next_value()) out_.value(doc::Value(doc::Type::number, text, 0));
}

SnapshotFilter::Rule SnapshotFilter::rule_for_member(const Rule& parent, std::string_view name) const {
  using Keep = Rule::Keep;
  if (parent.keep == Keep::some_annotations) return {keeps_annotation(name) ? Keep::all : Keep::nothing};
  if (parent.keep != Keep::listed_fields) return parent;
  if (parent.fields == &fields_ && (name == "apiVersion" || name == "kind")) return {Keep::all};
  const doc::Value* listed = parent.fields->find(name);
  if (listed == nullptr) return {Keep::nothing};
  if (name == "annotations") return {Keep::some_annotations};
  return listed->type() == doc::Type::object ? Rule{Keep::listed_fields, listed} : Rule{Keep::all};
}

SnapshotFilter::Rule SnapshotFilter::rule_for_next_value() const {
  if (containers_.empty()) return {Rule::Keep::listed_fields, &fields_};
  return containers_.back().is_array ? containers_.back().rule : rule_of_last_key_;
}

bool SnapshotFilter::keeps_next_value() const {
  const Rule::Keep keep = rule_for_next_value().keep;
  return keep == Rule::Keep::all || keep == Rule::Keep::listed_fields;
}

bool SnapshotFilter::keeps_annotation(std::string_view key) const {
  // It is a copy of the whole object, environment and all.
  if (key == "kubectl.kubernetes.io/last-applied-configuration") return false;
  constexpr std::string_view for_controllers[] = {deletion_cost_annotation, desired_replicas_annotation,
                                                  max_replicas_annotation, restarted_at_annotation,
                                                  template_generation_annotation};
  // The trimmer works it out afresh, and a pod that was made from a trimmed template has no use for it.
  if (key == template_digest_annotation) return false;
  return scheduling_reads(key) || pod_security_reads(key) || std::ranges::count(for_controllers, key) > 0 ||
         std::ranges::any_of(annotation_prefixes_, [&](const std::string& prefix) { return key.starts_with(prefix); });
}

}  // namespace koord::kube
