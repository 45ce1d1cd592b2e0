#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "doc/value.hpp"

namespace koord::doc {

/// What a Sink worked out from an item ahead of its turn.
struct Prepared {
  virtual ~Prepared() = default;
};

/// A tree and where it came from. A Field's place is worked out from this only when something is wrong.
struct Origin {
  std::string_view file;
  const Value* root = nullptr;
  std::string_view kind;  // for the items of a typed list, which do not carry theirs
  Prepared* prepared = nullptr;

  /// `kind`, or else what the root says that it is. It may be empty.
  std::string_view object_kind() const;
};

/// A value being decoded, or the absence of one: `pod["spec"]["priority"].integer(0)`.
/// Null counts as absent. A wrong type throws a bad-input Error with the file, line, object and field.
/// It is a view: it lives no longer than its Document, or than the reader's callback that got it.
class Field {
 public:
  Field() = default;
  explicit Field(const Origin& origin) : origin_(&origin), value_(origin.root) {}

  explicit operator bool() const { return type() != Type::null; }
  Type type() const { return found_ && value_ != nullptr ? value_->type() : Type::null; }
  /// A null Value when absent.
  const Value& value() const { return found_ && value_ != nullptr ? *value_ : null_value; }
  std::string_view key() const { return found_ ? value().key() : missing_key_; }

  /// A member of an object. Every member of an absent object is absent.
  Field operator[](std::string_view key) const;

  // Without a fallback, absence is a fault.
  std::string_view string() const {
    if (type() != Type::string) fail_type("a string");
    return value_->text();
  }
  std::string_view string(std::string_view fallback) const { return *this ? string() : fallback; }
  /// An owned copy; empty when absent.
  std::string text() const { return std::string(string("")); }
  bool boolean() const;
  bool boolean(bool fallback) const { return *this ? boolean() : fallback; }
  std::int64_t integer() const;
  std::int64_t integer(std::int64_t fallback) const { return *this ? integer() : fallback; }
  std::int64_t integer_in(std::int64_t least, std::int64_t most) const;
  std::int64_t integer_in(std::int64_t least, std::int64_t most, std::int64_t fallback) const {
    return *this ? integer_in(least, most) : fallback;
  }
  double real() const;
  double real(double fallback) const { return *this ? real() : fallback; }
  /// A string or a number.
  Quantity quantity() const;
  /// Seconds since 1970.
  std::int64_t timestamp() const;
  /// The index of this string among `words`. Absent or empty gives `fallback`, or is a fault if that is negative.
  int choice(std::span<const std::string_view> words, int fallback = -1) const;
  int choice(std::initializer_list<std::string_view> words, int fallback = -1) const {
    return choice(std::span(words.begin(), words.size()), fallback);
  }
  /// An array of strings; empty when absent.
  std::vector<std::string> strings() const;

  class Children;
  /// An array's items, or an object's members; none when absent.
  Children items() const;
  Children members() const;

  /// Refuses an object with any other member, suggesting the closest name.
  void allow_only(std::span<const std::string_view> keys) const;
  void allow_only(std::initializer_list<std::string_view> keys) const { allow_only({keys.begin(), keys.size()}); }

  Place place() const;
  /// Only the file and the line, for when even a key may be text that is not meant for messages.
  Place line_place() const;
  const Origin* origin() const { return origin_; }
  /// `message` must not quote the value, which may be a secret. If the value shows why it is wrong, as ${NAME} does,
  /// that takes the place of `hint`.
  [[noreturn]] void fail(std::string message, std::string hint = {}) const;

 private:
  Field(const Origin* origin, const Value* value) : origin_(origin), value_(value) {}
  Field(const Origin* origin, const Value* ancestor, std::string_view missing_key)
      : origin_(origin), value_(ancestor), found_(false), missing_key_(missing_key) {}
  [[noreturn]] void fail_type(std::string_view wanted) const;

  static constexpr Value null_value{};

  const Origin* origin_ = nullptr;
  const Value* value_ = nullptr;  // when not found, the nearest ancestor that exists
  bool found_ = true;
  std::string_view missing_key_;  // the first key on the way that was not there
};

class Field::Children {
 public:
  class Iterator {
   public:
    Iterator(const Origin* origin, const Value* at) : origin_(origin), at_(at) {}
    Field operator*() const { return {origin_, at_}; }
    void operator++() { ++at_; }
    bool operator==(const Iterator& other) const { return at_ == other.at_; }

   private:
    const Origin* origin_;
    const Value* at_;
  };

  Children(const Origin* origin, std::span<const Value> values) : origin_(origin), values_(values) {}
  Iterator begin() const { return {origin_, values_.data()}; }
  Iterator end() const { return {origin_, values_.data() + values_.size()}; }
  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  Field operator[](std::size_t index) const { return {origin_, &values_[index]}; }

 private:
  const Origin* origin_;
  std::span<const Value> values_;
};

inline Field::Children Field::items() const {
  if (*this && type() != Type::array) fail_type("a list");
  return {origin_, value().children()};
}

inline Field::Children Field::members() const {
  if (*this && type() != Type::object) fail_type("an object");
  return {origin_, value().children()};
}

/// Decodes each item of an array.
template <typename Decode>
auto decode_each(const Field& array, Decode decode) {
  std::vector<decltype(decode(array))> decoded;
  decoded.reserve(array.items().size());
  for (const Field item : array.items()) decoded.push_back(decode(item));
  return decoded;
}

struct PackedTree;

/// A tree that owns its memory. Copies share it.
class Document {
 public:
  Document() = default;
  /// Keeps a copy of what a reader's callback got.
  explicit Document(const Field& field);
  /// For a Packer. The texts of `origin` must last as long as the tree.
  Document(PackedTree tree, const Origin& origin);

  /// A packed one is unpacked here, and stays so.
  Field root() const;
  /// For one who reads many: the same tree, whose memory is given back with the result if this one is packed.
  Document unpacked() const;

 private:
  struct Storage;
  struct Tree;
  struct Packed;
  std::shared_ptr<const Storage> storage_;
};

}  // namespace koord::doc
