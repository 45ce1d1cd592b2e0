#include "hook/model/node_slo.hpp"

#include <fmt/core.h>

#include "doc/field.hpp"
#include "koordinator/words.hpp"

namespace koord::hook {
namespace {

using doc::Field;

constexpr koordinator::Word<std::optional<KubeQos>> cgroup_bases[] = {{std::nullopt, "CgroupRoot"},
                                                                      {KubeQos::guaranteed, "Kubepods"},
                                                                      {KubeQos::burstable, "KubepodsBurstable"},
                                                                      {KubeQos::best_effort, "KubepodsBesteffort"}};
constexpr koordinator::Word<CpuPolicy> cpu_policies[] = {{CpuPolicy::group_identity, "groupIdentity"},
                                                         {CpuPolicy::core_sched, "coreSched"}};

CpuQos decode_cpu_qos(const Field& field, QosClass qos) {
  if (!field["enable"].boolean(false)) return {};
  const CpuQos defaults = default_cpu_qos(qos);
  return {.enable = true,
          .group_identity = static_cast<int>(field["groupIdentity"].integer_in(-1, 2, defaults.group_identity)),
          .sched_idle = field["schedIdle"].integer_in(0, 1, 0) == 1,
          .core_expeller = field["coreExpeller"].boolean(defaults.core_expeller)};
}

std::int64_t decode_bits(const Field& field) {
  if (field && field.quantity().is_negative()) field.fail("must not be negative");
  return field ? field.quantity().units() : 0;
}

Rate decode_rate(const Field& field, std::int64_t default_percent) {
  if (field.type() == doc::Type::string) return {.amount = decode_bits(field), .is_percent = false};
  return {.amount = field.integer_in(0, 100, default_percent)};
}

void decode_class(ClassQos& target, const Field& strategy, QosClass qos, bool uses_terway) {
  target.cpu = decode_cpu_qos(strategy[target.name]["cpuQOS"], qos);
  const Field network = strategy[target.name]["networkQOS"];
  if (!uses_terway || !network["enable"].boolean(false)) return;
  target.network = {.egress_request = decode_rate(network["egressRequest"], 0),
                    .egress_limit = decode_rate(network["egressLimit"], 100),
                    .ingress_request = decode_rate(network["ingressRequest"], 0),
                    .ingress_limit = decode_rate(network["ingressLimit"], 100)};
}

HostApplication decode_application(const Field& field) {
  HostApplication application{.name = field["name"].text(),
                              .qos = koordinator::parse_qos_class(field["qos"].string(""))};
  if (const Field path = field["cgroupPath"]) {
    application.base = koordinator::decode_word(path["base"], cgroup_bases, {});
    application.path = host::child_path(path["parentDir"].string(""), path["relativePath"].string(""));
    return application;
  }
  const bool has_no_parent = application.qos == QosClass::none || application.qos == QosClass::system;
  const char* parent = application.qos == QosClass::be ? "host-best-effort" : "host-latency-sensitive";
  application.path = host::child_path(has_no_parent ? "" : parent, field["name"].string());
  return application;
}

/// Until 2025, koord-manager put three into every NodeSLO, whether or not anybody wanted them set.
std::vector<std::string_view> system_settings_in(const Field& strategy) {
  constexpr std::pair<std::string_view, std::optional<std::int64_t>> settings_and_defaults[] = {
      {"minFreeKbytesFactor", 100},
      {"watermarkScaleFactor", 150},
      {"memcgReapBackGround", 0},
      {"schedGroupIdentityEnabled", std::nullopt},
      {"schedIdleSaverWmark", std::nullopt},
      {"schedFeatures", std::nullopt},
      {"pageCacheLimitEnabled", std::nullopt}};
  std::vector<std::string_view> names;
  for (const auto& [name, by_default] : settings_and_defaults) {
    if (strategy[name] && (!by_default || strategy[name].integer() != *by_default)) names.push_back(name);
  }
  return names;
}

/// The gates are those that koordlet's qosmanager/plugins and runtimehooks/config.go ask for.
std::vector<FieldForKoordlet> fields_for_koordlet(const Field& spec, bool uses_terway) {
  constexpr std::pair<std::string_view, KoordletGate> class_fields[] = {{"memoryQOS", {"CgroupReconcile", false}},
                                                                        {"blkioQOS", {"BlkIOReconcile", false}},
                                                                        {"resctrlQOS", {"RdtResctrl", true}},
                                                                        {"networkQOS", {"TCNetworkQoS", false}}};
  std::vector<FieldForKoordlet> fields;
  if (spec["resourceUsedThresholdWithBE"]["enable"].boolean(false)) {
    fields.push_back({"resourceUsedThresholdWithBE", be_cpu_suppress});
  }
  const std::string_view burst = spec["cpuBurstStrategy"]["policy"].string("");
  if (!burst.empty() && burst != "none") fields.push_back({"cpuBurstStrategy", {"CPUBurst", true}});
  for (const std::string_view name : system_settings_in(spec["systemStrategy"])) {
    fields.push_back({fmt::format("systemStrategy.{}", name), {"SystemConfig", false}});
  }
  for (const auto& [name, gate] : class_fields) {
    if (name == "networkQOS" && uses_terway) continue;
    for (const char* qos : {"lsrClass", "lsClass", "beClass", "systemClass", "cgroupRoot"}) {
      if (spec["resourceQOSStrategy"][qos][name]["enable"].boolean(false)) {
        fields.push_back({fmt::format("{}.{}", qos, name), gate});
      }
    }
  }
  return fields;
}

}  // namespace

const ClassQos* NodeSlo::class_of(QosClass qos) const {
  switch (qos) {
    case QosClass::lse:
    case QosClass::lsr: return &lsr;
    case QosClass::ls: return &ls;
    case QosClass::be: return &be;
    case QosClass::none:
    case QosClass::system: break;
  }
  return nullptr;
}

const ClassQos& NodeSlo::class_of(KubeQos kube_qos) const {
  if (kube_qos == KubeQos::best_effort) return be;
  return kube_qos == KubeQos::guaranteed && lsr.cpu.enable ? lsr : ls;
}

const ClassQos& NodeSlo::class_of(const Pod& pod) const {
  const ClassQos* own = class_of(pod.qos);
  return own != nullptr ? *own : class_of(pod.kube_qos);
}

CpuQos default_cpu_qos(QosClass qos) {
  return {.enable = true, .group_identity = qos == QosClass::be ? -1 : 2, .core_expeller = qos != QosClass::be};
}

NodeSlo decode_node_slo(const Field& object) {
  const Field spec = object["spec"];
  const Field strategy = spec["resourceQOSStrategy"];
  const Field suppression = spec["resourceUsedThresholdWithBE"];
  NodeSlo slo{
      .cpu_policy =
          koordinator::decode_word(strategy["policies"]["cpuPolicy"], cpu_policies, CpuPolicy::group_identity),
      .uses_terway = strategy["policies"]["netQOSPolicy"].choice({"tc", "terway-qos"}, 0) == 1,
      .suppresses_be_by_quota = suppression["enable"].boolean(false) &&
                                suppression["cpuSuppressPolicy"].choice({"cpuset", "cfsQuota"}, 0) == 1,
      .total_bandwidth = decode_bits(spec["systemStrategy"]["totalNetworkBandwidth"]),
      .host_applications = doc::decode_each(spec["hostApplications"], decode_application),
  };
  decode_class(slo.lsr, strategy, QosClass::lsr, slo.uses_terway);
  decode_class(slo.ls, strategy, QosClass::ls, slo.uses_terway);
  decode_class(slo.be, strategy, QosClass::be, slo.uses_terway);
  slo.fields_for_koordlet = fields_for_koordlet(spec, slo.uses_terway);
  return slo;
}

}  // namespace koord::hook
