#pragma once

#include <string_view>

namespace koord::koordinator {

constexpr std::string_view slo_group = "slo.koordinator.sh";
/// Where the API server has the NodeSLOs, each under its node's name. Only the hooks decode one.
constexpr std::string_view node_slos_path = "/apis/slo.koordinator.sh/v1alpha1/nodeslos";

}  // namespace koord::koordinator
