// Tells the NVIDIA runtime, and HAMi-core if the pod shares a GPU, what the scheduler allocated.
// Follows koordlet's runtimehooks/hooks/gpu/gpu.go.

#include <fmt/core.h>

#include "base/text.hpp"
#include "hook/gates/hooks.hpp"

namespace koord::hook {
namespace {

using koordinator::GpuAllocation;

constexpr char gpu_reason[] = "the device-allocated annotation";
constexpr char hami_reason[] = "the gpu-isolation-provider label";
constexpr char hami_lock_directory[] = "/tmp/vgpulock";

bool is_shared_through_hami(const Pod& pod, const GpuAllocation& gpu) {
  if (!pod.uses_hami) return false;
  const auto lack_of = [](std::string_view resource) {
    return Error::bad_input(fmt::format("HAMi-core needs {} on the first GPU", resource));
  };
  if (!gpu.memory_ratio) throw lack_of(koordinator::resource::gpu_memory_ratio);
  if (*gpu.memory_ratio >= 100) return false;
  if (!gpu.memory) throw lack_of(koordinator::resource::gpu_memory);
  return true;
}

void choose_hami(const Settings& settings, const GpuAllocation& gpu, const std::string& instance, Desired& desired) {
  const std::string& library = settings.hami_library;
  desired.add(desired.environment, {"CUDA_DEVICE_MEMORY_LIMIT", std::to_string(*gpu.memory)}, gpu_reason);
  if (gpu.core) desired.add(desired.environment, {"CUDA_DEVICE_SM_LIMIT", std::to_string(*gpu.core)}, gpu_reason);
  desired.add(desired.environment, {"LD_PRELOAD", library}, hami_reason);
  if (settings.feature_gates.is_on(hami_monitor)) {
    const std::string directory = library.substr(0, library.rfind('/'));
    desired.add(desired.environment,
                {"CUDA_DEVICE_MEMORY_SHARED_CACHE", fmt::format("{}/{}.cache", directory, instance)},
                std::string(hami_monitor));
    const Mount cache{fmt::format("{}/{}/{}", directory, hami_caches_directory, instance), directory, true};
    desired.add(desired.mounts, cache, std::string(hami_monitor));
  }
  desired.add(desired.mounts, {library, library}, hami_reason);
  desired.add(desired.mounts, {hami_lock_directory, hami_lock_directory}, hami_reason);
}

}  // namespace

void gpu_env_inject(const Context& context, Desired& desired) {
  if (context.level != Level::container) return;
  const Pod& pod = *context.pod;
  const koordinator::DeviceAllocations* devices = pod.devices.get();
  if (devices == nullptr || devices->gpus.empty()) return;
  const std::vector<GpuAllocation>& gpus = devices->gpus;
  const bool is_shared = is_shared_through_hami(pod, gpus.front());
  const std::string instance = pod.uid + "_" + context.container->name;
  if (is_shared && !host::is_safe_name(instance)) {
    throw Error::bad_input("the pod's uid and the container's name cannot name a directory");
  }

  std::vector<std::string> minors;
  for (const GpuAllocation& gpu : gpus) minors.push_back(std::to_string(gpu.minor));
  desired.add(desired.environment, {"NVIDIA_VISIBLE_DEVICES", join(minors, ",")}, gpu_reason);
  if (is_shared) choose_hami(context.node.settings, gpus.front(), instance, desired);
}

}  // namespace koord::hook
