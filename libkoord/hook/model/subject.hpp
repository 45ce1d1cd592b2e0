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
  static Subject sandbox_of(const std::string& pod) { return {"pod " + pod + ", sandbox", pod}; }
  static Subject sandbox_of(const Pod& pod) { return sandbox_of(pod.full_name()); }
  static Subject container_of(const std::string& pod, const std::string& container) {
    return {"pod " + pod + ", container " + container, pod};
  }
  static Subject container_of(const Pod& pod, const std::string& container) {
    return container_of(pod.full_name(), container);
  }

  /// "pod shop/web", or all the text if it is about no pod.
  std::string owner() const { return pod.empty() ? text : "pod " + pod; }
  /// "container app". Empty for a pod's own cgroup, and for what belongs to no pod.
  std::string part() const { return text.substr(std::min(text.size(), owner().size() + 2)); }

  bool operator==(const Subject&) const = default;
};

}  // namespace koord::hook
