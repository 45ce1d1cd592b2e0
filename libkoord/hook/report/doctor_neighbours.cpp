#include "hook/report/doctor_neighbours.hpp"

#include "base/file_stamp.hpp"
#include "base/text.hpp"
#include "hook/apply/state.hpp"
#include "hook/gates/unenforced.hpp"
#include "host/root.hpp"
#include "host/systemd_units.hpp"
#include "net/cri/runtime_api.hpp"
#include "net/unix_socket.hpp"

namespace koord::hook {
namespace {

constexpr char restart_runtime[] = "start or restart the container runtime, and read its log";

constexpr auto runtime_patience = std::chrono::seconds(10);

/// It lists the pods, as that is what hangs in a runtime that is deadlocked.
Finding ask_runtime(const net::RuntimeFiles& files, const net::RuntimeSocket& socket) {
  const Expected<net::GrpcReply> reply =
      net::call_runtime(files, socket, "ListPodSandbox", net::request_for_no_sandboxes(),
                        std::chrono::steady_clock::now() + runtime_patience);
  if (!reply && !net::is_runtimes_failure(reply.error())) {
    return {"runtime", Finding::Status::unsupported, "it cannot be asked: " + reply.error().text(), "run as root"};
  }
  if (!reply)
    return {"runtime", Finding::Status::failed, "it does not answer: " + reply.error().text(), restart_runtime};
  if (reply->code == net::grpc_ok) return {"runtime", Finding::Status::ok, "it answers at " + socket.path};
  if (reply->code == net::grpc_unimplemented && socket.is_guessed) {
    return {"runtime", Finding::Status::unsupported, socket.path + " serves no CRI v1, so it is not the kubelet's",
            "start the kubelet's runtime"};
  }
  return {"runtime", Finding::Status::failed,
          fmt::format("it cannot list its pods at {}: {}", socket.path, printable(reply->error)), restart_runtime};
}

Finding examine_shared_hooks(const TargetNode& target, const NodeState& state) {
  const std::vector<std::string_view> shared = hooks_shared_with_koordlet(state);
  if (!state.koordlet) return {"koordlet", Finding::Status::ok, "none was found among the processes or the pods"};
  if (shared.empty()) return {"koordlet", Finding::Status::ok, "it runs, and none of its hooks is on here too"};
  // Two that adjust a container alike keep it from starting.
  const bool do_both_run = is_daemon_running(target.paths);
  return {
      "koordlet", do_both_run ? Finding::Status::failed : Finding::Status::unsupported,
      fmt::format("it runs {} too, and {} the same files", join(shared, ", "), do_both_run ? "writes" : "would write"),
      fmt::format("add {}=false to koordlet's -feature-gates", join(shared, "=false,"))};
}

}  // namespace

Finding examine_nri(const std::string& socket) {
  if (FileStamp::of(socket).kind != FileStamp::Kind::socket) {
    return {"NRI", Finding::Status::unsupported, "there is no socket at " + socket,
            "use containerd 1.7 or later, with disable = false under [plugins.\"io.containerd.nri.v1.nri\"]"};
  }
  const Expected<Descriptor> link = net::connect_to_socket(socket);
  if (link || !net::is_runtimes_failure(link.error())) return {"NRI", Finding::Status::ok, socket};
  return {"NRI", Finding::Status::failed, "cannot connect to " + link.error().text(), restart_runtime};
}

Finding examine_runtime(const TargetNode& target, const Finding& nri) {
  const net::RuntimeFiles files{host::Root(target.paths.root), target.paths.run};
  const std::optional<net::RuntimeSocket> socket = net::find_runtime_socket(files);
  // The runtime's own socket may be elsewhere, or not be mounted here.
  const bool is_at_hand = socket && FileStamp::of(files.path(socket->path)).exists();
  if (!is_at_hand && nri.status == Finding::Status::ok) return {"runtime", Finding::Status::ok, "it serves NRI"};
  if (socket) return ask_runtime(files, *socket);
  return {"runtime", Finding::Status::unsupported, "no socket of containerd or CRI-O was found",
          "start the container runtime, or see --var-run-root-dir"};
}

Finding examine_systemd(const TargetNode& target) {
  const std::string socket = target.paths.systemd_socket();
  const Expected<host::Systemd> systemd = host::Systemd::connect(socket);
  if (systemd) return {"systemd", Finding::Status::ok, socket};
  return {"systemd", Finding::Status::unsupported,
          "it cannot be told of the hooks' values, so a daemon-reload undoes them: " + systemd.error().text(),
          "run as root, with the host's /var/run/systemd"};
}

std::vector<Finding> examine_koordlet(const ObservedNode& node) {
  Diagnostics unused;
  const NodeState state = node.state(unused);
  std::vector<Finding> findings = {examine_shared_hooks(node.target, state)};
  for (const Unenforced& feature : unenforced_features(state)) {
    if (feature.is_done_by_koordlet) {
      findings.push_back({feature.feature, Finding::Status::ok, feature.text});
    } else {
      findings.push_back({feature.feature, Finding::Status::unsupported, feature.text, feature.fix});
    }
  }
  return findings;
}

}  // namespace koord::hook
