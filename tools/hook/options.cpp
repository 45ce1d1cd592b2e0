#include "hook/options.hpp"

#include <fmt/core.h>

#include "common/kube_options.hpp"
#include "hook/gates/hooks.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

cli::Command moved_paths_group(cli::Command command) {
  return command.brief_group("Paths that are not in their usual place");
}

}  // namespace

void Options::add_state_flags(cli::Command command) {
  command.option("--root", "DIR", paths.root, "Where the node's / is, as in a container");
  cli::Command moved = moved_paths_group(command);
  moved.option("--state-dir", "DIR", paths.state, "The journal and the paused pods (default: /var/lib/koordctl)");
  moved.option("--var-run-root-dir", "DIR", paths.run, "Where the host's /var/run is");
}

void Options::add_host_flags(cli::Command command) {
  add_state_flags(command);
  cli::Command moved = moved_paths_group(command);
  moved.option("--cgroup-root-dir", "DIR", paths.cgroups, "Where cgroups are mounted (default: /sys/fs/cgroup)");
  moved.option("--kubelet-cgroup-root", "CGROUP", paths.kubelet_cgroup, "The kubelet's cgroupRoot (default: found)");
  moved.option("--proc-root-dir", "DIR", paths.proc, "Where the host's /proc is");
  moved.option("--sys-root-dir", "DIR", paths.sys, "Where the host's /sys is");
  moved.option("--var-lib-kubelet-dir", "DIR", paths.kubelet, "Where the host's /var/lib/kubelet is");
  moved.option("--terway-qos-dir", "DIR", paths.terway, "Where the host's /var/lib/terway/qos is");
}

void Options::add_input_flags(cli::Command command) {
  cli::Command input = command.group("Input");
  input.option("-f,--file", "PATH", files, "Pods, and optionally the Node, NodeSLO and NodeResourceTopology");
  input.option("--node", "NAME", node, "Take only this node's objects");
  kube.timeout = std::chrono::seconds(10);
  cli::add_node_options(input, kube);
}

void Options::add_hook_flags(cli::Command command) {
  cli::Command hooks = command.group("The hooks");
  hooks.option("--feature-gates", "NAME=BOOL,...", feature_gates,
               "Turn hooks on or off (on: BatchResource, CPUSetAllocator, GroupIdentity)");
  hooks.flag("--disable-unset-cpu-quota", hook_settings.keeps_quota_with_cpuset,
             "Keep the CPU quota of a pod that has its own cpuset");
  hooks.option("--hami-core-library-directory-path", "FILE", hook_settings.hami_library,
               "The library that limits a shared GPU");
}

void Options::add_nri_socket_flags(cli::Command command) {
  command.option("--runtime-hooks-nri-socket-path", "PATH", nri_socket,
                 "The runtime's NRI socket, absolute or under /var/run");
}

void Options::add_output_flag(cli::Command command) {
  command.option("-o,--output", "FORMAT", output, "The form of the result").one_of({"text", "json"});
}

Settings Options::settings() const {
  Settings settings = hook_settings;
  settings.feature_gates = parse_feature_gates(feature_gates);
  if (!settings.hami_library.starts_with('/') || !host::cleaned_path(settings.hami_library)) {
    throw Error::bad_input("--hami-core-library-directory-path must be the absolute path of a file");
  }
  return settings;
}

HostPaths Options::host_paths() const {
  host::Root(paths.root).check();
  return paths;
}

Sources Options::sources() const {
  return {files, {node, node.empty() ? kube.node_name() : node}, kube, paths.locate(paths.proc, "/proc")};
}

std::string Options::nri_socket_path() const {
  if (nri_socket.starts_with('/')) return nri_socket;
  return fmt::format("{}/{}", paths.run_directory(), nri_socket);
}

}  // namespace koord::hook
