#include "doc/value.hpp"

#include <string>
#include <unordered_map>

namespace koord::doc {
namespace {

bool surely_unique(std::span<const Value> members) {
  constexpr std::size_t most_for_pairwise = 48;
  if (members.size() > most_for_pairwise) return false;
  for (std::size_t i = 1; i < members.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (is_same_key(members[i].key(), members[j].key())) return false;
    }
  }
  return true;
}

}  // namespace

Value Value::respelled_number(std::string_view text, std::string_view spelling, std::uint32_t line, Arena& arena) {
  const std::string both = std::string(text).append(spelling).append(1, '\0');
  Value number(Type::number, arena.copy(both).substr(0, text.size()), line);
  number.is_respelled_ = true;
  return number;
}

std::string_view Value::spelling() const {
  return is_respelled_ ? std::string_view(static_cast<const char*>(data_) + size_) : text();
}

Value deep_copy(const Value& value, Arena& arena) {
  Value copy;
  if (value.is_container()) {
    const std::span<Value> children = arena.copy(value.children());
    for (Value& child : children) child = deep_copy(child, arena);
    copy = Value(value.type(), children, value.line());
  } else if (value.type() == Type::number && value.spelling() != value.text()) {
    copy = Value::respelled_number(value.text(), value.spelling(), value.line(), arena);
  } else {
    copy = Value(value.type(), arena.copy(value.text()), value.line());
  }
  copy.set_key(arena.copy(value.key()));
  copy.set_writing(value.writing());
  return copy;
}

std::size_t keep_last_of_each_key(std::span<Value> members) {
  if (surely_unique(members)) return members.size();
  struct KeyUses {
    std::size_t last = 0;
    std::size_t written = 0;
  };
  std::unordered_map<std::string_view, KeyUses> keys;
  for (std::size_t i = 0; i < members.size(); ++i) {
    KeyUses& uses = keys[members[i].key()];
    uses.last = i;
    if (members[i].writing() != Value::Writing::merged) ++uses.written;
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const KeyUses& uses = keys[members[i].key()];
    if (uses.last != i) continue;
    if (uses.written > 1) members[i].set_writing(Value::Writing::repeated);
    members[kept++] = members[i];
  }
  return kept;
}

}  // namespace koord::doc
