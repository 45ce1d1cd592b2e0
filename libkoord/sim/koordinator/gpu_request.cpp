// Follows Koordinator's pkg/scheduler/plugins/deviceshare/utils.go and devicehandler_gpu.go, and
// pkg/webhook/pod/mutating/device_resource_spec.go.
#include "sim/koordinator/gpu_request.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/api/requests.hpp"

#include "sim/koordinator/koordinator_plugin.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view gpu_percent = koordinator::resource::gpu;
constexpr std::string_view card_count = koordinator::resource::gpu_shared;

/// What Koordinator's webhook makes of a container's requests. Requests that it has rewritten already stay as they are.
void spell_out(kube::Container& container) {
  kube::ResourceList& requests = container.requests;
  if (const Quantity percent = requests[gpu_percent]; !percent.is_zero()) {
    requests.set(gpu_resource_names[gpu_core], percent);
    requests.set(gpu_resource_names[gpu_ratio], percent);
    requests.set(gpu_percent, {});
  }
  const auto is_asked = [&](std::string_view name) { return !requests[name].is_zero(); };
  if (is_asked(card_count) || std::ranges::none_of(gpu_resource_names, is_asked)) return;
  const std::int64_t percent =
      requests[gpu_resource_names[is_asked(gpu_resource_names[gpu_ratio]) ? gpu_ratio : gpu_core]].units();
  requests.set(card_count, Quantity::of_units(percent > 100 && percent % 100 == 0 ? percent / 100 : 1));
}

GpuRequest decode_gpu_request(const kube::ResourceList& requests) {
  std::vector<std::string_view> asked;
  std::int64_t whole = 0;
  for (const auto& [name, amount] : requests) {
    const bool is_whole = std::ranges::count(koordinator::resource::whole_gpus, name) > 0;
    if (amount.is_zero() || !(is_whole || name == card_count || std::ranges::count(gpu_resource_names, name) > 0))
      continue;
    asked.push_back(name);
    if (is_whole) whole = amount.units();
  }
  if (asked.empty()) return {};
  if (whole > 0 && asked.size() == 1) return {whole, {100, 0, 100}};

  GpuRequest request{requests[card_count].units()};
  bool is_valid = whole == 0 && request.cards > 0;
  for (std::size_t at = 0; is_valid && at < request.each.size(); ++at) {
    const std::int64_t total = requests[gpu_resource_names[at]].units();
    request.each[at] = total / request.cards;
    is_valid = at == gpu_memory || (total % request.cards == 0 && request.each[at] <= 100);
  }
  if (is_valid && (request.each[gpu_memory] > 0) != (request.each[gpu_ratio] > 0)) return request;
  return {.fault = fmt::format("invalid resource device requests: [{}]", join(asked, " "))};
}

}  // namespace

GpuRequest GpuRequest::of(const PodClass& pod_class, kube::Notes& notes) {
  if (pod_class.wants.back().resource < resource::first_scalar) return {};
  kube::PodSpec spec = *pod_class.spec;
  kube::for_each_container(spec, spell_out);
  const kube::ResourceList requests = kube::pod_requests(spec);
  const kube::Meta& meta = *pod_class.meta;
  for (const std::string_view name : koordinator::resource::other_devices) {
    if (requests[name].is_zero()) continue;
    notes.gap("koordinator-device-type", meta.place("Pod", "spec"),
              fmt::format("the allocation of {} is not modelled", name));
  }
  GpuRequest request = decode_gpu_request(requests);
  if (request.cards > 0) {
    annotation_gap("koordinator-device-hint", meta, koordinator::annotation::device_allocate_hint,
                   "a device allocation hint", notes);
    annotation_gap("koordinator-device-hint", meta, koordinator::annotation::gpu_partition_spec,
                   "a pod's choice of GPU partition", notes);
  }
  return request;
}

}  // namespace koord::sim
