#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "base/arena.hpp"

namespace koord::doc {

enum class Type : std::uint8_t { null, boolean, number, string, array, object };

/// Decoding is mostly a search for keys, which are too short to be worth a call of memcmp.
inline bool is_same_key(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  constexpr std::size_t step = 4;
  std::size_t at = 0;
  for (; at + step <= left.size(); at += step) {
    if (std::memcmp(&left[at], &right[at], step) != 0) return false;
  }
  for (; at < left.size(); ++at) {
    if (left[at] != right[at]) return false;
  }
  return true;
}

/// One node of a JSON or YAML tree. It points into memory that a Document or a reader owns.
/// To decode input, use Field, which checks types and names the place of a fault.
class Value {
 public:
  Value() = default;
  /// A boolean's text is "true" or "false", and a number's is valid JSON.
  Value(Type type, std::string_view text, std::uint32_t line)
      : data_(text.data()), size_(static_cast<std::uint32_t>(text.size())), line_(line), type_(type) {}
  Value(Type type, std::span<const Value> children, std::uint32_t line)
      : data_(children.data()), size_(static_cast<std::uint32_t>(children.size())), line_(line), type_(type) {}

  /// A number that YAML spells otherwise than JSON, such as 0644. Both forms are copied into `arena`.
  static Value respelled_number(std::string_view text, std::string_view spelling, std::uint32_t line, Arena& arena);

  Type type() const { return type_; }
  bool is_container() const { return type_ == Type::array || type_ == Type::object; }
  std::uint32_t line() const { return line_; }
  /// The name of an object's member.
  std::string_view key() const { return {key_, key_size_}; }
  std::string_view text() const {
    return is_container() ? std::string_view() : std::string_view(static_cast<const char*>(data_), size_);
  }
  /// As text(), but a number is as it was typed: `1.10` and not `1.1`. It is for a number that stands for a word.
  std::string_view spelling() const;
  /// An array's items or an object's members, in input order. Keys are unique.
  std::span<const Value> children() const {
    return is_container() ? std::span(static_cast<const Value*>(data_), size_) : std::span<const Value>();
  }

  /// Its key was written more than once in its object, and this is the last value.
  bool is_repeated() const { return writing_ == Writing::repeated; }

  const Value* find(std::string_view key) const {
    if (type_ != Type::object) return nullptr;
    for (const Value& member : children()) {
      if (is_same_key(member.key(), key)) return &member;
    }
    return nullptr;
  }

  void set_key(std::string_view key) {
    key_ = key.data();
    key_size_ = static_cast<std::uint32_t>(key.size());
  }
  void set_line(std::uint32_t line) { line_ = line; }

  /// How a member came into its object. One that a YAML merge key brought may be overridden.
  enum class Writing : std::uint8_t { once, repeated, merged };
  Writing writing() const { return writing_; }
  void set_writing(Writing writing) { writing_ = writing; }

 private:
  const char* key_ = nullptr;
  const void* data_ = nullptr;
  std::uint32_t key_size_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t line_ = 0;
  Type type_ = Type::null;
  Writing writing_ = Writing::once;
  bool is_respelled_ = false;  // the spelling then follows the text in memory, up to a zero byte
};

/// `value` with all that it points to copied into `arena`.
Value deep_copy(const Value& value, Arena& arena);

/// Drops each member whose key comes again later, as kubectl does, and returns how many are left at the front.
/// Those that took the place of another are marked as repeated.
std::size_t keep_last_of_each_key(std::span<Value> members);

}  // namespace koord::doc
