#pragma once

#include <memory>
#include <string>
#include <vector>

#include "doc/field.hpp"
#include "doc/writer.hpp"
#include "kube/write/snapshot_filter.hpp"

namespace koord::kube {

/// A Writer that passes on only what a snapshot keeps (see snapshot_kinds.hpp). In place of what it takes from a pod
/// template and of kubectl's last-applied-configuration, it adds the annotations of template_digest.hpp and
/// last_applied.hpp. Trimming an object again changes nothing.
/// Write whole objects of one kind to it, one after another: `trimmer.value(object)`, or `write_pod(trimmer, pod)`.
/// Each becomes one value of `out`.
class SnapshotTrimmer : public doc::Writer {
 public:
  /// Annotations that `simulate` does not read are dropped, unless they start with one of `annotation_prefixes`.
  SnapshotTrimmer(doc::Writer& out, std::string_view kind, std::vector<std::string> annotation_prefixes = {});

  /// For an object that may carry neither its apiVersion nor its kind, as the items of a built-in kind's list do not.
  void write_object(std::string_view api_version, const doc::Field& object);

 private:
  void open(doc::Type type, bool flat) override;
  void close() override;
  void put_key(std::string_view name) override { next().key(name); }
  void put_string(std::string_view text) override { next().value(text); }
  void put_literal(std::string_view text) override;

  doc::Writer& next() { return gatherer_ ? *gatherer_ : filter_; }
  void write_with_annotations(const doc::Field& whole);

  doc::Writer& out_;
  std::string kind_;
  std::vector<std::string> annotation_prefixes_;
  SnapshotFilter filter_;
  /// The annotations need the whole object, so one that gets them is gathered as JSON first. Any other streams.
  Output gathered_ = Output::to_memory();
  std::unique_ptr<doc::Writer> gatherer_;
  int depth_ = 0;
  bool is_flat_ = false;
};

}  // namespace koord::kube
