#pragma once

#include "sim/framework/scheduler.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// Has a Deployment of the input, "namespace/name", roll out as it is, as `kubectl rollout restart` does.
void restart_deployment(const std::string& key, kube::Inventory& written);

/// Schedules `pending`, with the pods of replaced Deployments a few at a time, as their controller makes them. The
/// input must have been settled with `keep_replaced_pods`.
std::vector<Rollout> roll_out(Scheduler& run, std::vector<PodId> pending);

}  // namespace koord::sim
