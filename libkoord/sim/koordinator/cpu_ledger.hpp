#pragma once

#include <unordered_map>

#include "sim/framework/world.hpp"
#include "sim/koordinator/cpu_picker.hpp"

namespace koord::sim {

constexpr std::string_view resource_spec_key = "scheduling.koordinator.sh/resource-spec";
constexpr std::string_view resource_status_key = "scheduling.koordinator.sh/resource-status";

BindPolicy decode_bind_policy(const doc::Field& word);

/// A pod's resource-spec annotation.
struct ResourceSpec {
  BindPolicy required = BindPolicy::unset, preferred = BindPolicy::unset;
  Exclusivity exclusivity = Exclusivity::none;

  static ResourceSpec of(const kube::Meta& pod);
  std::string json() const;
  bool operator==(const ResourceSpec&) const = default;
};

/// Which pods have which CPUs: those of the input by their annotations, and those that this run has placed.
class CpuLedger : public SharedState {
 public:
  struct Holding {
    CpuSet cpus;
    Exclusivity exclusivity = Exclusivity::none;
  };

  explicit CpuLedger(World& world);
  std::unique_ptr<SharedState> carry_to(World& world) const override;

  /// By the pods that are on the node now, so that a trial's evictions count.
  TakenCpus taken_on(NodeId node, Exclusivity exclusivity) const;
  void give(PodId pod, Holding holding) { holdings_[pod] = std::move(holding); }
  /// Null if the pod has no CPUs of its own.
  const Holding* holding_of(PodId pod) const;
  void pod_moved(PodId pod, NodeId, int) override { holdings_.erase(pod); }

 private:
  const Cluster& cluster_;
  std::unordered_map<PodId, Holding> holdings_;
};

}  // namespace koord::sim
