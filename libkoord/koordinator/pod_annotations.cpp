#include "koordinator/pod_annotations.hpp"

#include "doc/writer.hpp"
#include "koordinator/words.hpp"

namespace koord::koordinator {
namespace {

constexpr Word<CpuBindPolicy> bind_policies[] = {{CpuBindPolicy::by_default, "Default"},
                                                 {CpuBindPolicy::full_pcpus, "FullPCPUs"},
                                                 {CpuBindPolicy::spread_by_pcpus, "SpreadByPCPUs"},
                                                 {CpuBindPolicy::constrained_burst, "ConstrainedBurst"}};

constexpr Word<CpuExclusivePolicy> exclusive_policies[] = {{CpuExclusivePolicy::none, "None"},
                                                           {CpuExclusivePolicy::pcpu_level, "PCPULevel"},
                                                           {CpuExclusivePolicy::numa_node_level, "NUMANodeLevel"}};

GpuAllocation decode_gpu_allocation(const doc::Field& card) {
  const doc::Field resources = field_of(card, "resources");
  return {.minor = static_cast<int>(field_of(card, "minor").integer_in(0, INT32_MAX, 0)),
          .core = decode_amount(resources, resource::gpu_core),
          .memory = decode_amount(resources, resource::gpu_memory),
          .memory_ratio = decode_amount(resources, resource::gpu_memory_ratio),
          .id = field_of(card, "id").text()};
}

void write_gpu_allocation(doc::Writer& out, const GpuAllocation& gpu) {
  const auto write_amount = [&](std::string_view name, const std::optional<std::int64_t>& amount) {
    if (amount) out.member(name, Quantity::of_units(*amount).text());
  };
  out.begin_object().member("minor", gpu.minor).key("resources").begin_object();
  write_amount(resource::gpu_core, gpu.core);
  write_amount(resource::gpu_memory, gpu.memory);
  write_amount(resource::gpu_memory_ratio, gpu.memory_ratio);
  out.end();
  if (!gpu.id.empty()) out.member("id", gpu.id);
  out.end();
}

kube::ResourceList decode_batch_amounts(const doc::Field& map) {
  kube::ResourceList amounts;
  for (const std::string_view name : {resource::batch_cpu, resource::batch_memory}) {
    if (map[name]) amounts.set(name, map[name].quantity());
  }
  return amounts;
}

std::int64_t decode_bits_as_bytes(const doc::Field& limit) {
  if (limit.quantity().is_negative()) limit.fail("must not be negative");
  return limit.quantity().units() / 8;
}

}  // namespace

CpuBindPolicy decode_cpu_bind_policy(const doc::Field& word) {
  return decode_word(word, bind_policies, CpuBindPolicy::unset);
}

ResourceSpec ResourceSpec::decode(const doc::Field& root) {
  return {.required = decode_cpu_bind_policy(field_of(root, "requiredCPUBindPolicy")),
          .preferred = decode_cpu_bind_policy(field_of(root, "preferredCPUBindPolicy")),
          .exclusive =
              decode_word(field_of(root, "preferredCPUExclusivePolicy"), exclusive_policies, CpuExclusivePolicy::none)};
}

std::string ResourceSpec::json() const {
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object();
    if (required != CpuBindPolicy::unset) out.member("requiredCPUBindPolicy", word_for(required, bind_policies));
    if (preferred != CpuBindPolicy::unset) out.member("preferredCPUBindPolicy", word_for(preferred, bind_policies));
    if (exclusive != CpuExclusivePolicy::none) {
      out.member("preferredCPUExclusivePolicy", word_for(exclusive, exclusive_policies));
    }
    out.end();
  });
}

ResourceStatus ResourceStatus::decode(const doc::Field& root) {
  ResourceStatus status{.cpus = decode_cpu_list(field_of(root, "cpuset"))};
  bool allocates_cpu = false;
  for (const doc::Field entry : field_of(root, "numaNodeResources").items()) {
    status.numa_nodes.push_back(static_cast<int>(field_of(entry, "node").integer_in(0, INT32_MAX, 0)));
    for (const std::string_view name : {std::string_view("cpu"), resource::batch_cpu}) {
      if (decode_amount(field_of(entry, "resources"), name).value_or(0) > 0) allocates_cpu = true;
    }
  }
  if (!allocates_cpu) status.numa_nodes.clear();
  return status;
}

DeviceAllocations DeviceAllocations::decode(const doc::Field& root) {
  return {doc::decode_each(root["gpu"], decode_gpu_allocation)};
}

std::string DeviceAllocations::json() const {
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object().key("gpu").begin_array();
    for (const GpuAllocation& gpu : gpus) write_gpu_allocation(out, gpu);
    out.end().end();
  });
}

std::optional<BatchResources> BatchResources::of(const kube::ResourceList& requests, const kube::ResourceList& limits) {
  const auto names_any = [](const kube::ResourceList& list) {
    return list.find(resource::batch_cpu) != nullptr || list.find(resource::batch_memory) != nullptr;
  };
  if (!names_any(requests) && !names_any(limits)) return std::nullopt;
  const auto at_least_zero = [](Quantity amount) { return std::max<std::int64_t>(amount.units(), 0); };
  return BatchResources{.cpu_request = at_least_zero(requests[resource::batch_cpu]),
                        .cpu_limit = at_least_zero(limits[resource::batch_cpu]),
                        .memory_limit = at_least_zero(limits[resource::batch_memory])};
}

ExtendedResourceSpec ExtendedResourceSpec::decode(const doc::Field& root) {
  ExtendedResourceSpec spec;
  for (const doc::Field container : field_of(root, "containers").members()) {
    const std::optional<BatchResources> batch = BatchResources::of(
        decode_batch_amounts(field_of(container, "requests")), decode_batch_amounts(field_of(container, "limits")));
    spec.containers.emplace(container.key(), batch.value_or(BatchResources()));
  }
  return spec;
}

PodCpuQos PodCpuQos::decode(const doc::Field& root) {
  PodCpuQos qos{.enable = field_of(root, "enable").boolean(false)};
  if (const doc::Field identity = field_of(root, "groupIdentity")) {
    qos.group_identity = static_cast<int>(identity.integer_in(-1, 2));
  }
  return qos;
}

PodNetworkQos PodNetworkQos::decode(const doc::Field& root) {
  return {.ingress = decode_bits_as_bytes(field_of(root, "ingressLimit")),
          .egress = decode_bits_as_bytes(field_of(root, "egressLimit"))};
}

}  // namespace koord::koordinator
