// Follows pkg/scheduler/apis/config/validation/validation.go, and the defaults of
// pkg/scheduler/apis/config/v1/defaults.go.
#include "sim/config/config.hpp"

#include <fmt/core.h>

#include "doc/read.hpp"
#include "sim/config/registry.hpp"

namespace koord::sim {
namespace {

doc::Document config_inside(const doc::Field& config_map) {
  doc::Field found;
  for (const doc::Field entry : config_map["data"].members()) {
    if (entry.string().find(config_kind) == std::string_view::npos) continue;
    if (found)
      config_map["data"].fail(fmt::format("holds more than one {}", config_kind), "give only the one that is in use");
    found = entry;
  }
  if (!found) config_map["data"].fail(fmt::format("holds no {}", config_kind));
  return doc::parse(found.string(), fmt::format("{} (in data.{})", found.place().file, found.key()));
}

/// Absent or 0 gives the default.
Duration decode_period(const doc::Field& field, std::chrono::seconds by_default) {
  const std::optional<Duration> period = parse_duration(field.string("0"));
  if (!period) field.fail("must be a duration, such as 15s");
  return *period == Duration::zero() ? by_default : *period;
}

/// It changes no decision, but kube-scheduler does not start with a fault in it.
void check_leader_election(const doc::Field& election) {
  election.allow_only({"leaderElect", "leaseDuration", "renewDeadline", "retryPeriod", "resourceLock", "resourceName",
                       "resourceNamespace"});
  const Duration lease = decode_period(election["leaseDuration"], std::chrono::seconds(15));
  const Duration renewal = decode_period(election["renewDeadline"], std::chrono::seconds(10));
  const Duration retry = decode_period(election["retryPeriod"], std::chrono::seconds(2));
  for (const std::string_view key : {"resourceLock", "resourceName", "resourceNamespace"}) election[key].string("");
  if (!election["leaderElect"].boolean(true)) return;
  if (retry < Duration::zero()) election["retryPeriod"].fail("must be greater than zero");
  if (renewal < Duration::zero()) election["renewDeadline"].fail("must be greater than zero");
  if (lease <= renewal) election["leaseDuration"].fail("must be greater than renewDeadline");
  election["resourceLock"].choice({"leases"}, 0);
}

void check_client_connection(const doc::Field& connection) {
  connection.allow_only({"kubeconfig", "acceptContentTypes", "contentType", "qps", "burst"});
  for (const std::string_view key : {"kubeconfig", "acceptContentTypes", "contentType"}) connection[key].string("");
  connection["qps"].real(0);
  connection["burst"].integer_in(0, INT32_MAX, 0);
}

void check_top_level(const doc::Field& root) {
  if (root["kind"].string() != config_kind) root["kind"].fail(fmt::format("must be {}", config_kind));
  if (root["apiVersion"].string() != config_version) {
    root["apiVersion"].fail(fmt::format("kube-scheduler reads only {}", config_version));
  }
  root.allow_only({"apiVersion", "kind", "parallelism", "leaderElection", "clientConnection", "enableProfiling",
                   "enableContentionProfiling", "percentageOfNodesToScore", "podInitialBackoffSeconds",
                   "podMaxBackoffSeconds", "profiles", "extenders", "delayCacheUntilActive"});
  check_leader_election(root["leaderElection"]);
  check_client_connection(root["clientConnection"]);
  for (const std::string_view key : {"enableProfiling", "enableContentionProfiling", "delayCacheUntilActive"})
    root[key].boolean(false);
  root["parallelism"].integer_in(1, INT32_MAX, 1);
  const std::int64_t first_backoff = root["podInitialBackoffSeconds"].integer_in(1, INT64_MAX, 1);
  if (root["podMaxBackoffSeconds"].integer(10) < first_backoff) {
    root["podMaxBackoffSeconds"].fail("must be at least podInitialBackoffSeconds");
  }
}

/// One of more than a year counts as a year, so that no sum overflows.
Duration backoff_at(const doc::Field& seconds, Duration fallback) {
  constexpr std::int64_t a_year = std::int64_t{365} * 24 * 3600;
  return seconds ? std::chrono::seconds(std::min(seconds.integer(), a_year)) : fallback;
}

const std::string& queue_sorter(const Profile& profile) {
  return profile.plugins[profile.at(Point::queue_sort).front()].kind.name;
}

/// Whatever the order of an object's members. A null member is the same as none.
bool are_equal(const doc::Field& left, const doc::Field& right) {
  if (left.type() != right.type()) return false;
  if (left.type() == doc::Type::array) {
    if (left.items().size() != right.items().size()) return false;
    for (std::size_t at = 0; at < left.items().size(); ++at) {
      if (!are_equal(left.items()[at], right.items()[at])) return false;
    }
  } else if (left.type() == doc::Type::object) {
    for (const doc::Field member : left.members()) {
      if (!are_equal(member, right[member.key()])) return false;
    }
    for (const doc::Field member : right.members()) {
      if (member && !left[member.key()]) return false;
    }
  } else if (left) {
    return left.value().text() == right.value().text();
  }
  return true;
}

std::vector<std::pair<std::string_view, std::int64_t>> names_and_weights(const doc::Field& list) {
  return doc::decode_each(
      list, [](const doc::Field& entry) { return std::pair(entry["name"].string(), entry["weight"].integer(0)); });
}

/// The profiles share one queue. kube-scheduler also wants the lists under queueSort to be written alike.
void check_same_queue_sort(const doc::Field& first, const std::string& first_sorter, const doc::Field& other,
                           const std::string& other_sorter) {
  const doc::Field lists = other["plugins"]["queueSort"];
  const auto is_written_alike = [&](std::string_view key) {
    return names_and_weights(first["plugins"]["queueSort"][key]) == names_and_weights(lists[key]);
  };
  if (first_sorter != other_sorter || !is_written_alike("enabled") || !is_written_alike("disabled")) {
    lists.fail("the queueSort plugins must be the same in all profiles");
  }
  if (!are_equal(args_of(first, first_sorter), args_of(other, other_sorter))) {
    other["pluginConfig"].fail(
        fmt::format("the args of the queue sort plugin {} must be the same in all profiles", first_sorter));
  }
}

}  // namespace

doc::Field args_of(const doc::Field& profile, std::string_view plugin) {
  for (const doc::Field entry : profile["pluginConfig"].items()) {
    if (without_wrapped_suffix(entry["name"].string()) == plugin) return entry["args"];
  }
  return {};
}

Config decode_config(const doc::Field& root, const ConfigContext& context, kube::Notes& notes) {
  if (root["kind"].string("") == "ConfigMap") return decode_config(config_inside(root).root(), context, notes);
  Config config;
  if (root) {
    check_top_level(root);
    config.document = doc::Document(root);
    config.extenders = decode_extenders(root["extenders"]);
    config.initial_backoff = backoff_at(root["podInitialBackoffSeconds"], config.initial_backoff);
    config.max_backoff = backoff_at(root["podMaxBackoffSeconds"], config.max_backoff);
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
    }
    if (at > 0) check_same_queue_sort(written[0], queue_sorter(config.profiles.front()), field, queue_sorter(profile));
    config.profiles.push_back(std::move(profile));
  }
  return config;
}

}  // namespace koord::sim
