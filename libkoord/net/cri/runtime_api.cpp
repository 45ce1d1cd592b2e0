// The fields' numbers are those of k8s.io/cri-api, pkg/apis/runtime/v1/api.proto.

#include "net/cri/runtime_api.hpp"

#include <fmt/core.h>

#include "base/file_stamp.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "net/cri/protobuf_wire.hpp"

namespace koord::net {
namespace {

struct KnownRuntime {
  const char* socket;
  /// A runtime removes its socket when it stops, and leaves this.
  const char* state = nullptr;
};

/// A distribution's own runtime comes before a containerd that may only be Docker's.
constexpr KnownRuntime known_runtimes[] = {
    {"/run/k3s/containerd/containerd.sock", "/run/k3s/containerd"},
    {"/run/k0s/containerd.sock", "/run/k0s/containerd"},
    {"/var/snap/microk8s/common/run/containerd.sock", "/var/snap/microk8s/common/run/containerd"},
    {"/run/crio/crio.sock", "/run/crio"},
    {"/run/cri-dockerd.sock"},
    {"/run/containerd/containerd.sock", "/run/containerd/io.containerd.runtime.v2.task"},
    {"/run/dockershim.sock"},
};

/// The words of a systemd EnvironmentFile, without its comments. An equals sign or a quote ends a word too.
std::vector<std::string_view> words_of_environment_file(std::string_view text) {
  constexpr std::string_view separators = " \t\r\"'\\=";
  std::vector<std::string_view> words;
  for (const std::string_view line : split(text, "\n")) {
    if (trim(line).starts_with('#') || trim(line).starts_with(';')) continue;
    for (std::size_t start = line.find_first_not_of(separators); start != std::string_view::npos;) {
      const std::size_t end = line.find_first_of(separators, start);
      words.push_back(line.substr(start, end - start));
      start = line.find_first_not_of(separators, end);
    }
  }
  return words;
}

/// The kubelet's flag, as kubeadm writes it down and people edit it. The last one counts, and overrides the
/// configuration.
std::optional<std::string> socket_in_kubelet_flags(const host::Root& root) {
  const std::string flags = root.read("/var/lib/kubelet/kubeadm-flags.env").value_or("");
  const std::vector<std::string_view> words = words_of_environment_file(flags);
  std::optional<std::string> socket;
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (words[at - 1] == "--container-runtime-endpoint") socket = socket_of_endpoint(words[at]);
  }
  return socket;
}

std::optional<std::string> socket_in_kubelet_config(const host::Root& root) try {
  return socket_of_endpoint(read_kubelet_config(root).root()["containerRuntimeEndpoint"].string(""));
} catch (const Error&) {
  return std::nullopt;  // no kubelet runs on such a file
}

}  // namespace

std::string RuntimeFiles::path(std::string_view host_path) const {
  constexpr std::string_view run = "/run/";
  if (run_directory.empty() || !host_path.starts_with(run)) return root.path(host_path);
  return fmt::format("{}/{}", run_directory, host_path.substr(run.size()));
}

// Follows DecodeKubeletConfiguration in pkg/kubelet/kubeletconfig/util/codec, which falls back on a lenient decoder.
doc::Document read_kubelet_config(const host::Root& root) {
  const std::string path = "/var/lib/kubelet/config.yaml";
  doc::Document first;
  const auto keep_first = [&](const doc::Field& document) {
    if (!first.root()) first = doc::Document(document);
  };
  doc::read_text_stream(root.read(path).value_or(""), path, {.on_document = keep_first});
  return first;
}

std::optional<std::string> socket_of_endpoint(std::string_view endpoint) {
  constexpr std::string_view scheme = "unix://";
  if (endpoint.starts_with(scheme)) endpoint.remove_prefix(scheme.size());
  if (!endpoint.starts_with('/')) return std::nullopt;
  // /var/run is often an absolute link, which under --root would lead to our own /run.
  if (endpoint.starts_with("/var/run/")) endpoint.remove_prefix(std::string_view("/var").size());
  return std::string(endpoint);
}

std::optional<RuntimeSocket> find_runtime_socket(const RuntimeFiles& files) {
  if (const auto path = socket_in_kubelet_flags(files.root)) return RuntimeSocket{*path};
  if (const auto path = socket_in_kubelet_config(files.root)) return RuntimeSocket{*path};
  for (const char* KnownRuntime::* sign : {&KnownRuntime::socket, &KnownRuntime::state}) {
    for (const KnownRuntime& runtime : known_runtimes) {
      if (runtime.*sign != nullptr && FileStamp::of(files.path(runtime.*sign)).exists())
        return RuntimeSocket{runtime.socket, true};
    }
  }
  return std::nullopt;
}

Expected<GrpcReply> call_runtime(const RuntimeFiles& files, const RuntimeSocket& socket, std::string_view method,
                                 std::string_view request, std::chrono::steady_clock::time_point deadline) {
  return call_grpc(files.path(socket.path), fmt::format("/runtime.v1.RuntimeService/{}", method), request, deadline);
}

bool is_runtimes_failure(const SystemError& error) {
  // EAGAIN is a full queue of callers.
  constexpr int failures[] = {ENOENT, ECONNREFUSED, EAGAIN, ETIMEDOUT, ECONNRESET, EPROTO};
  return std::ranges::count(failures, error.number) > 0;
}

std::optional<std::vector<RuntimeCondition>> parse_runtime_status(std::string_view response) {
  constexpr std::uint64_t status_field = 1;
  constexpr std::uint64_t conditions_field = 1;
  enum ConditionField { type = 1, status = 2, reason = 3, message = 4 };

  std::vector<RuntimeCondition> conditions;
  for (std::string_view rest = wire_field(response, status_field).bytes; !rest.empty();) {
    const std::optional<WireField> field = take_wire_field(rest);
    if (!field) return std::nullopt;
    if (field->number != conditions_field) continue;
    const auto text = [&](ConditionField number) { return std::string(wire_field(field->bytes, number).bytes); };
    conditions.push_back({text(type), wire_field(field->bytes, status).integer != 0, text(reason), text(message)});
  }
  return conditions;
}

std::string request_for_no_sandboxes() {
  constexpr int filter_field = 1;
  constexpr int label_selector_field = 3;
  const std::string label = with_wire_tag(1, "koordctl.koordinator.sh/no-such-label") + with_wire_tag(2, "true");
  return with_wire_tag(filter_field, with_wire_tag(label_selector_field, label));
}

}  // namespace koord::net
