// Follows reconcileAutoscaler in pkg/controller/podautoscaler/horizontal.go, and KEDA's
// pkg/scaling/executor/scale_scaledobjects.go.
#include "kube/controllers/autoscalers.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::kube {
namespace {

std::string target_key(std::string_view kind, std::string_view ns, std::string_view name) {
  return fmt::format("{} {}/{}", kind, ns, name);
}

}  // namespace

Autoscalers::Autoscalers(Inventory& inventory) : inventory_(inventory) {
  for (const CustomObject& object : inventory.custom_of("HorizontalPodAutoscaler")) add_horizontal(object.meta);
  // These come last, as each overrides the HorizontalPodAutoscaler that KEDA has made of its earlier version.
  for (const CustomObject& object : inventory.custom_of("ScaledObject")) add_scaled_object(object.meta);
}

void Autoscalers::add_horizontal(const Meta& autoscaler) {
  const doc::Field spec = autoscaler.document.root()["spec"], target = spec["scaleTargetRef"];
  const std::int64_t least = spec["minReplicas"].integer_in(autoscaler.is_raw() ? 1 : 0, INT32_MAX, 1);
  const std::int64_t most = spec["maxReplicas"].integer_in(1, INT32_MAX);
  if (most < least) spec["maxReplicas"].fail("must be at least minReplicas");
  const std::string key = target_key(target["kind"].string(), autoscaler.ns, target["name"].string());
  if (autoscaler.terminating) return;
  by_target_.insert_or_assign(key, Bounds{"HorizontalPodAutoscaler " + autoscaler.key(), least, most,
                                          least == 0 ? AtZero::wakes : AtZero::stays});
}

void Autoscalers::add_scaled_object(const Meta& autoscaler) {
  const doc::Field object = autoscaler.document.root(), spec = object["spec"], target = spec["scaleTargetRef"];
  const std::string key = target_key(target["kind"].string("Deployment"), autoscaler.ns, target["name"].string());
  Bounds bounds{"ScaledObject " + autoscaler.key(), spec["minReplicaCount"].integer_in(0, INT32_MAX, 0),
                spec["maxReplicaCount"].integer_in(0, INT32_MAX, 100),
                spec["idleReplicaCount"] ? AtZero::idles : AtZero::wakes};
  if (bounds.most < bounds.least) spec["maxReplicaCount"].fail("must be at least minReplicaCount");
  const doc::Field annotations = object["metadata"]["annotations"];
  if (const doc::Field fixed = annotations["autoscaling.keda.sh/paused-replicas"]) {
    const std::optional<std::int64_t> replicas = parse_integer(fixed.string());
    if (!replicas || *replicas < 0 || *replicas > INT32_MAX) fixed.fail("must be a number of replicas");
    bounds = {bounds.title, *replicas, *replicas, AtZero::wakes};
  } else if (parse_go_bool(annotations["autoscaling.keda.sh/paused"].string("")).value_or(false)) {
    by_target_.erase(key);
    return;
  }
  if (!autoscaler.terminating) by_target_.insert_or_assign(key, std::move(bounds));
}

std::int64_t Autoscalers::replicas_of(std::string_view kind, const Meta& target, std::int64_t written,
                                      std::optional<std::int64_t> live) const {
  const std::string key = target_key(kind, target.ns, target.name);
  const auto found = by_target_.find(key);
  if (found == by_target_.end()) return written;
  const Bounds& bounds = found->second;
  const bool is_under_load = inventory_.autoscaling == Autoscaling::max;
  if (written == 0 && (bounds.at_zero == AtZero::stays || (bounds.at_zero == AtZero::idles && !is_under_load)))
    return 0;
  std::int64_t wanted = written;
  if (inventory_.autoscaling == Autoscaling::min) wanted = bounds.least;
  if (inventory_.autoscaling == Autoscaling::current) wanted = live.value_or(written);
  if (is_under_load) wanted = bounds.most;
  const std::int64_t replicas = std::clamp(wanted, bounds.least, bounds.most);
  if (replicas != written) {
    inventory_.notes.assume("autoscaled", fmt::format("{} scales {} from {} to {}", bounds.title, key, written,
                                                      counted(replicas, "replica")));
  }
  return replicas;
}

void autoscale_workloads(Inventory& inventory) {
  const Autoscalers autoscalers(inventory);
  if (autoscalers.empty()) return;
  for (ObjectList<Workload>& list : inventory.workloads) {
    for (Workload& workload : list) {
      if (!workload.has_replicas() || workload.is_scaled_by_hand || workload.stands_for_its_owner) continue;
      const std::optional<std::int64_t> live =
          workload.live != nullptr ? std::optional(workload.live->replicas) : std::nullopt;
      const std::int64_t replicas =
          autoscalers.replicas_of(workload.kind_name(), workload.meta, workload.replicas, live);
      if (replicas != workload.replicas) workload.scale_to(replicas);
    }
  }
}

}  // namespace koord::kube
