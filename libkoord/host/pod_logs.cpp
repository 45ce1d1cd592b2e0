// The names are NAMESPACE_NAME_UID: see BuildPodLogsDirectory in pkg/kubelet/kuberuntime/helpers.go.

#include "host/pod_logs.hpp"

#include "base/text.hpp"
#include "host/root.hpp"

namespace koord::host {

std::vector<LoggingPod> list_pods_with_logs(const std::string& directory) {
  std::vector<LoggingPod> pods;
  for (const std::string& entry : list_directory(directory).value_or(std::vector<std::string>())) {
    const std::vector<std::string_view> parts = split(entry, "_");
    if (parts.size() == 3) pods.push_back({std::string(parts[0]), std::string(parts[1]), std::string(parts[2])});
  }
  return pods;
}

}  // namespace koord::host
