// Follows pkg/scheduler/apis/config/validation/validation.go, and the defaults of
// pkg/scheduler/apis/config/v1/defaults.go.
#include "sim/config/config.hpp"

#include <fmt/core.h>

#include "doc/read.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view config_kind = "KubeSchedulerConfiguration";
constexpr std::string_view config_version = "kubescheduler.config.k8s.io/v1";

doc::Document config_inside(const doc::Field& config_map) {
  for (const doc::Field entry : config_map["data"].members()) {
    if (entry.string().find(config_kind) == std::string_view::npos) continue;
    return doc::parse(entry.string(), fmt::format("{} (in data.{})", entry.place().file, entry.key()));
  }
  config_map["data"].fail(fmt::format("holds no {}", config_kind));
}

void check_top_level(const doc::Field& root) {
  if (root["kind"].string() != config_kind) root["kind"].fail(fmt::format("must be {}", config_kind));
  if (root["apiVersion"].string() != config_version) {
    root["apiVersion"].fail(fmt::format("Kubernetes 1.34 reads only {}", config_version));
  }
  root.allow_only({"apiVersion", "kind", "parallelism", "leaderElection", "clientConnection", "enableProfiling",
                   "enableContentionProfiling", "percentageOfNodesToScore", "podInitialBackoffSeconds",
                   "podMaxBackoffSeconds", "profiles", "extenders", "delayCacheUntilActive"});
  root["leaderElection"].allow_only({"leaderElect", "leaseDuration", "renewDeadline", "retryPeriod", "resourceLock",
                                     "resourceName", "resourceNamespace"});
  root["clientConnection"].allow_only({"kubeconfig", "acceptContentTypes", "contentType", "qps", "burst"});
  root["parallelism"].integer_in(1, INT32_MAX, 1);
  const std::int64_t first_backoff = root["podInitialBackoffSeconds"].integer_in(1, INT64_MAX, 1);
  if (root["podMaxBackoffSeconds"].integer(10) < first_backoff) {
    root["podMaxBackoffSeconds"].fail("must be at least podInitialBackoffSeconds");
  }
}

const std::string& queue_sorter(const Profile& profile) {
  return profile.plugins[profile.at(Point::queue_sort).front()].kind.name;
}

}  // namespace

Config decode_config(const doc::Field& root, const ConfigContext& context, kube::Notes& notes) {
  if (root["kind"].string("") == "ConfigMap") return decode_config(config_inside(root).root(), context, notes);
  Config config{.feature_gates = context.feature_gates};
  if (root) {
    check_top_level(root);
    config.document = doc::Document(root);
    config.extenders = decode_extenders(root["extenders"]);
  }
  const std::int64_t percentage = root["percentageOfNodesToScore"].integer_in(0, 100, 0);
  const auto written = root["profiles"].items();
  for (std::size_t at = 0; at < std::max<std::size_t>(1, written.size()); ++at) {
    const doc::Field field = written.empty() ? doc::Field() : written[at], name = field["schedulerName"];
    Profile profile = decode_profile(field, context, notes);
    profile.scheduler_name = written.size() > 1 ? name.string() : name.string("default-scheduler");
    if (profile.scheduler_name.empty()) name.fail("may not be empty");
    profile.percentage_of_nodes = field["percentageOfNodesToScore"].integer_in(0, 100, percentage);
    for (const Profile& earlier : config.profiles) {
      if (earlier.scheduler_name == profile.scheduler_name) name.fail("is also the name of an earlier profile");
      if (queue_sorter(earlier) != queue_sorter(profile)) {
        field["plugins"]["queueSort"].fail("must be the same in all profiles");
      }
    }
    config.profiles.push_back(std::move(profile));
  }
  return config;
}

}  // namespace koord::sim
