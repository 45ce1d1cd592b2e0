#pragma once

#include <string>

#include "hook/model/pod.hpp"

namespace koord::hook {

/// Whose value a change or a journal entry is about.
struct Subject {
  /// For people: "pod shop/web, container app".
  std::string text;
  /// "shop/web". Empty for what belongs to no pod.
  std::string pod;

  static Subject of(const Pod& pod) { return {"pod " + pod.full_name(), pod.full_name()}; }
  static Subject sandbox_of(const Pod& pod) { return {of(pod).text + ", sandbox", pod.full_name()}; }
  static Subject container_of(const Pod& pod, const std::string& container) {
    return {of(pod).text + ", container " + container, pod.full_name()};
  }

  bool operator==(const Subject&) const = default;
};

}  // namespace koord::hook
