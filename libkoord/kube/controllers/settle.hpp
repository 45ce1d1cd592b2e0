#pragma once

#include "kube/admission/quota.hpp"
#include "kube/api/inventory.hpp"
#include "kube/read/skipped_kinds.hpp"

/// Prepares the input for a run: what the API server would store, and all that its controllers may make.
///
/// A run needs its pods, claims and nodes to be known beforehand. So those that a controller may want are added here as
/// planned ones, and the run decides which of them come to exist.
namespace koord::kube {

class PodWebhook;

struct SettleOptions {
  /// The question may end any pod, as a drain does, so each needs its successor planned.
  bool any_pod_may_go = false;
  /// Running pods are placed again, so outdated ones are deleted at once, and not rolled out.
  bool places_afresh = false;
  QuestionScope scope;
  /// It sees each new pod, unless it is null.
  const PodWebhook* webhook = nullptr;
  /// No pod that an add-on changes or schedules of its own has a higher priority.
  std::int32_t add_on_priority = INT32_MIN;
};

/// Positions of the pods of one hook, or of one Job of a CronJob.
using PodsOfATurn = std::vector<std::uint32_t>;

/// What the API server made of the input.
struct Admitted {
  /// With all that exists at the start.
  QuotaLedger quotas;
  /// Manifests that a quota or a LimitRange refuses. They are no longer in the inventory.
  std::vector<RefusedObject> refused_objects;
  /// Positions of the pods that the user deletes, and of those that go with their owners.
  std::vector<std::uint32_t> deleted_pods, collected_pods;
  /// The pods that run and end before the release is applied, and once it is at rest.
  std::vector<PodsOfATurn> before_release, after_release;
};

/// Call it once, after the last object is loaded.
Admitted settle(Inventory& inventory, const SettleOptions& options);

}  // namespace koord::kube
