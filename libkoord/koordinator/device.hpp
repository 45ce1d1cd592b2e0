#pragma once

#include <array>

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"

/// The GPUs of a Device object. Follows Koordinator's apis/scheduling/v1alpha1/device_types.go.
namespace koord::koordinator {

/// A card's compute in percent, and its memory in bytes and in percent.
using GpuAmounts = std::array<std::int64_t, 3>;
/// Positions in GpuAmounts.
constexpr std::size_t gpu_core = 0, gpu_memory = 1, gpu_ratio = 2;
constexpr std::array<std::string_view, 3> gpu_resource_names = {resource::gpu_core, resource::gpu_memory,
                                                                resource::gpu_memory_ratio};

struct Gpu {
  struct Topology {
    std::int64_t numa_node;
    std::string pcie_id;
  };

  int minor = 0;
  std::string id;
  /// All 0 if it is not healthy.
  GpuAmounts total{};
  std::optional<Topology> topology;
};

/// Sorted by minor. Of two entries with one minor, the last counts.
std::vector<Gpu> decode_gpus(const doc::Field& device);

/// On a Device: the sets of cards that are wired to work together.
struct GpuPartitions {
  static constexpr std::string_view key = annotation::gpu_partitions;

  struct Partition {
    std::vector<std::int64_t> minors;
    std::int64_t allocation_score;
  };

  std::vector<Partition> partitions;

  static GpuPartitions decode(const doc::Field& root);
};

}  // namespace koord::koordinator
