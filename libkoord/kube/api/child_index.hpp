#pragma once

#include <map>

#include "doc/value.hpp"
#include "kube/api/field_storage.hpp"

namespace koord::kube {

/// What tells a child from its siblings: a member's key, or the merge key of a list's item.
inline std::string_view identity_in(const doc::Value& parent, const doc::Value& child) {
  if (parent.type() == doc::Type::object) return child.key();
  const doc::Value* value = child.find(merge_key_of(parent.key()));
  return value != nullptr ? value->text() : "";
}

/// For matching up the children of two versions of a value, which may have thousands.
class ChildIndex {
 public:
  explicit ChildIndex(const doc::Value& parent) {
    for (const doc::Value& child : parent.children()) children_.emplace(identity_in(parent, child), &child);
  }

  /// The first child with that identity, or null.
  const doc::Value* find(std::string_view identity) const {
    const auto found = children_.find(identity);
    return found != children_.end() ? found->second : nullptr;
  }

 private:
  std::map<std::string_view, const doc::Value*> children_;
};

}  // namespace koord::kube
