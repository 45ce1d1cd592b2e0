#include "koordinator/manager/colocation_config.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"

namespace koord::koordinator {
namespace {

/// A threshold may be above 100, to overcommit. The bound keeps what is computed from it in range.
constexpr std::int64_t largest_percent = 1'000'000;

void take_percent(const doc::Field& json, const std::string& key, std::int64_t most, std::int64_t& percent) {
  percent = field_of(json, key).integer_in(0, most, percent);
}

/// Koordinator passes over a label that is no ratio.
void take_ratio(const kube::Labels& labels, const std::string& key, std::int64_t& percent) {
  const std::optional<double> ratio = parse_real(labels["node.koordinator.sh/" + key]);
  if (ratio && *ratio >= 0) percent = static_cast<std::int64_t>(std::min<double>(*ratio * 100, largest_percent));
}

}  // namespace

void ColocationStrategy::override_with(const doc::Field& json) {
  is_enabled = field_of(json, "enable").boolean(is_enabled);
  degrade_minutes = field_of(json, "degradeTimeMinutes").integer_in(1, INT32_MAX, degrade_minutes);
  take_percent(json, "midUnallocatedPercent", 100, mid_unallocated_percent);
  if (const doc::Field mode = field_of(json, "midReclaimMode")) has_static_mid = mode.string() == "static";
  for (std::size_t at = 0; at < resources.size(); ++at) {
    ForResource& resource = resources[at];
    const std::string_view name = load_names[at];
    take_percent(json, fmt::format("{}ReclaimThresholdPercent", name), largest_percent, resource.reclaim_threshold);
    take_percent(json, fmt::format("mid{}ThresholdPercent", name), 100, resource.mid_threshold);
    take_percent(json, fmt::format("midStatic{}ReservedPercent", name), largest_percent, resource.mid_static);
    if (const doc::Field threshold = field_of(json, fmt::format("batch{}ThresholdPercent", name)))
      resource.batch_threshold = threshold.integer_in(0, largest_percent);
    const std::string policy_key = fmt::format("{}CalculatePolicy", name);
    if (const doc::Field policy = field_of(json, policy_key)) {
      resource.policy = Policy::usage;
      if (policy.string() == "maxUsageRequest") resource.policy = Policy::max_usage_request;
      if (policy.string() == "request" && name == "memory") resource.policy = Policy::request;
    }
  }
}

ColocationConfig::ColocationConfig(const kube::Meta& config_map) {
  const doc::Field text = config_map.document.root()["data"]["colocation-config"];
  const auto read = [&](const doc::Field& json) {
    of_cluster_.override_with(json);
    for (const doc::Field entry : field_of(json, "nodeConfigs").items()) {
      of_nodes_.emplace_back(kube::LabelSelector::decode(field_of(entry, "nodeSelector")), of_cluster_);
      of_nodes_.back().second.override_with(entry);
    }
  };
  read_json(text.string(""), [&] { return text.place(); }, read);
}

ColocationStrategy ColocationConfig::strategy_for(const kube::Meta& node) const {
  if (!of_cluster_.is_enabled) return of_cluster_;
  const auto own = std::ranges::find_if(of_nodes_, [&](const auto& rule) { return rule.first.matches(node.labels); });
  ColocationStrategy strategy = own != of_nodes_.end() ? own->second : of_cluster_;
  read_json(
      node.annotations[annotation::colocation_strategy],
      [&] { return annotation_place(node, "Node", annotation::colocation_strategy); },
      [&](const doc::Field& json) { strategy.override_with(json); });
  for (std::size_t at = 0; at < strategy.resources.size(); ++at) {
    ColocationStrategy::ForResource& resource = strategy.resources[at];
    take_ratio(node.labels, fmt::format("{}-reclaim-ratio", load_names[at]), resource.reclaim_threshold);
    take_ratio(node.labels, fmt::format("mid-static-{}-reserved-ratio", load_names[at]), resource.mid_static);
  }
  return strategy;
}

}  // namespace koord::koordinator
