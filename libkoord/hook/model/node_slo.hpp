#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hook/model/pod.hpp"

namespace koord::hook {

enum class CpuPolicy { group_identity, core_sched };

/// A class that is not enabled has zeros.
struct CpuQos {
  bool enable = false;
  int group_identity = 0;
  bool sched_idle = false;
  bool core_expeller = false;

  bool operator==(const CpuQos&) const = default;
};

/// A share of the node's bandwidth.
struct Rate {
  std::int64_t amount = 0;
  bool is_percent = true;  // otherwise bits a second

  bool operator==(const Rate&) const = default;
};

struct NetworkQos {
  Rate egress_request, egress_limit, ingress_request, ingress_limit;

  bool operator==(const NetworkQos&) const = default;
};

struct ClassQos {
  std::string_view name;  // "lsClass"
  CpuQos cpu;
  NetworkQos network;

  bool operator==(const ClassQos&) const = default;
};

struct HostApplication {
  std::string name;
  QosClass qos = QosClass::none;
  std::optional<KubeQos> base;  // nothing: the cgroup root
  std::string path;             // as given, so not yet safe

  bool operator==(const HostApplication&) const = default;
};

/// A field that is enabled, and that only one of koordlet's other parts enforces.
struct FieldForKoordlet {
  std::string name;  // "beClass.memoryQOS"
  KoordletGate gate;

  bool operator==(const FieldForKoordlet&) const = default;
};

/// What the hooks read of a NodeSLO, with koordlet's defaults. It follows Koordinator's
/// apis/slo/v1alpha1/nodeslo_types.go and pkg/util/sloconfig/nodeslo_config.go.
struct NodeSlo {
  CpuPolicy cpu_policy = CpuPolicy::group_identity;
  bool uses_terway = false;
  ClassQos lsr{"lsrClass"}, ls{"lsClass"}, be{"beClass"};
  bool suppresses_be_by_quota = false;
  std::int64_t total_bandwidth = 0;  // bits a second
  std::vector<HostApplication> host_applications;
  std::vector<FieldForKoordlet> fields_for_koordlet;

  bool enables_any_class() const { return lsr.cpu.enable || ls.cpu.enable || be.cpu.enable; }
  /// Null for None and SYSTEM.
  const ClassQos* class_of(QosClass qos) const;
  /// For a kube-QoS cgroup, and for the pods in it that have no class of their own.
  const ClassQos& class_of(KubeQos kube_qos) const;
  const ClassQos& class_of(const Pod& pod) const;

  bool operator==(const NodeSlo&) const = default;
};

/// The values of a class that is enabled and says no more.
CpuQos default_cpu_qos(QosClass qos);

NodeSlo decode_node_slo(const doc::Field& object);
/// For a NodeSLO that no API server has checked: throws a bad-input Error for a misspelt field.
void check_node_slo_fields(const doc::Field& object);

}  // namespace koord::hook
