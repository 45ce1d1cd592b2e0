#include "koordinator/node_annotations.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::koordinator {
namespace {

int decode_id(const doc::Field& id) { return static_cast<int>(id.integer_in(0, INT32_MAX, 0)); }

}  // namespace

CpuTopology CpuTopology::decode(const doc::Field& root) {
  CpuTopology topology;
  CpuSet listed;
  for (const doc::Field entry : field_of(root, "detail").items()) {
    const int id = static_cast<int>(field_of(entry, "id").integer_in(0, CpuSet::limit - 1, 0));
    if (listed.contains(id)) field_of(entry, "id").fail("is listed twice");
    listed.add(id);
    topology.cpus.push_back({.id = id,
                             .core = decode_id(field_of(entry, "core")),
                             .socket = decode_id(field_of(entry, "socket")),
                             .node = decode_id(field_of(entry, "node"))});
  }
  return topology;
}

CpuSharedPools CpuSharedPools::decode(const doc::Field& root) {
  CpuSharedPools shared;
  for (const doc::Field pool : root.items())
    shared.pools[decode_id(field_of(pool, "node"))] |= decode_cpu_list(field_of(pool, "cpuset"));
  return shared;
}

PodCpuAllocs PodCpuAllocs::decode(const doc::Field& root) {
  PodCpuAllocs allocs;
  for (const doc::Field pod : root.items()) {
    if (field_of(pod, "managedByKubelet").boolean(false) && !field_of(pod, "uid").string("").empty()) {
      allocs.pinned_by_kubelet |= decode_cpu_list(field_of(pod, "cpuset"));
    }
  }
  return allocs;
}

NodeReservation NodeReservation::decode(const doc::Field& root) {
  NodeReservation reservation{.cpus = decode_cpu_list(field_of(root, "reservedCPUs"))};
  if (const doc::Field count = field_of(root, "resources")["cpu"]) {
    reservation.cpu_count = static_cast<int>(std::clamp<std::int64_t>(count.quantity().units(), 0, CpuSet::limit));
  }
  bool reserves_any = !reservation.cpus.empty();
  for (const doc::Field amount : field_of(root, "resources").members()) {
    if (!amount.quantity().is_zero()) reserves_any = true;
  }
  reservation.lowers_allocatable = reserves_any && field_of(root, "applyPolicy").string("") != "ReservedCPUsOnly";
  const auto at_least_zero = [&](std::string_view name) {
    const doc::Field amount = field_of(root, "resources")[name];
    return amount ? std::max(Quantity(), amount.quantity()) : Quantity();
  };
  reservation.millicores =
      reservation.cpus.empty() ? at_least_zero("cpu").millis() : std::int64_t{reservation.cpus.size()} * 1000;
  reservation.bytes = at_least_zero("memory").units();
  return reservation;
}

ThirdPartyAllocations ThirdPartyAllocations::decode(const doc::Field& root) {
  ThirdPartyAllocations taken;
  for (const doc::Field entry : field_of(root, "allocations").items()) {
    if (field_of(entry, "priority").string("") != "koord-batch") continue;
    taken.batch_millicores += decode_amount(field_of(entry, "resources"), resource::batch_cpu).value_or(0);
    taken.batch_bytes += decode_amount(field_of(entry, "resources"), resource::batch_memory).value_or(0);
  }
  return taken;
}

SystemQosResource SystemQosResource::decode(const doc::Field& root) {
  return {.cpus = decode_cpu_list(field_of(root, "cpuset")),
          .exclusive = field_of(root, "cpusetExclusive").boolean(true)};
}

CpuManagerPolicy CpuManagerPolicy::decode(const doc::Field& root) {
  const bool is_static = field_of(root, "policy").string("") == "static";
  return {.is_static = is_static,
          .full_pcpus_only = is_static && field_of(root, "options")["full-pcpus-only"].string("") == "true",
          .reserved = decode_cpu_list(field_of(root, "reservedCPUs"))};
}

std::optional<double> parse_cpu_normalization_ratio(std::string_view text) {
  const std::optional<double> ratio = parse_real(text);
  if (!ratio || *ratio <= 0) return std::nullopt;
  return ratio;
}

}  // namespace koord::koordinator
