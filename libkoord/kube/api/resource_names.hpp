#pragma once

#include <string>
#include <string_view>

namespace koord::kube {

/// A kind's name in the API's paths, by the usual rule for plurals: "networkpolicies" for NetworkPolicy.
std::string resource_of_kind(std::string_view kind);

}  // namespace koord::kube
