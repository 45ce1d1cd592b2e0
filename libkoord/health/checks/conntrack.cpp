// Source: /proc/sys/net/netfilter/nf_conntrack_{count,max} and /proc/net/stat/nf_conntrack
// (net/netfilter/nf_conntrack_standalone.c).

#include "health/checks/check.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

class Conntrack final : public Check {
 public:
  explicit Conntrack(CheckOptions& options) : thresholds_(options.take_thresholds()) {}

  Readings run(NodeView& node) const override {
    const std::string sysctl = "/proc/sys/net/netfilter/nf_conntrack_";
    if (!node.root().exists(sysctl + "max")) return skipped("connection tracking is not loaded");
    const std::uint64_t most = node.read(sysctl + "max", host::parse_single_counter);
    if (most == 0) return skipped("the connection table has no limit");
    // The sysctl counts the reader's network namespace, through whichever /proc it is read.
    const std::uint64_t used =
        !node.is_live() || node.shares_network()
            ? node.read(sysctl + "count", host::parse_single_counter)
            : node.read(node.namespaced_file("net/stat/nf_conntrack"), host::parse_conntrack_entries);
    return {judged(thresholds_, "", percent(used, most), fmt::format("{} tracked connections of {}", used, most))};
  }

 private:
  Thresholds thresholds_;
};

}  // namespace

extern const CheckKind conntrack_check = {
    .name = "conntrack",
    .summary = "Entries used in the connection tracking table",
    .default_thresholds = {.warning = 75, .critical = 90},
    .make = make_check<Conntrack>,
};

}  // namespace koord::health
