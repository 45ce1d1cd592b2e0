#pragma once

#include "kube/api/inventory.hpp"

/// HorizontalPodAutoscalers and KEDA's ScaledObjects. No metric is read, so only their bounds count.
namespace koord::kube {

class Autoscalers {
 public:
  /// An autoscaler that the API server would refuse is bad input.
  explicit Autoscalers(Inventory& inventory);

  bool empty() const { return by_target_.empty(); }
  /// The replicas that the object ends up with, by inventory.autoscaling. `written` is what the input gives it, and
  /// `live` what it has in the cluster, if it is there. A change is noted as an assumption.
  std::int64_t replicas_of(std::string_view kind, const Meta& target, std::int64_t written,
                           std::optional<std::int64_t> live) const;

 private:
  /// What becomes of a workload that has no replicas.
  enum class AtZero {
    stays,  // a HorizontalPodAutoscaler takes that for being turned off
    idles,  // KEDA's idleReplicaCount: until a trigger is active
    wakes,
  };
  struct Bounds {
    std::string title;
    std::int64_t least, most;
    AtZero at_zero;
  };

  void add_horizontal(const Meta& autoscaler);
  void add_scaled_object(const Meta& autoscaler);

  Inventory& inventory_;
  /// By "KIND NAMESPACE/NAME".
  std::map<std::string, Bounds> by_target_;
};

/// Sets the replicas of each workload that has an autoscaler, unless it was scaled by hand.
void autoscale_workloads(Inventory& inventory);

}  // namespace koord::kube
