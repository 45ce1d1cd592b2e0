#include "hook/node_objects.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "doc/read.hpp"

namespace koord::hook {
namespace {

using doc::Field;

constexpr std::string_view system_key = "node.koordinator.sh/system-qos-resource";

/// A fault inside the annotation's JSON is reported at the annotation.
template <typename Decode>
auto decode_annotation(const Field& object, std::string_view key, Decode decode)
    -> std::optional<decltype(decode(object))> {
  const Field annotation = object["metadata"]["annotations"][key];
  if (annotation.string("").empty()) return std::nullopt;
  try {
    return decode(doc::parse_json(annotation.string(), "").root());
  } catch (const Error& error) {
    const std::string& field = error.place().field;
    annotation.fail(fmt::format("{}{}{}", field, field.empty() ? "" : ": ", error.message()));
  }
}

CpuSet decode_cpus(const Field& list) {
  const std::optional<CpuSet> cpus = CpuSet::parse(list.string(""));
  if (!cpus) list.fail(fmt::format("\"{}\" is not a CPU list", list.string()), "write it like 0-3,8");
  return *cpus;
}

int decode_count(const Field& amount) {
  return amount ? static_cast<int>(std::clamp<std::int64_t>(amount.quantity().units(), 0, CpuSet::limit)) : 0;
}

int decode_id(const Field& id) { return static_cast<int>(id.integer_in(0, INT32_MAX, 0)); }

SystemCpus decode_system(const Field& root) {
  return {.cpus = decode_cpus(root["cpuset"]), .exclusive = root["cpusetExclusive"].boolean(true)};
}

CpusByNumaNode decode_pools(const Field& root) {
  CpusByNumaNode pools;
  for (const Field pool : root.items()) pools[decode_id(pool["node"])] |= decode_cpus(pool["cpuset"]);
  return pools;
}

std::vector<host::Cpu> decode_cpu_details(const Field& root) {
  return doc::decode_each(root["detail"], [](const Field& cpu) {
    return host::Cpu{.id = static_cast<int>(cpu["id"].integer_in(0, CpuSet::limit - 1, 0)),
                     .core = decode_id(cpu["core"]),
                     .socket = decode_id(cpu["socket"]),
                     .node = decode_id(cpu["node"])};
  });
}

}  // namespace

NodeObject decode_node(const Field& object) {
  const Field status = object["status"];
  NodeObject node{
      .system = decode_annotation(object, system_key, decode_system).value_or(SystemCpus()),
      .cpu_capacity =
          decode_count(status["capacity"]["cpu"] ? status["capacity"]["cpu"] : status["allocatable"]["cpu"]),
  };
  const auto reservation = decode_annotation(object, "node.koordinator.sh/reservation", [](const Field& root) {
    return std::pair(decode_cpus(root["reservedCPUs"]), decode_count(root["resources"]["cpu"]));
  });
  if (reservation) std::tie(node.reserved, node.reserved_count) = *reservation;
  if (const Field ratio = object["metadata"]["annotations"]["node.koordinator.sh/cpu-normalization-ratio"]) {
    node.ratio = parse_real(ratio.string());
    if (!(node.ratio > 0.0)) ratio.fail(fmt::format("\"{}\" is not a number above 0", ratio.string()));
  }
  return node;
}

TopologyObject decode_topology(const Field& object) {
  const auto is_static = [](const Field& root) { return root["policy"].string("") == "static"; };
  return {
      .shared_pools = decode_annotation(object, "node.koordinator.sh/cpu-shared-pools", decode_pools),
      .be_pools =
          decode_annotation(object, "node.koordinator.sh/be-cpu-shared-pools", decode_pools).value_or(CpusByNumaNode()),
      .system = decode_annotation(object, system_key, decode_system),
      .kubelet_is_static = decode_annotation(object, "kubelet.koordinator.sh/cpu-manager-policy", is_static),
      .cpus = decode_annotation(object, "node.koordinator.sh/cpu-topology", decode_cpu_details)
                  .value_or(std::vector<host::Cpu>()),
  };
}

CpuManagerState decode_cpu_manager_state(const Field& root) {
  CpuManagerState state{.is_static = root["policyName"].string("") == "static"};
  for (const Field pod : root["entries"].members()) {
    for (const Field container : pod.members()) state.cpus_by_pod_uid[std::string(pod.key())] |= decode_cpus(container);
  }
  return state;
}

}  // namespace koord::hook
