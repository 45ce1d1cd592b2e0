// The figures are from pkg/providers/instancetype/types.go of karpenter-provider-aws, cluster-autoscaler's
// cloudprovider/gce/gce_reserved.go, and the pages of GKE and AKS on node sizes. AKS's are those since Kubernetes 1.29.
#include "kube/pools/reservations.hpp"

#include <algorithm>
#include <span>

namespace koord::kube {
namespace {

constexpr std::int64_t mebibyte = 1 << 20, gibibyte = 1 << 30;
constexpr std::int64_t eviction_threshold = 100 * mebibyte;

/// A share of the next `width` units, in hundredths of a percent.
struct Band {
  std::int64_t width, share;
};

constexpr Band eks_and_gke_cpu[] = {{1000, 600}, {1000, 100}, {2000, 50}, {INT64_MAX, 25}};
constexpr Band aks_cpu[] = {{1000, 600}, {1000, 400}, {2000, 200}, {INT64_MAX, 100}};
constexpr Band gke_memory[] = {
    {4 * gibibyte, 2500}, {4 * gibibyte, 2000}, {8 * gibibyte, 1000}, {112 * gibibyte, 600}, {INT64_MAX, 200}};

std::int64_t reserved_in_bands(std::int64_t amount, std::span<const Band> bands) {
  std::int64_t reserved = 0;
  for (const Band band : bands) {
    const std::int64_t part = std::min(amount, band.width);
    reserved += part * band.share / 10'000;
    amount -= part;
  }
  return reserved;
}

/// The hypervisor and the kernel take about 7.5%.
std::int64_t less_machine_overhead(std::int64_t memory) {
  const std::int64_t overhead_mebibytes = (memory / mebibyte * 75 + 999) / 1000;
  return memory - overhead_mebibytes * mebibyte;
}

std::int64_t gke_kernel_share(std::int64_t memory) {
  std::int64_t share = memory / 64 + 16 * mebibyte + std::min(memory * 175 / 100'000, 248 * mebibyte);
  if (memory > 3 * gibibyte) share += 64 * mebibyte;
  if (memory <= 8 * gibibyte) share += 8 * mebibyte;
  return share;
}

}  // namespace

Room room_of(const Machine& machine, Provider provider) {
  std::int64_t capacity = 0, reserved = 0;
  switch (provider) {
    case Provider::eks:
      capacity = less_machine_overhead(machine.memory - (machine.is_arm ? 64 * mebibyte : 0));
      reserved = (255 + 11 * machine.pods) * mebibyte;
      break;
    case Provider::gke:
      capacity = machine.memory - gke_kernel_share(machine.memory);
      reserved = reserved_in_bands(machine.memory, gke_memory);
      break;
    case Provider::aks:
      capacity = less_machine_overhead(machine.memory);
      reserved = std::min((50 + 20 * machine.pods) * mebibyte, machine.memory / 4);
      break;
  }
  const auto in_whole_mebibytes = [](std::int64_t bytes) { return bytes / mebibyte * mebibyte; };
  const std::int64_t reserved_cpu =
      reserved_in_bands(machine.millicores, provider == Provider::aks ? aks_cpu : eks_and_gke_cpu);
  return {in_whole_mebibytes(capacity), machine.millicores - reserved_cpu,
          in_whole_mebibytes(capacity - reserved - eviction_threshold)};
}

}  // namespace koord::kube
