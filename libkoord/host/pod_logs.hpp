#pragma once

#include <string>
#include <vector>

/// The kubelet's directories of logs, which name the node's pods without an API server.
namespace koord::host {

constexpr const char* pod_logs_directory = "/var/log/pods";
constexpr const char* container_logs_directory = "/var/log/containers";

struct LoggingPod {
  std::string ns;
  std::string name;
  std::string uid;
};

struct LoggingContainer {
  std::string ns;
  std::string pod;
  std::string name;
  std::string id;  // the runtime's
};

/// `directory` is pod_logs_directory, as this process reaches it. There are none if it cannot be read. A pod that has
/// gone may still be among them.
std::vector<LoggingPod> list_pods_with_logs(const std::string& directory);
/// The same for container_logs_directory.
std::vector<LoggingContainer> list_containers_with_logs(const std::string& directory);

}  // namespace koord::host
