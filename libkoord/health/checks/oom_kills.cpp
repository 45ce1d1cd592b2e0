#include "base/text.hpp"
#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

/// From "... Killed process 812 (java) total-vm:...".
std::optional<std::string> victim_in(std::string_view text) {
  const std::size_t killed = text.find("Killed process "), open = text.find('(', killed),
                    close = text.rfind(") total-vm");
  if (open == std::string_view::npos) return std::nullopt;
  return std::string(text.substr(
      open + 1, (close > open && close != std::string_view::npos ? close : text.find(')', open)) - open - 1));
}

std::map<std::string, std::uint64_t> logged_victims(Sweep& sweep, Duration lookback) {
  std::map<std::string, std::uint64_t> victims;
  if (!sweep.kernel_messages()) return victims;
  for (const KernelMessage& message : *sweep.kernel_messages()) {
    const std::optional<std::string> victim = victim_in(message.text);
    if (victim && message.age <= lookback) ++victims[*victim];
  }
  return victims;
}

Counters sample(Sweep& sweep, const Settings& /*settings*/) {
  return sweep.read("/proc/vmstat", [](std::string_view text) -> std::optional<Counters> {
    if (const auto kills = host::find_counter(text, "oom_kill")) return Counters{{"kills", {*kills}}};
    return text.empty() ? std::nullopt : std::optional(Counters{});
  });
}

/// The counter needs no privileges and misses nothing between two runs. The log has names, and serves a first run.
Readings run(Sweep& sweep, const Settings& settings) {
  if (!sweep.is_live() && !sweep.root().exists("/proc/vmstat")) return skipped("the captured tree has no /proc/vmstat");
  const Change change = sweep.measure(settings);
  const std::vector<double> counter = change.rise("kills");
  if (counter.empty() && !sweep.kernel_messages()) return skipped("the kernel does not count OOM kills");

  const std::map<std::string, std::uint64_t> victims = logged_victims(sweep, settings.lookback);
  double kills = 0;
  for (const auto& [name, count] : victims) kills += static_cast<double>(count);
  std::string span = duration_text(settings.lookback);
  if (!counter.empty() && (counter[0] > kills || !sweep.kernel_messages())) {
    kills = counter[0];
    span = number_text(change.seconds) + "s";
  }
  std::string text =
      fmt::format("{} in the last {}", counted(static_cast<std::size_t>(std::min(kills, 1e18)), "OOM kill"), span);
  if (!victims.empty()) text += ": " + name_the_most({victims.begin(), victims.end()});
  return {settings.judge("", kills, text)};
}

}  // namespace

extern const Check oom_kills_check = {.name = "oomKills",
                                      .summary = "Processes recently killed for want of memory",
                                      .unit = Unit::count,
                                      .limits = {0},
                                      .keys = "warning critical lookback",
                                      .sample = sample,
                                      .run = run};

}  // namespace koord::health
