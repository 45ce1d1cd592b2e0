#pragma once

#include <functional>

#include "health/model/allocation.hpp"
#include "host/root.hpp"
#include "net/kube_access.hpp"

namespace koord::health {

/// The Environment's `read_allocation` for what the options name, or nothing if they name no source.
///
/// The Node comes from the API server, or else the files, or else the kubelet's configuration. The pods come from the
/// kubelet, or else the API server, or else the files. The files are read now too, so that a fault in them is bad
/// input. The API server's answers are kept for `refresh`, as a fleet of daemons must not ask it at every sweep.
/// Each warning about an object is logged once.
std::function<Allocation()> make_allocation_source(const std::vector<std::string>& files, const net::KubeAccess& kube,
                                                   const host::Root& root, Duration refresh);

}  // namespace koord::health
