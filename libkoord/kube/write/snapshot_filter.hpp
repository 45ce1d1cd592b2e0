#pragma once

#include <string>
#include <vector>

#include "doc/writer.hpp"

namespace koord::kube {

/// A Writer that passes on only the fields that snapshot_kinds.hpp lists for one kind, so that a field which nobody
/// thought of can leak no secret. It is the part of a SnapshotTrimmer that takes away.
class SnapshotFilter : public doc::Writer {
 public:
  /// Annotations that `simulate` does not read are dropped, unless they start with one of `annotation_prefixes`.
  SnapshotFilter(doc::Writer& out, std::string_view kind, std::vector<std::string> annotation_prefixes = {});

 private:
  /// What becomes of a value.
  struct Rule {
    enum class Keep { nothing, all, listed_fields, some_annotations };

    Keep keep = Keep::nothing;
    const doc::Value* fields = nullptr;  // for listed_fields
  };

  /// An object or an array that has begun and not yet ended.
  struct Container {
    Rule rule;
    bool is_array = false;
    /// Annotations are begun in `out` only when the first one is kept.
    bool is_begun = false;
  };

  void open(doc::Type type, bool flat) override;
  void close() override;
  void put_key(std::string_view name) override;
  void put_string(std::string_view text) override;
  void put_literal(std::string_view text) override;

  Rule rule_for_member(const Rule& parent, std::string_view name) const;
  Rule rule_for_next_value() const;
  bool keeps_next_value() const;
  bool keeps_annotation(std::string_view key) const;

  doc::Writer& out_;
  const doc::Value& fields_;
  std::vector<std::string> annotation_prefixes_;
  std::vector<Container> containers_;
  Rule rule_of_last_key_;
};

}  // namespace koord::kube
