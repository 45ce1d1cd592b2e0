#include "health/sources/allocation_builder.hpp"

#include <algorithm>

#include "base/cpu_set.hpp"
#include "base/text.hpp"
#include "host/system_stats.hpp"
#include "kube/api/node.hpp"
#include "kube/api/pod.hpp"
#include "kube/api/requests.hpp"

namespace koord::health {
namespace {

Allocation::Amounts amounts_of(const kube::ResourceList& resources) {
  return {resources["cpu"].millis(), resources["memory"].units(), resources["pods"].units()};
}

Quantity amount_set_aside(const doc::Field& field) {
  if (field.quantity().is_negative()) field.fail("may not be negative");
  return field.quantity();
}

Quantity reserved_amount(const doc::Field& config, std::string_view resource) {
  Quantity sum;
  for (const char* section : {"kubeReserved", "systemReserved"}) {
    if (config[section][resource]) sum += amount_set_aside(config[section][resource]);
  }
  return sum;
}

std::int64_t eviction_margin(const doc::Field& threshold, std::int64_t capacity) {
  if (!threshold) return 0;
  const std::string_view text = threshold.string();
  if (!text.ends_with('%')) return amount_set_aside(threshold).units();
  const double share = parse_real(text.substr(0, text.size() - 1)).value_or(0) / 100;
  // To the kubelet, 100% means off, as 0% does.
  return share > 0 && share < 1 ? static_cast<std::int64_t>(static_cast<double>(capacity) * share) : 0;
}

}  // namespace

void AllocationBuilder::add_node(const doc::Field& object) {
  const kube::Node node = kube::Node::decode(object, notes_);
  const auto decode_condition = [](const doc::Field& condition) {
    // YAML takes an unquoted True for a boolean.
    const doc::Field status = condition["status"];
    const std::string text = status.type() != doc::Type::boolean ? status.text() : status.boolean() ? "True" : "False";
    return Allocation::Condition{condition["type"].text(), text, condition["message"].text()};
  };
  nodes_[node.meta.name] = {.allocatable = amounts_of(node.allocatable),
                            .conditions = doc::decode_each(object["status"]["conditions"], decode_condition)};
}

void AllocationBuilder::add_pod(const doc::Field& object) {
  kube::SpecPool specs;
  const kube::Pod pod = kube::Pod::decode(object, specs, notes_);
  kube::PodSpec spec = pod.running_spec();
  if (pod.meta.is_raw()) kube::apply_pod_defaults(spec);
  Allocation::Amounts requests = amounts_of(kube::pod_requests(spec));
  requests.pods = 1;
  pods_[pod.meta.key()] = {
      pod.node_name, {pod.meta.key(), requests, object["metadata"]["uid"].text()}, pod.meta.is_raw(), pod.finished};
}

std::vector<std::string> AllocationBuilder::node_names() const {
  std::vector<std::string> names;
  for (const auto& [name, allocation] : nodes_) names.push_back(name);
  return names;
}

Allocation AllocationBuilder::build(const std::string& node) const {
  Allocation allocation;
  if (const auto found = nodes_.find(node); found != nodes_.end()) allocation = found->second;
  const bool all_are_its =
      std::ranges::all_of(pods_, [](const auto& pod) { return pod.second.is_manifest && pod.second.node.empty(); });
  for (const auto& [key, entry] : pods_) {
    if (!entry.finished && (all_are_its || entry.node == node)) allocation.pods.push_back(entry.pod);
  }
  return allocation;
}

// This follows pkg/kubelet/cm/node_container_manager_linux.go and pkg/kubelet/nodestatus/setters.go.
Allocation::Amounts allocatable_under(const doc::Field& config, const host::Root& root) {
  const auto memory = host::parse_meminfo(root.read("/proc/meminfo").value_or(""));
  const auto cpu = host::parse_cpu_times(root.read("/proc/stat").value_or(""));
  if (!memory || !cpu) throw Error::could_not_run("cannot read the node's capacity from " + root.path("/proc"));

  const auto bytes = static_cast<std::int64_t>(memory->total_bytes);
  const auto huge_bytes = static_cast<std::int64_t>(memory->huge_page_bytes);
  const CpuSet system_cpus = CpuSet::parse(config["reservedSystemCPUs"].string("")).value_or(CpuSet());
  const Quantity reserved_cpu =
      system_cpus.empty() ? reserved_amount(config, "cpu") : Quantity::of_units(system_cpus.size());
  const Quantity reserved_memory =
      reserved_amount(config, "memory") + Quantity::of_units(huge_bytes) +
      Quantity::of_units(eviction_margin(config["evictionHard"]["memory.available"], bytes));
  const std::int64_t most_pods = config["maxPods"].integer();
  const std::int64_t by_cores = config["podsPerCore"].integer_in(0, INT32_MAX, 0) * cpu->online_cpus;
  return {.millicores = (Quantity::of_units(cpu->online_cpus) - reserved_cpu).millis(),
          .bytes = bytes - reserved_memory.units(),
          .pods = by_cores > 0 ? std::min(most_pods, by_cores) : most_pods};
}

}  // namespace koord::health
