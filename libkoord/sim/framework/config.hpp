#pragma once

#include <array>

#include "sim/framework/plugin.hpp"

/// A scheduler's configuration, as the framework runs it. sim/config makes it from what the user wrote.
/// Follows pkg/scheduler/apis/config/types.go.
namespace koord::sim {

struct ConfiguredPlugin {
  PluginKind kind;
  PluginFactory make;
  std::int64_t weight = 1;
};

struct Profile {
  std::string scheduler_name;
  /// 0 lets the cluster's size decide.
  std::int32_t percentage_of_nodes = 0;
  std::vector<ConfiguredPlugin> plugins;
  /// For each Point, positions in `plugins`, in the order in which they run.
  std::array<std::vector<std::uint32_t>, point_count> order;

  const std::vector<std::uint32_t>& at(Point point) const { return order[static_cast<int>(point)]; }
};

struct ExtenderConfig {
  struct Tls {
    bool insecure = false;
    std::string server_name, cert_file, key_file, ca_file;
    std::string cert_data, key_data, ca_data;  // base64
  };

  /// It may hold a password, so it is only for making requests.
  std::string url_prefix;
  /// What messages, records and scripts call the extender: its URL, with any secret masked.
  std::string name;
  std::string filter_verb, prioritize_verb, preempt_verb, bind_verb;
  std::int64_t weight = 0;
  Duration timeout = std::chrono::seconds(5);
  bool node_cache_capable = false;
  bool ignorable = false;
  bool enable_https = false;
  Tls tls;
  std::vector<std::string> managed_resources;
  std::vector<std::string> ignored_by_scheduler;
  Place place;

  /// Whether the extender manages no resource in particular, or one that a container names.
  bool is_interested_in(const kube::PodSpec& spec) const;
};

/// A KubeSchedulerConfiguration, checked as kube-scheduler checks it, with its defaults merged in.
struct Config {
  std::vector<Profile> profiles;
  /// The ignorable ones last.
  std::vector<ExtenderConfig> extenders;
  /// podInitialBackoffSeconds and podMaxBackoffSeconds.
  Duration initial_backoff = std::chrono::seconds(1), max_backoff = std::chrono::seconds(10);
  /// As written; empty for the default.
  doc::Document document;
};

}  // namespace koord::sim
