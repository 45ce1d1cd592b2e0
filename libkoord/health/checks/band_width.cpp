// Source: /proc/net/dev (net/core/net-procfs.c), and /sys/class/net/NAME/speed (net/core/net-sysfs.c).

#include "health/checks/check.hpp"
#include "health/sources/network_cards.hpp"
#include "host/device_stats.hpp"

namespace koord::health {
namespace {

std::string bit_rate_text(double bits_per_second) { return number_text(bits_per_second / 1e6) + " Mbit/s"; }

class BandWidth final : public RateCheck {
 public:
  explicit BandWidth(CheckOptions& options)
      : thresholds_(options.take_thresholds()), overrides_(options.take_overrides()), filter_(options.take_filter()) {}

  Counters sample(NodeView& node) const override {
    Counters counters;
    for (const host::InterfaceStats& link : node.read(node.namespaced_file("net/dev"), host::parse_net_dev)) {
      // Other interfaces count the same bytes again, and make up their speeds.
      if (!filter_.selects(link.name, is_network_card(node, link.name))) continue;
      counters[link.name] = {link.received_bytes, link.sent_bytes};
    }
    return counters;
  }

  Readings judge(NodeView& node, const Change& change) const override {
    Readings readings;
    for (const auto& [name, counters] : change.after) {
      const std::vector<double> bytes = change.rise(name);
      if (bytes.empty()) continue;
      readings.push_back(
          judge_card(node, name, 8 * bytes[received] / change.seconds, 8 * bytes[sent] / change.seconds));
    }
    return readings.empty() ? nothing_to_judge(filter_.is_given(), "no network interface is selected") : readings;
  }

 private:
  enum Counter { received = 0, sent = 1 };

  /// The rates are in bits per second.
  Reading judge_card(const NodeView& node, const std::string& name, double in, double out) const {
    const std::string rates = fmt::format("{} receives {} and sends {}", name, bit_rate_text(in), bit_rate_text(out));
    const auto megabits = host::parse_link_speed(node.root().read("/sys/class/net/" + name + "/speed").value_or(""));
    if (!megabits) return {.subject = name, .text = rates + "; its speed is not known"};
    const double capacity = static_cast<double>(*megabits) * 1e6;
    return judged(overrides_.of(name, thresholds_), name, percent(std::max(in, out), capacity),
                  rates + " of " + bit_rate_text(capacity));
  }

  Thresholds thresholds_;
  Overrides overrides_;
  Filter filter_;
};

}  // namespace

extern const CheckKind band_width_check = {
    .name = "bandWidth",
    .summary = "Traffic of each network card, as a share of its speed",
    .role = CheckRole::measures_load,
    .default_thresholds = {.warning = 80, .critical = 95},
    .make = make_check<BandWidth>,
};

}  // namespace koord::health
