#pragma once

#include "sim/framework/handle.hpp"

/// The part of an attempt that comes after a node is chosen. A status that is no success has the pod's message.
/// Follows schedulingCycle, from assume on, and bindingCycle in pkg/scheduler/schedule_one.go.
namespace koord::sim {

/// Puts the pod on the node, and runs Reserve and Permit. With Code::wait, the pod is among the waiting pods.
Status reserve_and_permit(Handle& handle, Attempt& attempt, NodeId node);
/// PreBind, Bind and PostBind.
Status bind(Handle& handle, Attempt& attempt, NodeId node);
/// After a failure in either: runs Unreserve, and takes the pod off the node.
void unreserve(Handle& handle, Attempt& attempt, NodeId node);
/// The pod's message for a rejection on its chosen node.
Status rejected_on_node(const Status& rejection);

}  // namespace koord::sim
