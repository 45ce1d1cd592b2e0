#pragma once

#include <deque>

#include "base/hash_index.hpp"
#include "doc/field.hpp"

namespace koord::doc {

/// The members and items that the documents of one Packer have in common, as bytes.
struct SharedParts {
  Arena arena;
  std::deque<std::string_view> parts;
};

/// A tree as bytes, which may refer to shared parts.
struct PackedTree {
  std::shared_ptr<const SharedParts> shared;
  std::string bytes;
  std::uint32_t line = 0;

  /// The texts point into this and the shared parts, and all else is in `arena`.
  Value unpack(Arena& arena) const;
};

/// Keeps many trees that are much alike, such as the pods of a dump, in a small part of their usual memory. Each value
/// of a packed tree has the line of its root, and nothing tells any more that its key was repeated.
///
/// No other thread may read its documents while it packs another.
class Packer {
 public:
  Document pack(const Field& field);

 private:
  void add(const Value& value);
  std::optional<std::uint32_t> find_part(std::string_view part, std::uint64_t hash) const;
  std::uint32_t add_part(std::string_view part, std::uint64_t hash);
  /// A copy that lasts as long as the documents do.
  std::string_view share(std::string_view text);

  std::shared_ptr<SharedParts> shared_ = std::make_shared<SharedParts>();
  HashIndex index_;
  /// The hashes of parts that were met lately. A part is shared once it is met again.
  std::vector<std::uint64_t> met_;
  std::string bytes_;
};

}  // namespace koord::doc
