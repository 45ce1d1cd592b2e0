// Source: oom_kill in /proc/vmstat (mm/vmstat.c), and the messages of mm/oom_kill.c. The counter needs no privileges,
// and misses nothing between two runs. The log has names, and serves a first run.

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

/// From "... Killed process 812 (java) total-vm:...". The name may hold parentheses.
std::optional<std::string> oom_victim_in(std::string_view text) {
  // Tied to the start, as other messages quote paths that anyone can choose.
  const bool is_kill = text.starts_with("Out of memory") || text.starts_with("Memory cgroup out of memory") ||
                       text.starts_with("Killed process ");
  if (!is_kill) return std::nullopt;
  const std::size_t open = text.find('(', text.find("Killed process "));
  if (open == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(open + 1);
  const std::size_t close = rest.rfind(") total-vm");
  return std::string(rest.substr(0, close != std::string_view::npos ? close : rest.find(')')));
}

/// From "oom-kill:constraint=...,task_memcg=/kubepods/pod1234/abcd,task=sh,pid=1343,uid=0".
std::optional<std::string_view> oom_cgroup_in(std::string_view text) {
  constexpr std::string_view key = ",task_memcg=";
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(at + key.size());
  return rest.substr(0, rest.find(",task="));
}

class OomKills final : public RateCheck {
 public:
  explicit OomKills(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        lookback_(options.take_duration("lookback").value_or(default_log_lookback)) {}

  Counters sample(NodeView& node) const override {
    if (!node.is_live() && !node.root().exists("/proc/vmstat")) return {};
    const auto parse = [](std::string_view text) { return host::find_counter(text, "oom_kill"); };
    return Counters{{"kills", {node.read("/proc/vmstat", parse)}}};
  }

  Readings judge(NodeView& node, const Change& change) const override {
    const std::vector<double> rise = change.rise("kills");
    if (rise.empty()) return skipped("the captured tree has no /proc/vmstat");
    const auto counted_kills = static_cast<std::uint64_t>(std::min(rise[0], 1e18));

    const std::map<std::string, std::uint64_t> victims = logged_victims(node);
    std::uint64_t logged_kills = 0;
    for (const auto& [name, count] : victims) logged_kills += count;

    const bool goes_by_counter = counted_kills > logged_kills || !node.kernel_messages();
    const std::uint64_t kills = goes_by_counter ? counted_kills : logged_kills;
    const std::string span = goes_by_counter ? number_text(change.seconds) + "s" : duration_text(lookback_);
    std::string text = fmt::format("{} in the last {}", counted(kills, "OOM kill"), span);
    if (!victims.empty()) text += ": " + name_the_most({victims.begin(), victims.end()});
    return {judged(thresholds_, "", kills, text)};
  }

 private:
  std::map<std::string, std::uint64_t> logged_victims(NodeView& node) const {
    std::map<std::string, std::uint64_t> victims;
    if (!node.kernel_messages()) return victims;
    // The line with the victim's cgroup comes just before the one with its name.
    std::optional<std::string_view> cgroup;
    for (const KernelMessage& message : node.kernel_messages()->all) {
      if (message.age > lookback_) continue;
      if (message.text.starts_with("oom-kill:")) cgroup = oom_cgroup_in(message.text);
      const std::optional<std::string> victim = oom_victim_in(message.text);
      if (!victim) continue;
      const std::optional<std::string> owner = cgroup ? owner_of_cgroup(node, *cgroup) : std::nullopt;
      ++victims[owner ? *victim + " in " + *owner : *victim];
      cgroup.reset();
    }
    return victims;
  }

  Thresholds thresholds_;
  Duration lookback_;
};

}  // namespace

extern const CheckKind oom_kills_check = {
    .name = "oomKills",
    .summary = "Processes recently killed for want of memory",
    .unit = Unit::count,
    .default_thresholds = {.warning = 0},
    .make = make_check<OomKills>,
};

}  // namespace koord::health
