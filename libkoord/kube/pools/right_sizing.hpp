#pragma once

#include "kube/pools/usage.hpp"

namespace koord::kube {

/// The new requests of one container, in all the pods of one workload.
struct Resize {
  std::string workload;  // "Deployment shop/web", or "Pod shop/debug"
  std::string container;
  std::size_t pods = 0;
  /// cpu and memory, in the first of those pods.
  ResourceList before, after;
};

/// Gives the input's pods the highest use among their workload's, with a margin, as their requests, up to their limits.
/// Pods that then overfill their node are taken off it. Call it before settle(). If no use is of any pod of the input,
/// that is bad input.
std::vector<Resize> apply_usage(std::span<const ContainerUse> usage, std::int64_t margin_percent, Inventory& inventory);

}  // namespace koord::kube
