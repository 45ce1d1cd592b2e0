#pragma once

#include <string>
#include <vector>

#include "common/command.hpp"
#include "common/kube_options.hpp"
#include "hook/machine.hpp"
#include "hook/settings.hpp"

namespace koord::hook {

/// The flags that several `hook` commands share. Those that koordlet has too go by its names.
struct Options {
  void add_state_flags(cli::Command command);
  /// Includes the state's.
  void add_host_flags(cli::Command command);
  void add_input_flags(cli::Command command);
  void add_gate_flags(cli::Command command);
  void add_nri_socket_flags(cli::Command command);
  void add_output_flag(cli::Command command);

  bool has_input() const { return !files.empty() || kube.asks_for_api() || kube.asks_for_kubelet(); }
  bool wants_json() const { return output == "json"; }
  /// These throw a bad-input Error for a flag that makes no sense.
  Settings settings() const;
  HostPaths host_paths() const;
  std::string nri_socket_path() const;

  HostPaths paths;
  std::vector<std::string> files;
  std::string node;
  net::KubeOptions kube;
  std::vector<std::string> feature_gates;
  Settings gate_settings;
  std::string var_run;
  std::string nri_socket = "nri/nri.sock";
  std::string output = "text";
};

}  // namespace koord::hook
