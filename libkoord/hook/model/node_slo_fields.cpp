// The names of a NodeSLO's fields, from Koordinator's apis/slo/v1alpha1.

#include <algorithm>

#include "base/text.hpp"
#include "hook/model/node_slo.hpp"

namespace koord::hook {
namespace {

using FieldNames = std::initializer_list<std::string_view>;

/// Each of `names` is a real field. Any other may come from a newer Koordinator, unless it looks like a slip for one.
void refuse_slips(const doc::Field& object, FieldNames names) {
  for (const doc::Field member : object.members()) {
    if (std::ranges::count(names, member.key()) > 0) continue;
    const std::string guess = did_you_mean(member.key(), {names.begin(), names.size()});
    if (!guess.empty()) member.fail("unknown field", guess);
  }
}

void refuse_slips_in_class(const doc::Field& qos) {
  refuse_slips(qos, {"cpuQOS", "networkQOS", "memoryQOS", "blkioQOS", "resctrlQOS"});
  refuse_slips(qos["cpuQOS"], {"enable", "groupIdentity", "schedIdle", "coreExpeller"});
  refuse_slips(qos["networkQOS"], {"enable", "egressRequest", "egressLimit", "ingressRequest", "ingressLimit"});
}

}  // namespace

void check_node_slo_fields(const doc::Field& object) {
  const doc::Field spec = object["spec"];
  const doc::Field strategy = spec["resourceQOSStrategy"];
  object.allow_only({"apiVersion", "kind", "metadata", "spec", "status"});
  refuse_slips(spec, {"resourceQOSStrategy", "resourceUsedThresholdWithBE", "systemStrategy", "hostApplications",
                      "cpuBurstStrategy", "extensions"});
  refuse_slips(strategy, {"policies", "lsrClass", "lsClass", "beClass", "systemClass", "cgroupRoot"});
  refuse_slips(strategy["policies"], {"cpuPolicy", "netQOSPolicy"});
  for (const char* name : {"lsrClass", "lsClass", "beClass"}) refuse_slips_in_class(strategy[name]);
  refuse_slips(spec["resourceUsedThresholdWithBE"], {"enable", "cpuSuppressPolicy"});
  refuse_slips(spec["systemStrategy"], {"totalNetworkBandwidth"});
  for (const doc::Field application : spec["hostApplications"].items()) {
    refuse_slips(application, {"name", "qos", "cgroupPath", "priority", "strategy"});
    refuse_slips(application["cgroupPath"], {"base", "parentDir", "relativePath"});
  }
}

}  // namespace koord::hook
