#pragma once

#include "hook/gates/desired.hpp"
#include "hook/model/subject.hpp"
#include "hook/plan/target_node.hpp"

namespace koord::hook {

/// Fills `desired.devices` with the device files of `desired.rdma_functions`, and with that of RDMA's connection
/// manager. If the node lacks any, that is a problem of the pod, and it gets none.
void find_rdma_devices(const TargetNode& target, const Pod& pod, Desired& desired, Diagnostics& diagnostics);

}  // namespace koord::hook
