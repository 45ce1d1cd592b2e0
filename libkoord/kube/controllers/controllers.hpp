#pragma once

#include "kube/api/inventory.hpp"
#include "kube/read/skipped_kinds.hpp"

/// What a control plane would do with the input before the scheduler sees it.
namespace koord::kube {

struct SettleOptions {
  /// Leaves the old pods of a replaced Deployment running beside its new ones, as at the start of a rollout.
  bool keep_replaced_pods = false;
  QuestionScope scope;
};

/// Runs all the steps below. Call it once, after the last object is loaded.
void settle(Inventory& inventory, const SettleOptions& options = {});

/// Adds the pods that workloads still lack, and removes those of replaced workloads.
void make_workload_pods(Inventory& inventory, const SettleOptions& options);
/// Adds the claims that pods get from ephemeral volumes and claim templates.
void make_pod_claims(Inventory& inventory);
/// Gives new claims the default class, and binds or provisions those that do not wait for a pod.
void bind_volume_claims(Inventory& inventory);
/// What a provisioner is taken to make for a claim.
PersistentVolume provisioned_volume(const VolumeClaim& claim, const StorageClass& storage);
/// Works out how many healthy pods each budget without a status wants.
void compute_budgets(Inventory& inventory);

}  // namespace koord::kube
