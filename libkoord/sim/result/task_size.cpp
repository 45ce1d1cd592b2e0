#include "sim/result/task_size.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::sim {
namespace {

constexpr std::int64_t percent_of_one_gpu = 100;

/// Koordinator counts GPUs in percent, and device plugins count whole ones.
std::int64_t gpu_percent_of(const PodClass& pod_class, const Catalog& catalog) {
  constexpr std::int64_t most_counted = 1'000'000;
  std::int64_t percent = 0;
  for (const auto [resource, value] : pod_class.wants) {
    const std::string& name = catalog.allocatable(resource).name;
    const std::int64_t amount = std::min(value, most_counted);
    if (is_one_of(name, {"koordinator.sh/gpu", "koordinator.sh/gpu-core", "koordinator.sh/gpu-memory-ratio"})) {
      percent = std::max(percent, amount);
    } else if (name.ends_with("/gpu")) {
      percent = std::max(percent, amount * percent_of_one_gpu);
    }
  }
  return percent;
}

}  // namespace

TaskSize size_of_task(const PodClass& pod_class, const Catalog& catalog) {
  constexpr std::int64_t most_cores = 64, first_gpu_rank = 1000;
  if (const std::int64_t percent = gpu_percent_of(pod_class, catalog); percent > 0) {
    const std::int64_t gpus = percent / percent_of_one_gpu;
    return {first_gpu_rank + gpus, gpus == 0 ? "part of a GPU" : counted(gpus, "GPU")};
  }
  const std::int64_t millicores = amount_of(pod_class.wants, resource::cpu);
  for (std::int64_t cores = 1; cores <= most_cores; cores *= 4) {
    if (millicores <= cores * 1000) return {cores, fmt::format("up to {} cpu", cores)};
  }
  return {most_cores + 1, fmt::format("over {} cpu", most_cores)};
}

}  // namespace koord::sim
