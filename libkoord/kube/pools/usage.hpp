#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// What one container was seen to use, or what is recommended for it.
struct ContainerUse {
  /// "Pod", or the kind of a workload.
  std::string kind;
  /// The namespace is empty if the file does not show it.
  std::string ns, name, container;
  /// cpu, memory or both.
  ResourceList amounts;
  Place place;
};

/// Reads the output of `kubectl top pods --containers`, of which a file may hold several; or VerticalPodAutoscalers.
std::vector<ContainerUse> read_usage(const std::string& file, Notes& notes);

}  // namespace koord::kube
