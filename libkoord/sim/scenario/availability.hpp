#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

/// For each workload that has a pod in `classes`, how many of those pods were ready. Pods without a controller count
/// together. Pods that are meant to end, as a Job's are, do not count.
std::vector<ReadyPods> ready_pods_by_workload(const Engine& engine, std::span<const ClassId> classes);

/// The workloads that fell to zero ready pods in this run, or below a disruption budget. The lasting ones come first.
std::vector<Outage> outages_in(const Engine& engine);

}  // namespace koord::sim
