#pragma once

#include "kube/write/state_list.hpp"
#include "sim/engine/engine.hpp"

/// What the files that write a state share.
namespace koord::sim::state {

using kube::Json;
using kube::StateList;

template <typename Objects>
void add_unchanged(StateList& list, StateList::Kind kind, const Objects& objects) {
  for (const auto& object : objects) list.add(kind, object.meta);
}

/// False for a pod that was evicted, never created, or taken off its node for good.
bool pod_remains(PodId pod, const Engine& run);
/// Whether it is the name of a planned node that the run has not added. The objects of such a node do not exist.
bool has_not_joined(std::string_view node_name, const Engine& run);
/// The garbage collector deletes a claim with the pod that it was made for.
bool is_collected(const kube::Meta& claim, const Engine& run);

Json json_of(const kube::Requirements& requirements);
Json json_of(const kube::NodeSelector& selector);

void add_workloads(StateList& list, const Engine& run);
void add_storage(StateList& list, const Engine& run);
void add_reservations(StateList& list, const Engine& run);
void add_devices(StateList& list, const Engine& run);

}  // namespace koord::sim::state
