#pragma once

#include "hook/gates/hooks.hpp"

/// Where koordctl's work ends, and koordlet's begins.
namespace koord::hook {

/// Something that the feature gates or the NodeSLO ask for, and that koordctl does not do.
struct Unenforced {
  std::string feature;  // "Resctrl", "beClass.memoryQOS"
  bool is_done_by_koordlet = false;
  /// One sentence, which names the feature.
  std::string text;
  /// For one that nobody does.
  std::string fix;
};

std::vector<Unenforced> unenforced_features(const NodeState& node);

/// The hooks that are on both here and in the koordlet that runs, which then write the same values.
std::vector<std::string_view> hooks_shared_with_koordlet(const NodeState& node);

}  // namespace koord::hook
