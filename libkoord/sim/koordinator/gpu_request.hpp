#pragma once

#include <array>

#include "sim/cluster/pod_class.hpp"

namespace koord::sim {

/// A card's compute in percent, and its memory in bytes and in percent.
using GpuAmounts = std::array<std::int64_t, 3>;
constexpr std::size_t gpu_core = 0, gpu_memory = 1, gpu_ratio = 2;
constexpr std::array<std::string_view, 3> gpu_resource_names = {"koordinator.sh/gpu-core", "koordinator.sh/gpu-memory",
                                                                "koordinator.sh/gpu-memory-ratio"};

GpuAmounts decode_gpu_amounts(const doc::Field& resources);

struct GpuRequest {
  /// 0 if the pod asks for no GPU.
  std::int64_t cards = 0;
  /// Has memory in bytes or in percent, never both.
  GpuAmounts each{};
  /// Why the pod's resources make no sense together, or empty.
  std::string fault;

  /// Refuses what is not modelled.
  static GpuRequest of(const PodClass& pod_class);
  bool is_shared() const { return each[gpu_ratio] < 100; }
};

}  // namespace koord::sim
