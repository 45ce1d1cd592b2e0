#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "doc/field.hpp"

namespace koord::doc {

/// Makes trees out of new values and parts of other trees, which it never changes. What it returns points into the
/// builder and into those trees, until document() copies it.
class TreeBuilder {
 public:
  using Path = std::span<const std::string_view>;

  /// New values count as being on this line, for messages.
  explicit TreeBuilder(std::uint32_t line = 0) : line_(line) {}

  Value string(std::string_view text) { return {Type::string, arena_.copy(text), line_}; }
  Value integer(std::int64_t number) { return {Type::number, arena_.copy(std::to_string(number)), line_}; }
  Value array(std::span<const Value> items) { return {Type::array, arena_.copy(items), line_}; }
  /// The members must have their keys, each once.
  Value object(std::span<const Value> members = {}) { return {Type::object, arena_.copy(members), line_}; }
  Value member(std::string_view key, Value value);
  /// A container of the same type, key and line as `model`.
  Value like(const Value& model, std::span<const Value> children);

  /// `object` with `value` at the end of `path`, and with any object that is missing on the way.
  Value with(const Value& object, Path path, const Value& value);
  Value with(const Value& object, std::initializer_list<std::string_view> path, const Value& value) {
    return with(object, Path(path.begin(), path.size()), value);
  }
  Value without(const Value& object, std::string_view key);
  /// `base` with the members of `other`, at every depth. Of two values that are not both objects, `other`'s wins.
  Value overlaid(const Value& base, const Value& other);

  /// `like` gives the file's name for messages. `kind` is for a tree that does not say what it is.
  static Document document(const Value& root, const Field& like, std::string_view kind = {});

 private:
  Arena arena_;
  std::uint32_t line_;
};

}  // namespace koord::doc
