#pragma once

#include <cstdint>
#include <string_view>

/// What managed Kubernetes services keep back of a machine. These are estimates: the kernel's own share varies.
namespace koord::kube {

/// In the order of `provider_names`.
enum class Provider { eks, gke, aks };
constexpr std::string_view provider_names[] = {"eks", "gke", "aks"};

/// As the provider sells it. Memory is in bytes.
struct Machine {
  std::int64_t millicores, memory, pods;
  bool is_arm;
};

struct Room {
  /// What the kernel leaves.
  std::int64_t memory_capacity;
  /// What is allocatable, which is negative on a machine that is too small.
  std::int64_t millicores, memory;
};

Room room_of(const Machine& machine, Provider provider);

}  // namespace koord::kube
