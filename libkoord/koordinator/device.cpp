#include "koordinator/device.hpp"

#include <map>

namespace koord::koordinator {
namespace {

Gpu decode_gpu(int minor, const doc::Field& entry) {
  Gpu gpu{.minor = minor, .id = entry["id"].text()};
  if (entry["health"].boolean(false)) {
    for (std::size_t at = 0; at < gpu.total.size(); ++at) {
      gpu.total[at] = decode_amount(entry["resources"], gpu_resource_names[at]).value_or(0);
    }
  }
  if (const doc::Field topology = entry["topology"])
    gpu.topology = {topology["nodeID"].integer(0), topology["pcieID"].text()};
  return gpu;
}

}  // namespace

std::vector<Gpu> decode_gpus(const doc::Field& device) {
  std::map<int, doc::Field> entries;
  for (const doc::Field entry : device["spec"]["devices"].items()) {
    if (entry["type"].string("") == "gpu") entries[static_cast<int>(entry["minor"].integer_in(0, INT32_MAX))] = entry;
  }
  std::vector<Gpu> gpus;
  gpus.reserve(entries.size());
  for (const auto& [minor, entry] : entries) gpus.push_back(decode_gpu(minor, entry));
  return gpus;
}

GpuPartitions GpuPartitions::decode(const doc::Field& root) {
  GpuPartitions table;
  for (const doc::Field of_one_size : root.members()) {
    for (const doc::Field partition : of_one_size.items()) {
      table.partitions.push_back(
          {doc::decode_each(field_of(partition, "minors"), [](const doc::Field& minor) { return minor.integer(); }),
           field_of(partition, "allocationScore").integer_in(INT32_MIN, INT32_MAX, 0)});
    }
  }
  return table;
}

}  // namespace koord::koordinator
