#include "hook/apply/pod_names.hpp"

#include <algorithm>

#include "host/pod_logs.hpp"

namespace koord::hook {
namespace {

/// Each runtime has a container's id in its cgroup's name.
void add_containers_with_logs(const TargetNode& target, const std::vector<host::LoggingContainer>& containers,
                              Pod& pod) {
  const std::vector<std::string> cgroups = target.tree.children(host::Controller::cpu, pod.cgroup);
  for (const host::LoggingContainer& container : containers) {
    if (container.ns != pod.ns || container.pod != pod.name) continue;
    const auto cgroup = std::ranges::find_if(cgroups, [&](const std::string& name) {
      return name.find(container.id) != std::string::npos && !name.starts_with("crio-conmon-");
    });
    if (cgroup != cgroups.end()) pod.containers.push_back({.name = container.name, .cgroup_name = *cgroup});
  }
}

}  // namespace

std::vector<Pod> pods_with_logs(const HostPaths& paths) {
  std::vector<Pod> pods;
  for (const host::LoggingPod& pod : host::list_pods_with_logs(paths.locate("", host::pod_logs_directory))) {
    pods.push_back({.ns = pod.ns, .name = pod.name, .uid = pod.uid});
  }
  return pods;
}

std::vector<Pod> running_pods_with_logs(const TargetNode& target) {
  const std::vector<host::LoggingContainer> container_logs =
      host::list_containers_with_logs(target.paths.locate("", host::container_logs_directory));
  std::vector<Pod> running;
  for (Pod& pod : pods_with_logs(target.paths)) {
    const auto has_pod = [&](KubeQos qos) { return target.has_cgroup(target.layout.pod(qos, pod.uid)); };
    const KubeQos* qos = std::ranges::find_if(kube_qos_classes, has_pod);
    if (qos == std::end(kube_qos_classes)) continue;
    pod.kube_qos = *qos;
    pod.cgroup = target.layout.pod(*qos, pod.uid);
    add_containers_with_logs(target, container_logs, pod);
    running.push_back(std::move(pod));
  }
  return running;
}

}  // namespace koord::hook
