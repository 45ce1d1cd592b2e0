// Tells the NVIDIA runtime, and HAMi-core if the pod shares a GPU, what the scheduler allocated.

#include <fmt/core.h>

#include "base/text.hpp"
#include "hook/gate.hpp"

namespace koord::hook {
namespace {

constexpr char reason[] = "the device-allocated annotation";
constexpr char hami_lock_directory[] = "/tmp/vgpulock";

bool is_shared_through_hami(const Pod& pod, const Gpu& gpu) {
  if (!pod.uses_hami) return false;
  if (!gpu.memory_ratio) throw Error::bad_input("HAMi-core needs koordinator.sh/gpu-memory-ratio on the first GPU");
  if (*gpu.memory_ratio >= 100) return false;
  if (!gpu.memory) throw Error::bad_input("HAMi-core needs koordinator.sh/gpu-memory on the first GPU");
  return true;
}

void wish_hami(const Settings& settings, const Gpu& gpu, const std::string& instance, Wishes& wishes) {
  const std::string& library = settings.hami_library;
  wishes.add(wishes.environment, {"CUDA_DEVICE_MEMORY_LIMIT", std::to_string(*gpu.memory)}, reason);
  if (gpu.core) wishes.add(wishes.environment, {"CUDA_DEVICE_SM_LIMIT", std::to_string(*gpu.core)}, reason);
  wishes.add(wishes.environment, {"LD_PRELOAD", library}, "the gpu-isolation-provider label");
  if (settings.features.is_on(hami_monitor)) {
    const std::string directory = library.substr(0, library.rfind('/'));
    wishes.add(wishes.environment, {"CUDA_DEVICE_MEMORY_SHARED_CACHE", fmt::format("{}/{}.cache", directory, instance)},
               std::string(hami_monitor));
    wishes.mounts.push_back({fmt::format("{}/containers/{}", directory, instance), directory, true});
  }
  wishes.mounts.push_back({library, library});
  wishes.mounts.push_back({hami_lock_directory, hami_lock_directory});
}

}  // namespace

void gpu_env_inject(const Context& context, Wishes& wishes) {
  if (context.level != Level::container) return;
  const Pod& pod = *context.pod;
  const std::vector<Gpu>* gpus = pod.gpus.get();
  if (gpus == nullptr || gpus->empty()) return;
  const bool is_shared = is_shared_through_hami(pod, gpus->front());
  const std::string instance = pod.uid + "_" + context.container->name;
  if (is_shared && !host::is_safe_name(instance)) {
    throw Error::bad_input(fmt::format("\"{}\" cannot name a directory", instance));
  }

  std::vector<std::string> minors;
  for (const Gpu& gpu : *gpus) minors.push_back(std::to_string(gpu.minor));
  wishes.add(wishes.environment, {"NVIDIA_VISIBLE_DEVICES", join(minors, ",")}, reason);
  if (is_shared) wish_hami(context.node.settings, gpus->front(), instance, wishes);
}

}  // namespace koord::hook
