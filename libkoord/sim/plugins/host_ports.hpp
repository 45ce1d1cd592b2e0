#pragma once

#include "kube/api/pod_spec.hpp"
#include "kube/release/behaviour.hpp"

namespace koord::sim {

/// Calls `visit` on each host port that a pod keeps while it runs: those of its containers, and in most releases
/// those of its sidecars.
template <typename Visit>
void for_each_host_port(const kube::PodSpec& spec, const kube::Release& release, Visit visit) {
  const bool sidecars_count = release.has(kube::Behaviour::sidecar_host_ports);
  for (const auto* containers : {&spec.init_containers, &spec.containers}) {
    for (const kube::Container& container : *containers) {
      if (containers == &spec.init_containers && !(container.restarts_always && sidecars_count)) continue;
      for (const kube::Port& port : container.ports) {
        if (port.host_port > 0) visit(port);
      }
    }
  }
}

inline bool clash(const kube::Port& left, const kube::Port& right) {
  const auto is_any_address = [](const std::string& address) { return address.empty() || address == "0.0.0.0"; };
  return left.host_port == right.host_port && left.protocol == right.protocol &&
         (left.host_ip == right.host_ip || is_any_address(left.host_ip) || is_any_address(right.host_ip));
}

}  // namespace koord::sim
