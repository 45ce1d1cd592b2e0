#include "doc/tree_builder.hpp"

#include <algorithm>

namespace koord::doc {

Value TreeBuilder::member(std::string_view key, Value value) {
  value.set_key(arena_.copy(key));
  return value;
}

Value TreeBuilder::like(const Value& model, std::span<const Value> children) {
  Value container(model.type() == Type::array ? Type::array : Type::object, arena_.copy(children),
                  model.line() != 0 ? model.line() : line_);
  container.set_key(model.key());
  return container;
}

Value TreeBuilder::with(const Value& object, Path path, const Value& value) {
  if (path.empty()) return value;
  const Value* inner = object.find(path.front());
  const Value changed = member(path.front(), with(inner != nullptr ? *inner : Value(), path.subspan(1), value));
  if (object.type() != Type::object) return member(object.key(), this->object({&changed, 1}));
  std::vector<Value> members(object.children().begin(), object.children().end());
  if (inner != nullptr) {
    members[inner - object.children().data()] = changed;
  } else {
    members.push_back(changed);
  }
  return like(object, members);
}

Value TreeBuilder::without(const Value& object, std::string_view key) {
  if (object.find(key) == nullptr) return object;
  std::vector<Value> members;
  std::ranges::remove_copy(object.children(), std::back_inserter(members), key, &Value::key);
  return like(object, members);
}

Value TreeBuilder::overlaid(const Value& base, const Value& other) {
  if (other.type() == Type::null) return base;
  if (base.type() != Type::object || other.type() != Type::object) return other;
  std::vector<Value> members;
  for (const Value& own : base.children()) {
    const Value* change = other.find(own.key());
    members.push_back(change != nullptr ? overlaid(own, *change) : own);
  }
  for (const Value& added : other.children()) {
    if (base.find(added.key()) == nullptr) members.push_back(added);
  }
  return like(base, members);
}

Document TreeBuilder::document(const Value& root, const Field& like, std::string_view kind) {
  const Origin origin{.file = like.origin() != nullptr ? like.origin()->file : "", .root = &root, .kind = kind};
  return Document(Field(origin));
}

}  // namespace koord::doc
