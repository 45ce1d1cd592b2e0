#include "doc/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "doc/packer.hpp"
#include "doc/stray_text.hpp"

namespace koord::doc {
namespace {

void append_key(std::string& path, std::string_view key) {
  if (key.find_first_of("./ ") != std::string_view::npos) {
    path += fmt::format("[\"{}\"]", key);
  } else {
    path += fmt::format("{}{}", path.empty() ? "" : ".", key);
  }
}

bool find_path(const Value& from, const Value* target, std::string& path) {
  if (&from == target) return true;
  const std::size_t length = path.size();
  for (const Value& child : from.children()) {
    if (!child.is_container() && &child != target) continue;
    if (from.type() == Type::array) {
      path += fmt::format("[{}]", &child - from.children().data());
    } else {
      append_key(path, child.key());
    }
    if (find_path(child, target, path)) return true;
    path.resize(length);
  }
  return false;
}

std::string_view text_at(const Value* object, std::string_view key) {
  const Value* member = object == nullptr ? nullptr : object->find(key);
  return member == nullptr ? "" : member->text();
}

std::string object_name(const Origin& origin) {
  const std::string_view kind = origin.object_kind();
  const Value* metadata = origin.root->find("metadata");
  const std::string_view name = text_at(metadata, "name");
  const std::string_view ns = text_at(metadata, "namespace");
  if (name.empty()) return std::string(kind);
  return fmt::format("{}{}{}{}{}", kind, kind.empty() ? "" : " ", ns, ns.empty() ? "" : "/", name);
}

std::string_view type_name(Type type) {
  switch (type) {
    case Type::null: return "nothing";
    case Type::boolean: return "a boolean";
    case Type::number: return "a number";
    case Type::string: return "a string";
    case Type::array: return "a list";
    case Type::object: break;
  }
  return "an object";
}

}  // namespace

std::string_view Origin::object_kind() const { return kind.empty() ? text_at(root, "kind") : kind; }

Field Field::operator[](std::string_view key) const {
  if (!found_ || value_ == nullptr) return *this;
  if (type() != Type::object && type() != Type::null) fail_type("an object");
  if (const Value* found = value_->find(key)) return {origin_, found};
  return {origin_, value_, key};
}

bool Field::boolean() const {
  if (type() != Type::boolean) fail_type("true or false");
  return value_->text() == "true";
}

std::int64_t Field::integer() const {
  if (type() != Type::number) fail_type("a whole number");
  if (const auto number = parse_integer(value_->text())) return *number;
  // "2.0" and "1e3" are whole numbers too.
  const auto number = parse_real(value_->text());
  if (!number || *number != std::trunc(*number) || std::abs(*number) >= 0x1p63)
    fail("must be a whole number below 2^63");
  return static_cast<std::int64_t>(*number);
}

std::int64_t Field::integer_in(std::int64_t least, std::int64_t most) const {
  const std::int64_t number = integer();
  if (number < least) fail(fmt::format("must be at least {}, not {}", least, number));
  if (number > most) fail(fmt::format("must be at most {}, not {}", most, number));
  return number;
}

double Field::real() const {
  const auto number = type() == Type::number ? parse_real(value_->text()) : std::nullopt;
  if (!number) fail_type("a number");
  return *number;
}

Quantity Field::quantity() const {
  if (type() != Type::string && type() != Type::number) fail_type("a quantity");
  if (const auto amount = Quantity::parse(value_->text())) return *amount;
  fail("is not a quantity", "write it like 250m, 1.5, 512Mi or 2G");
}

std::int64_t Field::timestamp() const {
  if (const auto seconds = parse_timestamp(string())) return *seconds;
  fail("is not a time", "write it like 2025-01-31T12:00:00Z");
}

int Field::choice(std::span<const std::string_view> words, int fallback) const {
  const std::string_view word = string("");
  if (word.empty() && fallback >= 0) return fallback;
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return static_cast<int>(found - words.begin());
  fail(fmt::format("{}must be {}{}", word.empty() ? "is missing: it " : "", words.size() > 1 ? "one of " : "",
                   join(words, ", ")),
       did_you_mean(word, words));
}

std::vector<std::string> Field::strings() const {
  return decode_each(*this, [](const Field& item) { return item.text(); });
}

void Field::allow_only(std::span<const std::string_view> keys) const {
  for (const Field member : members()) {
    if (std::find(keys.begin(), keys.end(), member.key()) == keys.end()) {
      member.fail("unknown field", did_you_mean(member.key(), keys));
    }
  }
}

Place Field::place() const {
  if (origin_ == nullptr) return {};
  Place place{.file = std::string(origin_->file), .line = value_->line(), .object = object_name(*origin_)};
  find_path(*origin_->root, value_, place.field);
  if (!found_) append_key(place.field, missing_key_);
  return place;
}

Place Field::line_place() const {
  if (origin_ == nullptr) return {};
  return {.file = std::string(origin_->file), .line = value_->line()};
}

void Field::fail(std::string message, std::string hint) const {
  if (std::string cause = stray_value_hint(value().text()); !cause.empty()) hint = std::move(cause);
  throw Error::bad_input(std::move(message), place(), std::move(hint));
}

void Field::fail_type(std::string_view wanted) const {
  if (!*this) fail(fmt::format("is missing: expected {}", wanted));
  const bool needs_quotes = wanted == "a string" && !value_->is_container();
  fail(fmt::format("expected {}, got {}", wanted, type_name(type())), needs_quotes ? "put it in quotes" : "");
}

struct Document::Storage {
  /// It has no root in a Packed, and has one in a Tree.
  Origin origin;
};

struct Document::Tree : Storage {
  Arena arena;
  Value root;
  /// What the texts point into, if not the arena.
  std::shared_ptr<const PackedTree> source;
};

struct Document::Packed : Storage {
  PackedTree tree;
  mutable std::once_flag once;
  mutable std::shared_ptr<const Tree> kept;

  std::shared_ptr<Tree> unpack() const {
    auto made = std::make_shared<Tree>();
    made->source = std::make_shared<PackedTree>(tree);
    made->root = made->source->unpack(made->arena);
    made->origin = {.file = origin.file, .root = &made->root, .kind = origin.kind};
    return made;
  }
};

Document::Document(const Field& field) {
  auto storage = std::make_shared<Tree>();
  storage->root = deep_copy(field.value(), storage->arena);
  storage->root.set_writing(Value::Writing::once);
  storage->origin.root = &storage->root;
  if (const Origin* origin = field.origin()) {
    storage->origin.file = storage->arena.copy(origin->file);
    if (origin->root == &field.value()) storage->origin.kind = storage->arena.copy(origin->kind);
  }
  storage_ = std::move(storage);
}

Document::Document(PackedTree tree, const Origin& origin) {
  auto packed = std::make_shared<Packed>();
  packed->origin = {.file = origin.file, .kind = origin.kind};
  packed->tree = std::move(tree);
  storage_ = std::move(packed);
}

Field Document::root() const {
  if (storage_ == nullptr) return {};
  if (storage_->origin.root != nullptr) return Field(storage_->origin);
  const auto& packed = static_cast<const Packed&>(*storage_);
  std::call_once(packed.once, [&] { packed.kept = packed.unpack(); });
  return Field(packed.kept->origin);
}

Document Document::unpacked() const {
  if (storage_ == nullptr || storage_->origin.root != nullptr) return *this;
  Document copy;
  copy.storage_ = static_cast<const Packed&>(*storage_).unpack();
  return copy;
}

}  // namespace koord::doc
