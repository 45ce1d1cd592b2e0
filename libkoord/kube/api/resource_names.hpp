#pragma once

#include <string>
#include <string_view>

namespace koord::kube {

/// "apps" for apps/v1, and "" for v1.
constexpr std::string_view group_of(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  return slash == std::string_view::npos ? std::string_view() : api_version.substr(0, slash);
}

/// "v1" for apps/v1, and for v1.
constexpr std::string_view version_of(std::string_view api_version) {
  return api_version.substr(api_version.find('/') + 1);
}

/// A kind's name in the API's paths, by the usual rule for plurals: "networkpolicies" for NetworkPolicy.
std::string resource_of_kind(std::string_view kind);

}  // namespace koord::kube
