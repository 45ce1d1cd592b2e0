// Source: the CRI's Status, as the kubelet judges it in updateRuntimeUp (pkg/kubelet/kubelet.go), and ListPodSandbox,
// which its PLEG calls and which hangs when a runtime is deadlocked (pkg/kubelet/pleg/generic.go).

#include <algorithm>

#include "health/checks/check.hpp"
#include "net/cri/runtime_api.hpp"

namespace koord::health {
namespace {

/// Of a text that the runtime gives.
constexpr std::size_t longest_runtime_text = 200;

std::optional<net::RuntimeSocket> decode_runtime_endpoint(const doc::Field& field) {
  if (!field) return std::nullopt;
  const std::optional<std::string> path = net::socket_of_endpoint(field.string());
  if (!path) field.fail("must be like unix:///run/containerd/containerd.sock");
  return net::RuntimeSocket{*path};
}

/// Nothing if the call succeeded.
std::optional<Reading> judge_runtime_reply(const net::RuntimeSocket& socket, std::string_view call,
                                           const Expected<net::GrpcReply>& reply) {
  if (!reply) {
    const int error = reply.error().number;
    if (!net::is_runtimes_failure(reply.error())) {
      return Reading{.status = Status::unknown,
                     .text = fmt::format("cannot ask the runtime at {}: {}", socket.path, errno_text(error))};
    }
    return Reading{
        .status = Status::critical,
        .text = fmt::format("the runtime at {} does not answer {}: {}", socket.path, call, errno_text(error))};
  }
  if (reply->code == net::grpc_ok) return std::nullopt;
  if (reply->code == net::grpc_unimplemented && socket.is_guessed) {
    return Reading{.status = Status::unknown, .text = socket.path + " serves no CRI v1: set the kubelet's as endpoint"};
  }
  return Reading{.status = Status::critical,
                 .text = fmt::format("the runtime at {} fails {}: {}", socket.path, call,
                                     shortened(reply->error, longest_runtime_text))};
}

Readings judge_runtime_conditions(const net::RuntimeSocket& socket, std::string_view response) {
  const auto conditions = net::parse_runtime_status(response);
  if (!conditions) return unknown("cannot make sense of the status of the runtime at " + socket.path);
  Readings readings;
  // Each node lacks a network until its CNI plugin has started, and the kubelet keeps other pods away meanwhile.
  for (const auto& [type, status] : {std::pair{"RuntimeReady", Status::critical}, {"NetworkReady", Status::warning}}) {
    const auto condition = std::ranges::find(*conditions, type, &net::RuntimeCondition::type);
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
    const std::optional<net::RuntimeSocket> socket = socket_ ? socket_ : net::find_runtime_socket({node.root()});
    if (!socket) return unknown("cannot find the runtime's socket: set endpoint");
    if (!node.has_time_to_ask()) return unknown("no time was left to ask");

    const auto ask = [&](const std::string& call, std::string_view request) {
      return net::call_runtime({node.root()}, *socket, call, request, node.deadline());
    };
    const Expected<net::GrpcReply> status = ask("Status", "");
    if (const auto failure = judge_runtime_reply(*socket, "Status", status)) return {*failure};
    const Expected<net::GrpcReply> sandboxes = ask("ListPodSandbox", net::request_for_no_sandboxes());
    if (const auto failure = judge_runtime_reply(*socket, "ListPodSandbox", sandboxes)) return {*failure};
    return judge_runtime_conditions(*socket, status->message);
  }

 private:
  std::optional<net::RuntimeSocket> socket_;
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
