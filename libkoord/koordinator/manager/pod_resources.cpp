#include "koordinator/manager/pod_resources.hpp"

#include <map>

#include "doc/writer.hpp"
#include "koordinator/keys.hpp"

namespace koord::koordinator {
namespace {

kube::ResourceList without(const kube::ResourceList& list, std::string_view unwanted) {
  kube::ResourceList rest;
  for (const auto& [name, amount] : list) {
    if (name != unwanted) rest.set(name, amount);
  }
  return rest;
}

void rename_in(kube::ResourceList& list, std::string_view cpu, std::string_view memory) {
  kube::ResourceList renamed = without(without(list, "cpu"), "memory");
  if (const Quantity* cores = list.find("cpu")) renamed.set(cpu, Quantity::of_units(cores->millis()));
  if (const Quantity* bytes = list.find("memory")) renamed.set(memory, *bytes);
  list = std::move(renamed);
}

bool has_batch_resource(const kube::ResourceList& list) {
  return list.find(resource::batch_cpu) != nullptr || list.find(resource::batch_memory) != nullptr;
}

void write_batch_amounts(doc::Writer& out, std::string_view key, const kube::ResourceList& list) {
  if (!has_batch_resource(list)) return;
  out.key(key).begin_object();
  for (const std::string_view name : {resource::batch_cpu, resource::batch_memory}) {
    if (const Quantity* amount = list.find(name)) out.member(name, amount->text());
  }
  out.end();
}

void require_exactly(kube::Container& container, std::string_view name, std::int64_t amount) {
  container.requests.set(name, Quantity::of_units(amount));
  container.limits.set(name, Quantity::of_units(amount));
}

}  // namespace

void rename_resources(PriorityClass priority_class, kube::PodSpec& spec) {
  if (priority_class != PriorityClass::batch && priority_class != PriorityClass::mid) return;
  const bool is_batch = priority_class == PriorityClass::batch;
  const std::string_view cpu = is_batch ? resource::batch_cpu : resource::mid_cpu;
  const std::string_view memory = is_batch ? resource::batch_memory : resource::mid_memory;
  kube::for_each_container(spec, [&](kube::Container& container) {
    rename_in(container.requests, cpu, memory);
    rename_in(container.limits, cpu, memory);
    container.requests.fill_from(container.limits);
  });
  rename_in(spec.overhead, cpu, memory);
}

std::string extended_resource_spec_of(const kube::PodSpec& spec) {
  std::map<std::string_view, const kube::Container*> by_name;
  for (const kube::Container& container : spec.containers) {
    if (has_batch_resource(container.requests) || has_batch_resource(container.limits))
      by_name[container.name] = &container;
  }
  if (by_name.empty()) return {};
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object().key("containers").begin_object();
    for (const auto& [name, container] : by_name) {
      out.key(name).begin_object();
      write_batch_amounts(out, "limits", container->limits);
      write_batch_amounts(out, "requests", container->requests);
      out.end();
    }
    out.end().end();
  });
}

void spell_out_gpu_shares(kube::PodSpec& spec) {
  for (kube::Container& container : spec.containers) {
    const kube::ResourceList& requests = container.requests;
    if (requests.find(resource::gpu) != nullptr) {
      const std::int64_t percent = requests[resource::gpu].units();
      container.requests = without(requests, resource::gpu);
      container.limits = without(container.limits, resource::gpu);
      require_exactly(container, resource::gpu_core, percent);
      require_exactly(container, resource::gpu_memory_ratio, percent);
    }
    const Quantity* share = requests.find(resource::gpu_memory_ratio);
    if (share == nullptr) share = requests.find(resource::gpu_core);
    const bool asks_for_a_gpu = share != nullptr || requests.find(resource::gpu_memory) != nullptr;
    if (!asks_for_a_gpu || requests.find(resource::gpu_shared) != nullptr) continue;
    const std::int64_t percent = share != nullptr ? share->units() : 0;
    require_exactly(container, resource::gpu_shared, percent > 100 && percent % 100 == 0 ? percent / 100 : 1);
  }
}

}  // namespace koord::koordinator
