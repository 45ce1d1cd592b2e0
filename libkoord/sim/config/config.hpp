#pragma once

#include "kube/release/release.hpp"
#include "sim/framework/config.hpp"

/// Reading a KubeSchedulerConfiguration. What kube-scheduler would refuse is a bad-input Error.
namespace koord::sim {

constexpr std::string_view config_version = "kubescheduler.config.k8s.io/v1";
constexpr std::string_view config_kind = "KubeSchedulerConfiguration";

/// What a configuration is read against.
struct ConfigContext {
  /// Plugins besides the built-in ones.
  std::vector<PluginKind> user_plugins;
  kube::Release release;
};

/// Also takes a ConfigMap that holds one. An absent field gives the default configuration.
Config decode_config(const doc::Field& root, const ConfigContext& context, kube::Notes& notes);

/// One item of `profiles`, which may be absent. Its name and its percentage are left to the caller.
Profile decode_profile(const doc::Field& profile, const ConfigContext& context, kube::Notes& notes);

/// Those that an item of `profiles` gives the plugin. They may be absent.
doc::Field args_of(const doc::Field& profile, std::string_view plugin);

/// The list `extenders`, with the ignorable ones last.
std::vector<ExtenderConfig> decode_extenders(const doc::Field& list);

}  // namespace koord::sim
