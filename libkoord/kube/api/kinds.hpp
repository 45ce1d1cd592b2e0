#pragma once

#include <span>
#include <string_view>

#include "kube/api/names.hpp"

namespace koord::kube {

enum class Scope { cluster, namespaced };

/// One of Kubernetes' own kinds that scheduling reads.
struct BuiltInKind {
  std::string_view name;
  std::string_view api_version;
  Scope scope;
  NameRule name_rule = NameRule::dns_subdomain;
};

std::span<const BuiltInKind> built_in_kinds();
/// Null for any other kind.
const BuiltInKind* find_built_in_kind(std::string_view name);

}  // namespace koord::kube
