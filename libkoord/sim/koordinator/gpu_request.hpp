#pragma once

#include <array>

#include "koordinator/device.hpp"
#include "sim/cluster/pod_class.hpp"

namespace koord::sim {

using koordinator::gpu_core;
using koordinator::gpu_memory;
using koordinator::gpu_ratio;
using koordinator::gpu_resource_names;
using koordinator::GpuAmounts;

struct GpuRequest {
  /// 0 if the pod asks for no GPU.
  std::int64_t cards = 0;
  /// Has memory in bytes or in percent, never both.
  GpuAmounts each{};
  /// Why the pod's resources make no sense together, or empty.
  std::string fault;

  /// Reports a gap for what the pod asks of DeviceShare and is not modelled.
  static GpuRequest of(const PodClass& pod_class, kube::Notes& notes);
  bool is_shared() const { return each[gpu_ratio] < 100; }
};

}  // namespace koord::sim
