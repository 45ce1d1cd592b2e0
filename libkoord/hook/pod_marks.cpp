// Koordinator's labels and annotations on a pod.

#include <fmt/core.h>

#include <algorithm>

#include "doc/field.hpp"
#include "doc/input.hpp"
#include "doc/json_parser.hpp"
#include "hook/pod.hpp"

namespace koord::hook {
namespace {

using doc::Field;

constexpr std::string_view batch_cpu = "kubernetes.io/batch-cpu", batch_memory = "kubernetes.io/batch-memory";
constexpr std::string_view qos_names[] = {"None", "LSE", "LSR", "LS", "BE", "SYSTEM"};

std::optional<std::int64_t> amount(const Field& resources, std::string_view name) {
  const Field field = resources[name];
  return field ? std::optional(field.quantity().units()) : std::nullopt;
}

ResourceStatus decode_resource_status(const Field& root) {
  const Field list = root["cpuset"];
  const std::optional<CpuSet> cpus = CpuSet::parse(list.string(""));
  if (!cpus) list.fail(fmt::format("\"{}\" is not a CPU list", list.string().substr(0, 60)));
  ResourceStatus status{.cpus = *cpus};
  bool has_cpu = false;
  for (const Field entry : root["numaNodeResources"].items()) {
    status.numa_nodes.push_back(static_cast<int>(entry["node"].integer_in(0, INT32_MAX, 0)));
    has_cpu |= amount(entry["resources"], "cpu").value_or(0) != 0 || amount(entry["resources"], batch_cpu) > 0;
  }
  if (!has_cpu) status.numa_nodes.clear();
  return status;
}

BatchByContainer decode_batch_spec(const Field& root) {
  BatchByContainer containers;
  for (const Field entry : root["containers"].members()) {
    containers.emplace(entry.key(), decode_batch(entry).value_or(BatchResources()));
  }
  return containers;
}

std::vector<Gpu> decode_gpus(const Field& root) {
  return doc::decode_each(root["gpu"], [](const Field& device) {
    const Field resources = device["resources"];
    return Gpu{.minor = static_cast<int>(device["minor"].integer_in(0, INT32_MAX, 0)),
               .memory_ratio = amount(resources, "koordinator.sh/gpu-memory-ratio"),
               .memory = amount(resources, "koordinator.sh/gpu-memory"),
               .core = amount(resources, "koordinator.sh/gpu-core")};
  });
}

CpuQosOverride decode_cpu_qos(const Field& root) {
  CpuQosOverride qos{.enable = root["enable"].boolean(false)};
  if (const Field identity = root["groupIdentity"]) qos.group_identity = static_cast<int>(identity.integer_in(-1, 2));
  return qos;
}

Bandwidth decode_bandwidth(const Field& root) {
  const auto bytes = [](const Field& limit) {
    if (limit.quantity().is_negative()) limit.fail("must not be negative");
    return limit.quantity().units() / 8;
  };
  return {.ingress = bytes(root["ingressLimit"]), .egress = bytes(root["egressLimit"])};
}

template <auto member, auto decode>
void take_json(Pod& pod, std::string_view key, std::string_view text) {
  // A runtime waits for this, and setting up a parser costs more than using it.
  thread_local doc::JsonParser parser("", {});
  thread_local std::string padded;
  auto& annotation = pod.*member = {};
  if (text.empty()) return;
  try {
    padded.assign(text).append(doc::Input::padding, ' ');
    const doc::Value root = parser.parse({padded.data(), text.size()}, 1);
    const doc::Origin origin{.root = &root};
    annotation.value = decode(Field(origin));
  } catch (const Error& error) {
    const std::string& field = error.place().field;
    annotation.fault = fmt::format("annotation {}: {}{}{}", key, field, field.empty() ? "" : ": ", error.message());
  }
}

struct Mark {
  std::string_view key;
  void (*take)(Pod& pod, std::string_view key, std::string_view value);
};

using Text = std::string_view;

constexpr Mark labels[] = {
    {"koordinator.sh/qosClass",
     [](Pod& pod, Text, Text value) {
       pod.qos = parse_qos(value);
       pod.unknown_qos = pod.qos == Qos::none ? value : "";
     }},
    {"koordinator.sh/core-sched-group-id", [](Pod& pod, Text, Text value) { pod.core_sched_group = value; }},
    {"koordinator.sh/core-sched-policy", [](Pod& pod, Text, Text value) { pod.core_sched_policy = value; }},
    {"koordinator.sh/gpu-isolation-provider", [](Pod& pod, Text, Text value) { pod.uses_hami = value == "HAMi-core"; }},
};

constexpr Mark annotations[] = {
    {"scheduling.koordinator.sh/resource-status", take_json<&Pod::resource_status, decode_resource_status>},
    {"node.koordinator.sh/extended-resource-spec", take_json<&Pod::batch_spec, decode_batch_spec>},
    {"scheduling.koordinator.sh/device-allocated", take_json<&Pod::gpus, decode_gpus>},
    {"koordinator.sh/cpuQOS", take_json<&Pod::cpu_qos, decode_cpu_qos>},
    {"koordinator.sh/networkQOS", take_json<&Pod::bandwidth, decode_bandwidth>},
};

const Mark* find_mark(std::span<const Mark> marks, std::string_view key) {
  const auto found = std::find_if(marks.begin(), marks.end(), [&](const Mark& mark) { return mark.key == key; });
  return found == marks.end() ? nullptr : &*found;
}

}  // namespace

std::string_view qos_name(Qos qos) { return qos_names[static_cast<int>(qos)]; }

Qos parse_qos(std::string_view word) {
  const auto* found = std::find(std::begin(qos_names), std::end(qos_names), word);
  return found == std::end(qos_names) ? Qos::none : static_cast<Qos>(found - std::begin(qos_names));
}

std::optional<BatchResources> decode_batch(const Field& resources) {
  const Field requests = resources["requests"], limits = resources["limits"];
  if (!requests[batch_cpu] && !requests[batch_memory] && !limits[batch_cpu] && !limits[batch_memory]) return {};
  const auto positive = [](const Field& list, std::string_view name) {
    return std::max<std::int64_t>(amount(list, name).value_or(0), 0);
  };
  return BatchResources{.cpu_request = positive(requests, batch_cpu),
                        .cpu_limit = positive(limits, batch_cpu),
                        .memory_limit = positive(limits, batch_memory)};
}

void Pod::take_label(std::string_view key, std::string_view value) {
  if (const Mark* mark = find_mark(labels, key)) mark->take(*this, key, value);
}

void Pod::take_annotation(std::string_view key, std::string_view value) {
  if (const Mark* mark = find_mark(annotations, key)) mark->take(*this, key, value);
}

bool Pod::reads_key(std::string_view key) {
  return find_mark(labels, key) != nullptr || find_mark(annotations, key) != nullptr;
}

const CpuSet* Pod::allocated_cpus() const {
  const ResourceStatus* status = resource_status.get();
  return status != nullptr && !status->cpus.empty() ? &status->cpus : nullptr;
}

}  // namespace koord::hook
