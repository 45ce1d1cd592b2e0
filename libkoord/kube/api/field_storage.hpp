#pragma once

#include <string_view>

#include "doc/value.hpp"

/// How the API server stores, defaults and patches the fields of a pod template.
namespace koord::kube {

/// How the API server stores a field. The types are in k8s.io/api/core/v1/types.go.
enum class Storage {
  plain,            // 0, false, "" and [] are the same as none, and {} is not
  pointer,          // 0, false and "" are values of their own
  embedded,         // {} is the same as none too
  strings,          // a map in which "" is a value
  amounts,          // a map of quantities, each rounded up to a thousandth
  amount,           // one quantity
  amount_or_zero,   // one quantity, of which 0 is the same as none
  pull_policy,      // its default depends on the image beside it
  service_account,  // it has two names
  dropped,
};

struct StorageRule {
  std::string_view key;
  /// The key of the enclosing object or list, or empty for any. The first rule that matches counts.
  std::string_view parent;
  Storage storage = Storage::plain;
  std::string_view default_value = {};
};

/// A field that the table lacks is a plain one.
const StorageRule& storage_rule_for(std::string_view key, std::string_view parent);

/// Whether a scalar is Go's zero value of its type.
bool is_zero_value(doc::Type type, std::string_view text);
std::string_view default_pull_policy(std::string_view image);

/// The member by which a strategic merge patch joins the items of this list. Empty for a list that it replaces.
std::string_view merge_key_of(std::string_view list);

}  // namespace koord::kube
