#include "koordinator/numa.hpp"

#include "doc/writer.hpp"
#include "koordinator/words.hpp"
#include "kube/api/resources.hpp"

namespace koord::koordinator {
namespace {

constexpr Word<NumaPolicy> numa_policies[] = {{NumaPolicy::best_effort, "BestEffort"},
                                              {NumaPolicy::restricted, "Restricted"},
                                              {NumaPolicy::single_numa_node, "SingleNUMANode"}};
constexpr Word<NumaPolicy> kubelet_numa_policies[] = {{NumaPolicy::best_effort, "BestEffort"},
                                                      {NumaPolicy::restricted, "Restricted"},
                                                      {NumaPolicy::single_numa_node, "SingleNUMANodePodLevel"}};

}  // namespace

NumaPolicy numa_policy_of(const kube::Meta& node) {
  const std::string_view word = node.labels[label::numa_topology_policy];
  if (word.empty()) return NumaPolicy::none;
  if (const std::optional<NumaPolicy> policy = parse_word(word, numa_policies)) return *policy;
  throw Error::bad_input("must be one of BestEffort, Restricted, SingleNUMANode",
                         node.place("Node", "label " + std::string(label::numa_topology_policy)));
}

NumaPolicy kubelet_numa_policy(const doc::Field& topology) {
  for (const doc::Field word : topology["topologyPolicies"].items()) {
    if (const std::optional<NumaPolicy> policy = parse_word(word.string(), kubelet_numa_policies)) return *policy;
  }
  return NumaPolicy::none;
}

NumaTopologySpec NumaTopologySpec::decode(const doc::Field& root) {
  const NumaPolicy policy = decode_word(field_of(root, "numaTopologyPolicy"), numa_policies, NumaPolicy::none);
  const int usual = policy == NumaPolicy::none ? 0 : 1;
  return {policy, field_of(root, "singleNUMANodeExclusive").choice({"Preferred", "Required"}, usual) == 1};
}

AmountsByNumaNode decode_numa_zones(const doc::Field& topology) {
  constexpr std::string_view prefix = "node-";
  AmountsByNumaNode zones;
  for (const doc::Field zone : topology["zones"].items()) {
    const std::string_view name = zone["name"].string("");
    const auto id = name.starts_with(prefix) ? parse_integer(name.substr(prefix.size())) : std::nullopt;
    if (zone["type"].string("") != "Node" || !id) continue;
    if (*id < 0 || *id >= 64) zone["name"].fail("is not one of node-0 to node-63");
    NamedAmounts& amounts = zones[static_cast<int>(*id)];
    for (const doc::Field resource : zone["resources"].items()) {
      const Quantity allocatable = resource["allocatable"].quantity();
      if (allocatable.is_negative()) resource["allocatable"].fail("may not be negative");
      amounts[resource["name"].text()] = kube::scheduler_units(resource["name"].string(), allocatable);
    }
  }
  return zones;
}

NumaAllocation NumaAllocation::decode(const doc::Field& root) {
  NumaAllocation allocation{decode_cpu_list(field_of(root, "cpuset"))};
  for (const doc::Field entry : field_of(root, "numaNodeResources").items()) {
    const auto id = static_cast<int>(field_of(entry, "node").integer_in(0, INT32_MAX, 0));
    allocation.by_numa_node[id] = decode_amounts(field_of(entry, "resources"));
  }
  return allocation;
}

std::string NumaAllocation::json() const {
  return doc::json_text([&](doc::Writer& out) {
    out.begin_object();
    if (!cpus.empty()) out.member("cpuset", cpus.text());
    if (!by_numa_node.empty()) {
      out.key("numaNodeResources").begin_array();
      for (const auto& [id, amounts] : by_numa_node) {
        out.begin_object().member("node", id).key("resources").begin_object();
        for (const auto& [name, amount] : amounts) out.member(name, exact_amount_text(name, amount));
        out.end().end();
      }
      out.end();
    }
    out.end();
  });
}

}  // namespace koord::koordinator
