#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "doc/field.hpp"
#include "host/root.hpp"
#include "net/cri/grpc_call.hpp"

/// The little of the CRI that it takes to ask a runtime whether it is well.
namespace koord::net {

struct RuntimeSocket {
  std::string path;  // on the node
  /// Neither the user nor the kubelet named it. It may be that of Docker's containerd, which serves no CRI.
  bool is_guessed = false;
};

/// Where this process finds the node's files.
struct RuntimeFiles {
  host::Root root;
  /// The node's /run, if that is not under `root`.
  std::string run_directory = {};

  std::string path(std::string_view host_path) const;
};

/// The KubeletConfiguration, if it is where kubeadm puts it. As for the kubelet, the last of a repeated key counts.
/// Throws a bad-input Error if it is not YAML.
doc::Document read_kubelet_config(const host::Root& root);

/// The path in "unix:///PATH" or "/PATH".
std::optional<std::string> socket_of_endpoint(std::string_view endpoint);

/// The socket that the kubelet's files name, or else that of a known runtime that runs or has run since the boot.
std::optional<RuntimeSocket> find_runtime_socket(const RuntimeFiles& files);

/// Calls a method of the RuntimeService, such as "Status". It fails as call_grpc() does.
Expected<GrpcReply> call_runtime(const RuntimeFiles& files, const RuntimeSocket& socket, std::string_view method,
                                 std::string_view request, std::chrono::steady_clock::time_point deadline);
/// False for a failure of a call that says nothing of the runtime, such as a lack of permission.
bool is_runtimes_failure(const SystemError& error);

struct RuntimeCondition {
  std::string type;
  bool holds = false;
  std::string reason;
  std::string message;
};

/// Those of a StatusResponse. Nothing if it is malformed.
std::optional<std::vector<RuntimeCondition>> parse_runtime_status(std::string_view response);

/// A ListPodSandboxRequest for a label that no pod has, so that the runtime goes through them all and sends none.
std::string request_for_no_sandboxes();

}  // namespace koord::net
