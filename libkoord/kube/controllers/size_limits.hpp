#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// The most pods that the input may hold or make. Kubernetes itself supports 150,000.
constexpr std::size_t most_pods = 1'000'000;

/// Counts what workloads are about to make, so that a few lines of input cannot take all of the machine's memory.
class SizeLimits {
 public:
  explicit SizeLimits(const Inventory& inventory) : pods_(inventory.pods.size()) {}

  /// Counts `count` pods of the workload's template. Past a limit, it throws a bad-input Error that names the workload.
  void add(const Workload& workload, std::size_t count);
  /// The same for copies of a Pod.
  void add(const Pod& pod, std::size_t count);

 private:
  struct Each {
    std::size_t claims, bytes;
  };

  void add(Each each, std::size_t count, const Place& place);

  std::size_t pods_, claims_ = 0, bytes_ = 0;
};

}  // namespace koord::kube
