#pragma once

#include <string>
#include <vector>

#include "common/command.hpp"
#include "hook/gates/settings.hpp"
#include "hook/model/sources.hpp"
#include "hook/plan/target_node.hpp"
#include "net/kube_access.hpp"

namespace koord::hook {

/// The flags that several `hook` commands share. Those that koordlet has too go by its names.
struct Options {
  void add_state_flags(cli::Command command);
  /// Includes the state's.
  void add_host_flags(cli::Command command);
  void add_input_flags(cli::Command command);
  void add_hook_flags(cli::Command command);
  void add_nri_socket_flags(cli::Command command);
  void add_output_flag(cli::Command command);

  bool has_input() const { return !files.empty() || kube.asks_for_api() || kube.asks_for_kubelet(); }
  bool wants_json() const { return output == "json"; }
  /// These throw a bad-input Error for a flag that makes no sense.
  Settings settings() const;
  HostPaths host_paths() const;
  Sources sources() const;
  std::string nri_socket_path() const;

  HostPaths paths;
  std::vector<std::string> files;
  std::string node;
  net::KubeAccess kube;
  std::vector<std::string> feature_gates;
  Settings hook_settings;
  std::string nri_socket = "nri/nri.sock";
  std::string output = "text";
};

}  // namespace koord::hook
