#include "hook/model/node_objects.hpp"

#include <algorithm>

#include "kube/api/node.hpp"

namespace koord::hook {

using koordinator::read_annotation;

NodeObject read_node(const doc::Field& object) {
  kube::Notes about_scheduling;
  const kube::Node source = kube::Node::decode(object, about_scheduling);
  const Quantity cpus = source.capacity.find("cpu") != nullptr ? source.capacity["cpu"] : source.allocatable["cpu"];
  NodeObject node{.cpu_capacity = static_cast<int>(std::min<std::int64_t>(cpus.units(), CpuSet::limit))};
  if (auto system = read_annotation<koordinator::SystemQosResource>(object)) node.system = *system;
  if (auto reservation = read_annotation<koordinator::NodeReservation>(object)) node.reservation = *reservation;
  if (const doc::Field ratio = object["metadata"]["annotations"][koordinator::annotation::cpu_normalization_ratio]) {
    node.ratio = koordinator::parse_cpu_normalization_ratio(ratio.string());
    if (!node.ratio) ratio.fail("is not a number above 0");
  }
  return node;
}

TopologyObject decode_topology(const doc::Field& object) {
  TopologyObject topology{.system = read_annotation<koordinator::SystemQosResource>(object)};
  if (auto shared = read_annotation<koordinator::CpuSharedPools>(object)) topology.shared_pools = shared->pools;
  if (auto shared = read_annotation<koordinator::BeCpuSharedPools>(object)) topology.be_pools = shared->pools;
  if (auto policy = read_annotation<koordinator::CpuManagerPolicy>(object)) {
    topology.kubelet_is_static = policy->is_static;
  }
  if (auto details = read_annotation<koordinator::CpuTopology>(object)) topology.cpus = details->cpus;
  return topology;
}

CpuManagerState decode_cpu_manager_state(const doc::Field& root) {
  CpuManagerState state{.is_static = root["policyName"].string("") == "static",
                        .shared = koordinator::decode_cpu_list(root["defaultCpuSet"])};
  for (const doc::Field pod : root["entries"].members()) {
    for (const doc::Field container : pod.members()) {
      state.cpus_by_pod_uid[std::string(pod.key())] |= koordinator::decode_cpu_list(container);
    }
  }
  return state;
}

}  // namespace koord::hook
