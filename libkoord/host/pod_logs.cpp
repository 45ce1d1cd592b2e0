// The names are NAMESPACE_POD_UID, from pkg/kubelet/kuberuntime/helpers.go, and POD_NAMESPACE_CONTAINER-ID.log, from
// legacy.go beside it.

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

std::vector<LoggingContainer> list_containers_with_logs(const std::string& directory) {
  constexpr std::string_view suffix = ".log";
  std::vector<LoggingContainer> containers;
  for (const std::string& entry : list_directory(directory).value_or(std::vector<std::string>())) {
    if (!entry.ends_with(suffix)) continue;
    const std::vector<std::string_view> parts =
        split(std::string_view(entry).substr(0, entry.size() - suffix.size()), "_");
    const std::size_t dash = parts.size() == 3 ? parts[2].rfind('-') : std::string_view::npos;
    if (dash == std::string_view::npos || dash + 1 == parts[2].size()) continue;
    containers.push_back({.ns = std::string(parts[1]),
                          .pod = std::string(parts[0]),
                          .name = std::string(parts[2].substr(0, dash)),
                          .id = std::string(parts[2].substr(dash + 1))});
  }
  return containers;
}

}  // namespace koord::host
