// Writes the two files from which Terway's QoS agent takes its bandwidth limits, in bytes a second.
// Follows koordlet's runtimehooks/hooks/terwayqos/terwayqos.go.

#include <fmt/core.h>

#include <map>

#include "doc/writer.hpp"
#include "hook/gates/hooks.hpp"

namespace koord::hook {
namespace {

std::int64_t bytes_of(Rate rate, std::int64_t total_bits, std::string_view name, Desired& desired) {
  if (rate.is_percent) return static_cast<std::int64_t>(__int128{total_bits} * rate.amount / 100 / 8);
  if (rate.amount > total_bits) {
    const std::string excess = fmt::format("the NodeSLO's {} of {} bit/s is above its totalNetworkBandwidth of {}",
                                           name, rate.amount, total_bits);
    // koordlet draws the line here, comparing bytes with bits, and configs that it takes must keep working.
    if (rate.amount / 8 > total_bits) throw Error::bad_input(excess);
    desired.report(Diagnostic::Kind::warning, excess);
  }
  return rate.amount / 8;
}

std::string global_config(const NodeSlo& slo, Desired& desired) {
  std::string text = fmt::format("hw_tx_bps_max {0}\nhw_rx_bps_max {0}\n", slo.total_bandwidth / 8);
  for (const ClassQos* qos : {&slo.ls, &slo.be}) {
    const auto line = [&](std::string_view key, Rate rate, std::string_view field) {
      text += fmt::format("offline_{}_{} {}\n", qos == &slo.ls ? "l1" : "l2", key,
                          bytes_of(rate, slo.total_bandwidth, fmt::format("{} {}", qos->name, field), desired));
    };
    line("tx_bps_min", qos->network.egress_request, "egressRequest");
    line("tx_bps_max", qos->network.egress_limit, "egressLimit");
    line("rx_bps_min", qos->network.ingress_request, "ingressRequest");
    line("rx_bps_max", qos->network.ingress_limit, "ingressLimit");
  }
  return text;
}

int priority_of(const Pod& pod) {
  if (pod.qos == QosClass::system) return 0;
  return pod.qos == QosClass::be || (pod.qos == QosClass::none && pod.kube_qos == KubeQos::best_effort) ? 2 : 1;
}

std::string pod_config(const Context& context) {
  std::map<std::string_view, const Pod*> by_uid;
  for (const Pod* pod : context.pods) {
    if (!pod->uid.empty() && pod->fault.empty() && pod->bandwidth.fault.empty()) by_uid[pod->uid] = pod;
  }
  return doc::json_text([&](doc::Writer& json) {
    json.begin_object();
    for (const auto& [uid, pod] : by_uid) {
      const std::string cgroup = pod->cgroup.empty() ? context.node.layout.pod(pod->kube_qos, uid) : pod->cgroup;
      const koordinator::PodNetworkQos bandwidth = pod->bandwidth.value.value_or(koordinator::PodNetworkQos());
      json.key(uid).begin_object().member("podName", pod->name).member("podNamespace", pod->ns);
      json.member("podUID", uid).member("prio", priority_of(*pod));
      json.member("cgroupDir", "/sys/fs/cgroup/net_cls/" + cgroup).key("qosConfig").begin_object();
      json.member("ingressBandwidth", bandwidth.ingress).member("egressBandwidth", bandwidth.egress).end().end();
    }
    json.end();
  });
}

}  // namespace

void terway_qos(const Context& context, Desired& desired) {
  if (!context.node.knows_slo) return;
  const NodeSlo& slo = context.node.slo;
  // A malformed annotation is reported as its pod's problem, and drops only that pod from the file.
  if (context.level == Level::pod && slo.uses_terway) context.pod->bandwidth.get();
  if (context.level != Level::node) return;
  if (!slo.uses_terway) {
    for (const std::string_view name : {terway_global_file, terway_pod_file}) {
      desired.add(desired.files, {name, std::nullopt}, "the netQOSPolicy is not terway-qos");
    }
    return;
  }
  desired.add(desired.files, {terway_global_file, global_config(slo, desired)}, "the NodeSLO's networkQOS");
  desired.add(desired.files, {terway_pod_file, pod_config(context)}, "the pods and their networkQOS annotations");
}

}  // namespace koord::hook
