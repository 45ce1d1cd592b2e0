#pragma once

#include <string>
#include <vector>

#include "doc/writer.hpp"

namespace koord::snapshot {

/// Writes only the fields that are asked for, so that one which nobody thought of can leak no secret.
class Trimmer {
 public:
  /// Annotations that scheduling does not read are dropped, unless they start with one of `extra_annotations`.
  explicit Trimmer(std::vector<std::string> extra_annotations) : extra_annotations_(std::move(extra_annotations)) {}

  /// Writes into an object that the caller has begun. `wanted` is as in Kind.
  void write_members(doc::Writer& out, const doc::Value& object, const doc::Value& wanted) const;

 private:
  void write(doc::Writer& out, const doc::Value& value, const doc::Value& wanted) const;
  void write_annotations(doc::Writer& out, const doc::Value& annotations) const;
  bool keeps_annotation(std::string_view key) const;

  std::vector<std::string> extra_annotations_;
};

}  // namespace koord::snapshot
