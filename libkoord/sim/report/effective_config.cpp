#include "sim/report/effective_config.hpp"

#include <fmt/core.h>

#include <set>

#include "base/table.hpp"
#include "base/text.hpp"
#include "sim/config/registry.hpp"

namespace koord::sim {
namespace {

void write_plugins(doc::Writer& out, const Profile& profile, int point, std::string_view suffix) {
  out.begin_array();
  for (const std::uint32_t at : profile.order[point]) {
    out.begin_object(true).member("name", profile.plugins[at].kind.name + std::string(suffix));
    if (Point{point} == Point::score) out.member("weight", profile.plugins[at].weight);
    out.end();
  }
  out.end();
}

void write_all_disabled(doc::Writer& out) {
  out.key("disabled").begin_array().begin_object(true).member("name", "*").end().end();
}

/// Args go under both names.
void write_wrapped_args(doc::Writer& out, const doc::Field& list) {
  std::set<std::string_view> written;
  out.key("pluginConfig").begin_array();
  for (const doc::Field entry : list.items()) {
    std::string_view name = entry["name"].string();
    name = without_wrapped_suffix(name);
    if (!written.insert(name).second) continue;
    for (const std::string_view suffix : {std::string_view(), wrapped_suffix}) {
      out.begin_object().member("name", fmt::format("{}{}", name, suffix)).member("args", entry["args"].value()).end();
    }
  }
  out.end();
}

/// Each point is spelt out, which keeps the order and the weights whatever mix of lists gave them.
void write_wrapped_profile(doc::Writer& out, const Profile& profile, const doc::Field& written) {
  out.begin_object().member("schedulerName", profile.scheduler_name);
  if (const doc::Field percentage = written["percentageOfNodesToScore"])
    out.member(percentage.key(), percentage.value());
  out.key("plugins").begin_object().key("multiPoint").begin_object();
  write_all_disabled(out);
  out.end();
  for (int point = 0; point < point_count; ++point) {
    if (profile.order[point].empty()) continue;
    write_plugins(out.key(point_keys[point]).begin_object().key("enabled"), profile, point, wrapped_suffix);
    out.end();
  }
  out.end();
  if (!written["pluginConfig"].items().empty()) write_wrapped_args(out, written["pluginConfig"]);
  out.end();
}

}  // namespace

void print_effective_config(Output& out, const Config& config) {
  for (const Profile& profile : config.profiles) {
    if (&profile != &config.profiles.front()) out.write('\n');
    const std::string sample = profile.percentage_of_nodes == 0
                                   ? "a share of the nodes that falls as the cluster grows"
                                   : fmt::format("{}% of the nodes", profile.percentage_of_nodes);
    out.print("{} scores {}\n", paint(out, Colour::bold, "Profile " + profile.scheduler_name), sample);
    Table table;
    for (int point = 0; point < point_count; ++point) {
      std::vector<std::string> names;
      for (const std::uint32_t at : profile.order[point]) {
        const ConfiguredPlugin& plugin = profile.plugins[at];
        names.push_back(Point{point} == Point::score ? fmt::format("{} x{}", plugin.kind.name, plugin.weight)
                                                     : plugin.kind.name);
      }
      table.add({std::string(point_keys[point]), names.empty() ? "-" : join(names, ", ")});
    }
    table.write(out, "  ");
  }
  for (const ExtenderConfig& extender : config.extenders) {
    out.print("\n{}{}\n", paint(out, Colour::bold, "Extender " + extender.name),
              extender.ignorable ? " (ignorable)" : "");
  }
}

void write_effective_config(doc::Writer& out, const Config& config) {
  out.key("profiles").begin_array();
  for (const Profile& profile : config.profiles) {
    out.begin_object().member("schedulerName", profile.scheduler_name);
    out.member("percentageOfNodesToScore", profile.percentage_of_nodes).key("plugins").begin_object();
    for (int point = 0; point < point_count; ++point) write_plugins(out.key(point_keys[point]), profile, point, "");
    out.end().end();
  }
  out.end().key("extenders").begin_array();
  for (const ExtenderConfig& extender : config.extenders) {
    out.begin_object(true).member("urlPrefix", extender.name).member("ignorable", extender.ignorable).end();
  }
  out.end();
}

void write_wrapped_config(doc::Writer& out, const Config& config) {
  const doc::Field root = config.document.root();
  out.begin_object()
      .member("apiVersion", "kubescheduler.config.k8s.io/v1")
      .member("kind", "KubeSchedulerConfiguration");
  for (const doc::Field member : root.members()) {
    const std::string_view key = member.key();
    if (key != "apiVersion" && key != "kind" && key != "profiles") out.member(key, member.value());
  }
  const auto written = root["profiles"].items();
  out.key("profiles").begin_array();
  for (std::size_t at = 0; at < config.profiles.size(); ++at) {
    write_wrapped_profile(out, config.profiles[at], written.empty() ? doc::Field() : written[at]);
  }
  out.end().end();
}

}  // namespace koord::sim
