#include "health/sweep.hpp"
#include "host/device_stats.hpp"

namespace koord::health {
namespace {

enum Counter { received, sent };

/// Bridges, bonds, VLANs, tunnels and the pods' veth pairs count the same bytes again, and make up their speeds.
bool is_hardware(const Sweep& sweep, const std::string& name) {
  const std::string directory = "/sys/class/net/" + name;
  if (sweep.root().exists(directory + "/device")) return true;
  // A capture may lack the links, and a container's /sys the node's interfaces.
  if (sweep.is_live() && sweep.root().exists(directory)) return false;
  for (const char* prefix : {"en", "eth", "em", "ib", "wl"}) {
    if (name.starts_with(prefix)) return name.find('.') == std::string::npos;
  }
  return false;
}

std::string rate_text(double bits_per_second) { return number_text(bits_per_second / 1e6) + " Mbit/s"; }

Counters sample(Sweep& sweep, const Settings& settings) {
  Counters counters;
  for (const host::InterfaceStats& link : sweep.read(sweep.node_view("net/dev"), host::parse_net_dev)) {
    if (!settings.selects(link.name, is_hardware(sweep, link.name))) continue;
    counters[link.name] = {link.received_bytes, link.sent_bytes};
  }
  return counters;
}

Readings run(Sweep& sweep, const Settings& settings) {
  const Change change = sweep.measure(settings);
  Readings readings;
  for (const auto& [name, counters] : change.after) {
    const std::vector<double> bytes = change.rise(name);
    if (bytes.empty()) continue;
    const double in = 8 * bytes[received] / change.seconds, out = 8 * bytes[sent] / change.seconds;
    const std::string rates = fmt::format("{} receives {} and sends {}", name, rate_text(in), rate_text(out));
    if (const auto speed =
            host::parse_link_speed(sweep.root().read("/sys/class/net/" + name + "/speed").value_or(""))) {
      const double capacity = static_cast<double>(*speed) * 1e6;
      readings.push_back(
          settings.judge(name, percent(std::max(in, out), capacity), rates + " of " + rate_text(capacity)));
    } else {
      readings.push_back({.subject = name, .text = rates + "; its speed is not known"});
    }
  }
  return readings.empty() ? skipped("no network interface is selected") : readings;
}

}  // namespace

extern const Check band_width_check = {.name = "bandWidth",
                                       .summary = "Traffic of each network card, as a share of its speed",
                                       .role = Check::Role::advice,
                                       .limits = {80, 95},
                                       .keys = per_subject_keys,
                                       .sample = sample,
                                       .run = run};

}  // namespace koord::health
