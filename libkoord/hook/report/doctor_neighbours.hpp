#pragma once

#include "hook/report/doctor.hpp"

/// The doctor's findings about the other programs on the node: the container runtime, systemd and koordlet.
namespace koord::hook {

/// It connects to the socket, and sends nothing.
Finding examine_nri(const std::string& socket);
/// It calls the runtime, and may wait ten seconds for the answer. `nri` is what examine_nri() has found.
Finding examine_runtime(const TargetNode& target, const Finding& nri);

/// For a node where systemd manages the pods' cgroups. It connects to systemd's socket.
Finding examine_systemd(const TargetNode& target);

/// Whether a koordlet writes the same files as the hooks, and then one finding for each feature that is left to it.
std::vector<Finding> examine_koordlet(const ObservedNode& node);

}  // namespace koord::hook
