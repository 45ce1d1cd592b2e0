// The kubelet names these files in pkg/kubelet/kuberuntime/helpers.go and legacy.go.

#include "hook/apply/pod_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/pod_logs.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

std::vector<std::string> names_in(const HostPaths& paths, std::string_view directory) {
  return host::list_directory(paths.locate("", directory)).value_or(std::vector<std::string>());
}

/// `logs` are named "POD_NAMESPACE_CONTAINER-ID.log", and each runtime has the id in its cgroup's name.
void add_containers_with_logs(const TargetNode& target, const std::vector<std::string>& logs, Pod& pod) {
  const std::string prefix = fmt::format("{}_{}_", pod.name, pod.ns);
  constexpr std::string_view suffix = ".log";
  const std::vector<std::string> cgroups = target.tree.children(host::Controller::cpu, pod.cgroup);
  for (std::string_view log : logs) {
    if (!log.starts_with(prefix) || !log.ends_with(suffix)) continue;
    log = log.substr(prefix.size(), log.size() - prefix.size() - suffix.size());
    const std::size_t dash = log.rfind('-');
    if (dash == std::string_view::npos || dash + 1 == log.size()) continue;
    const auto cgroup = std::ranges::find_if(cgroups, [&](const std::string& name) {
      return name.find(log.substr(dash + 1)) != std::string::npos && !name.starts_with("crio-conmon-");
    });
    if (cgroup != cgroups.end())
      pod.containers.push_back({.name = std::string(log.substr(0, dash)), .cgroup_name = *cgroup});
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
  const std::vector<std::string> container_logs = names_in(target.paths, "/var/log/containers");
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
