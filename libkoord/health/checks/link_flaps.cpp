// Source: /sys/class/net/NAME/carrier_changes (net/core/net-sysfs.c).

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "health/model/lookback.hpp"
#include "health/sources/network_cards.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

class LinkFlaps final : public LookbackCheck {
 public:
  explicit LinkFlaps(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        overrides_(options.take_overrides()),
        filter_(options.take_filter()),
        lookback_(options.take_duration("lookback").value_or(std::chrono::minutes(10))) {}

  Readings run(NodeView& node, Counters& records) const override {
    Counters earlier = std::exchange(records, {});
    Readings readings;
    for (const std::string& name : node.list("/sys/class/net")) {
      const std::string directory = "/sys/class/net/" + name;
      // A virtual function goes down and up each time that a pod takes it.
      const bool by_default = is_network_card(node, name) && !node.root().exists(directory + "/device/physfn");
      if (!filter_.selects(name, by_default) || !node.root().exists(directory + "/carrier_changes")) continue;
      const std::uint64_t losses = node.read(directory + "/carrier_changes", host::parse_single_counter) / 2;
      records[name] = std::move(earlier[name]);
      const std::uint64_t recent = count_recent_rise(records[name], losses, {node.uptime(), lookback_});
      readings.push_back(judged(overrides_.of(name, thresholds_), name, recent,
                                fmt::format("{} went down and up {} in the last {}", name, counted(recent, "time"),
                                            duration_text(lookback_))));
    }
    return readings.empty() ? nothing_to_judge(filter_.is_given(), "no network interface is selected") : readings;
  }

 private:
  Thresholds thresholds_;
  Overrides overrides_;
  Filter filter_;
  Duration lookback_;
};

}  // namespace

extern const CheckKind link_flaps_check = {
    .name = "linkFlaps",
    .summary = "How often each network card's link has gone down and up",
    .role = CheckRole::only_alerts,
    .unit = Unit::count,
    .default_thresholds = {.warning = 3},
    .make = make_check<LinkFlaps>,
};

}  // namespace koord::health
