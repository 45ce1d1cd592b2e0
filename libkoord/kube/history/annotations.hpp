#pragma once

#include <string_view>

/// The annotations that give objects their times in a replay. koordctl-trace(5) describes them.
namespace koord::kube {

constexpr std::string_view own_annotation_prefix = "koordctl.koordinator.sh/";
constexpr std::string_view runs_for_annotation = "koordctl.koordinator.sh/runs-for";
constexpr std::string_view deleted_at_annotation = "koordctl.koordinator.sh/deleted-at";
constexpr std::string_view joins_at_annotation = "koordctl.koordinator.sh/joins-at";

}  // namespace koord::kube
