// Source: the CRI's Status, as the kubelet judges it in updateRuntimeUp (pkg/kubelet/kubelet.go), and ListPodSandbox,
// which its PLEG calls and which hangs when a runtime is deadlocked (pkg/kubelet/pleg/generic.go).

#include <algorithm>

#include "health/checks/check.hpp"
#include "health/sources/grpc_call.hpp"
#include "health/sources/runtime_api.hpp"

namespace koord::health {
namespace {

/// Of a text that the runtime gives.
constexpr std::size_t longest_runtime_text = 200;

std::optional<RuntimeSocket> decode_runtime_endpoint(const doc::Field& field) {
  if (!field) return std::nullopt;
  const std::optional<std::string> path = socket_of_endpoint(field.string());
  if (!path) field.fail("must be like unix:///run/containerd/containerd.sock");
  return RuntimeSocket{*path};
}

/// Nothing if the call succeeded.
std::optional<Reading> judge_runtime_reply(const RuntimeSocket& socket, std::string_view call,
                                           const Expected<GrpcReply>& reply) {
  if (!reply) {
    // Any other failure, such as a lack of permission, says nothing of the runtime. EAGAIN is a full queue of callers.
    constexpr int runtime_failures[] = {ENOENT, ECONNREFUSED, EAGAIN, ETIMEDOUT, ECONNRESET, EPROTO};
    const int error = reply.error().number;
    if (std::ranges::count(runtime_failures, error) == 0) {
      return Reading{.status = Status::unknown,
                     .text = fmt::format("cannot ask the runtime at {}: {}", socket.path, errno_text(error))};
    }
    return Reading{
        .status = Status::critical,
        .text = fmt::format("the runtime at {} does not answer {}: {}", socket.path, call, errno_text(error))};
  }
  if (reply->code == grpc_ok) return std::nullopt;
  if (reply->code == grpc_unimplemented && socket.is_guessed) {
    return Reading{.status = Status::unknown, .text = socket.path + " serves no CRI v1: set the kubelet's as endpoint"};
  }
  return Reading{.status = Status::critical,
                 .text = fmt::format("the runtime at {} fails {}: {}", socket.path, call,
                                     shortened(reply->error, longest_runtime_text))};
}

Readings judge_runtime_conditions(const RuntimeSocket& socket, std::string_view response) {
  const auto conditions = parse_runtime_status(response);
  if (!conditions) return unknown("cannot make sense of the status of the runtime at " + socket.path);
  Readings readings;
  // Each node lacks a network until its CNI plugin has started, and the kubelet keeps other pods away meanwhile.
  for (const auto& [type, status] : {std::pair{"RuntimeReady", Status::critical}, {"NetworkReady", Status::warning}}) {
    const auto condition = std::ranges::find(*conditions, type, &RuntimeCondition::type);
    const bool is_missing = condition == conditions->end();
    if (!is_missing && condition->holds) continue;
    const std::string why = is_missing ? "it is not reported" : condition->reason + ": " + condition->message;
    readings.push_back({.subject = type,
                        .status = status,
                        .text = fmt::format("the runtime at {} is not {}: {}", socket.path, type,
                                            shortened(why, longest_runtime_text))});
  }
  if (readings.empty()) readings.push_back({.text = fmt::format("the runtime at {} answers", socket.path)});
  return readings;
}

class ContainerRuntime final : public Check {
 public:
  explicit ContainerRuntime(CheckOptions& options)
      : socket_(decode_runtime_endpoint(options.take("endpoint"))), is_named_(options.is_named()) {}

  Readings run(NodeView& node) const override {
    if (!socket_ && !node.is_live()) return skipped("a captured tree has no runtime");
    if (!socket_ && !is_named_ && !node.has_kubelet()) return skipped("no kubelet has run here");
    const std::optional<RuntimeSocket> socket = socket_ ? socket_ : find_runtime_socket(node.root());
    if (!socket) return unknown("cannot find the runtime's socket: set endpoint");
    if (!node.has_time_to_ask()) return unknown("no time was left to ask");

    const auto ask = [&](const std::string& call, std::string_view request) {
      return call_grpc(node.root().path(socket->path), "/runtime.v1.RuntimeService/" + call, request, node.deadline());
    };
    const Expected<GrpcReply> status = ask("Status", "");
    if (const auto failure = judge_runtime_reply(*socket, "Status", status)) return {*failure};
    const Expected<GrpcReply> sandboxes = ask("ListPodSandbox", request_for_no_sandboxes());
    if (const auto failure = judge_runtime_reply(*socket, "ListPodSandbox", sandboxes)) return {*failure};
    return judge_runtime_conditions(*socket, status->message);
  }

 private:
  std::optional<RuntimeSocket> socket_;
  bool is_named_;
};

}  // namespace

extern const CheckKind container_runtime_check = {
    .name = "containerRuntime",
    .summary = "Whether the container runtime answers, and is ready",
    .unit = Unit::number,
    .make = make_check<ContainerRuntime>,
};

}  // namespace koord::health
