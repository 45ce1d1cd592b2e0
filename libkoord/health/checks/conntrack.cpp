#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

Readings run(Sweep& sweep, const Settings& settings) {
  const std::string sysctl = "/proc/sys/net/netfilter/nf_conntrack_";
  if (!sweep.root().exists(sysctl + "max")) return skipped("connection tracking is not loaded");
  const std::uint64_t most = sweep.read(sysctl + "max", host::parse_single_counter);
  if (most == 0) return skipped("the connection table has no limit");
  // The sysctl counts the reader's network namespace, through whichever /proc it is read.
  const std::uint64_t used = !sweep.is_live() || sweep.shares_network()
                                 ? sweep.read(sysctl + "count", host::parse_single_counter)
                                 : sweep.read(sweep.node_view("net/stat/nf_conntrack"), host::parse_conntrack_entries);
  return {settings.judge("", percent(static_cast<double>(used), static_cast<double>(most)),
                         fmt::format("{} tracked connections of {}", used, most))};
}

}  // namespace

extern const Check conntrack_check = {.name = "conntrack",
                                      .summary = "Entries used in the connection tracking table",
                                      .limits = {75, 90},
                                      .keys = limit_keys,
                                      .run = run};

}  // namespace koord::health
