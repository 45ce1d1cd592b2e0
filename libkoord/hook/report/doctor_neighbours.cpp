#include "hook/report/doctor_neighbours.hpp"

#include <sys/socket.h>

#include "base/file_stamp.hpp"
#include "base/text.hpp"
#include "hook/apply/state.hpp"
#include "hook/gates/unenforced.hpp"
#include "host/root.hpp"
#include "host/systemd_units.hpp"
#include "host/task_stat.hpp"
#include "net/unix_socket.hpp"

namespace koord::hook {
namespace {

struct KnownRuntime {
  std::string_view name;
  // Both are below /var/run.
  std::string_view socket;
  /// A runtime that is stopped removes its socket, and leaves this.
  std::string_view trace;
};

constexpr KnownRuntime known_runtimes[] = {
    {"k3s's containerd", "k3s/containerd/containerd.sock", "k3s/containerd"},
    {"k0s's containerd", "k0s/containerd.sock", "k0s/containerd"},
    {"CRI-O", "crio/crio.sock", "crio"},
    {"containerd", "containerd/containerd.sock", "containerd/io.containerd.runtime.v2.task"}};

constexpr char restart_runtime[] = "start or restart the container runtime, and read its log";

/// Why nothing serves the socket. Empty if something does, or if we may not find out.
std::string why_unserved(const TargetNode& target, const std::string& path) {
  const Expected<Descriptor> socket = net::connect_to_socket(path);
  if (!socket) {
    const int number = socket.error().number;
    if (number == ENOENT) return "there is no socket at " + path;
    if (number == EAGAIN) return "no connection is accepted at " + path;
    return number == ECONNREFUSED ? "nothing listens at " + path : "";
  }
  // The kernel takes connections for a process that is stopped.
  ucred server{};
  socklen_t size = sizeof server;
  if (::getsockopt(socket->get(), SOL_SOCKET, SO_PEERCRED, &server, &size) != 0) return "";
  const auto stat = host::read_file(fmt::format("{}/{}/stat", target.switch_files.proc, server.pid));
  const std::optional<host::TaskStat> task = host::parse_task_stat(stat.value_or(""));
  return task && task->state == 'T' ? fmt::format("the process {}, which listens at {}, is stopped", server.pid, path)
                                    : "";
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

Finding examine_nri(const TargetNode& target, const std::string& socket) {
  if (FileStamp::of(socket).kind != FileStamp::Kind::socket) {
    return {"NRI", Finding::Status::unsupported, "there is no socket at " + socket,
            "use containerd 1.7 or later, with disable = false under [plugins.\"io.containerd.nri.v1.nri\"]"};
  }
  const std::string fault = why_unserved(target, socket);
  if (fault.empty()) return {"NRI", Finding::Status::ok, socket};
  return {"NRI", Finding::Status::failed, fault, restart_runtime};
}

Finding examine_runtime(const TargetNode& target, const std::string& nri_socket) {
  std::optional<Finding> first_dead;
  for (const KnownRuntime& runtime : known_runtimes) {
    const std::string socket = host::child_path(target.paths.run_directory(), runtime.socket);
    const std::string trace = host::child_path(target.paths.run_directory(), runtime.trace);
    if (!FileStamp::of(socket).exists() && !FileStamp::of(trace).exists()) continue;
    const std::string fault = why_unserved(target, socket);
    if (fault.empty()) return {"runtime", Finding::Status::ok, fmt::format("{}, at {}", runtime.name, socket)};
    if (!first_dead) {
      first_dead = {"runtime", Finding::Status::failed, fmt::format("{} is down: {}", runtime.name, fault),
                    restart_runtime};
    }
  }
  // It may have its own socket elsewhere, or that may not be mounted here.
  if (examine_nri(target, nri_socket).status == Finding::Status::ok)
    return {"runtime", Finding::Status::ok, "it serves NRI"};
  return first_dead.value_or(Finding{"runtime", Finding::Status::unsupported,
                                     "no socket of containerd or CRI-O was found",
                                     "start the container runtime, or see --var-run-root-dir"});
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
