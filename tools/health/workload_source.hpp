#pragma once

#include "common/kube_options.hpp"
#include "health/environment.hpp"

namespace koord::health {

/// The Environment's `read_workload` for what the flags name, or nothing. The Node comes from the API server, or else
/// the files, or else the kubelet's configuration; the pods from the kubelet, or else the API server, or else the
/// files. The files are read now too, so that a fault in them is bad input. The API server's answers are kept for
/// `refresh`, as a fleet of daemons must not ask it at every sweep.
decltype(Environment::read_workload) make_workload_source(const std::vector<std::string>& files,
                                                          const net::KubeOptions& kube, const host::Root& root,
                                                          Duration refresh);

}  // namespace koord::health
