#pragma once

#include "sim/report/page.hpp"
#include "sim/result/run_result.hpp"

/// The parts of a Page that tell of one run.
namespace koord::sim {

/// The groups of unplaced pods that a layout shows with their nearest nodes.
std::size_t most_groups_advised(Layout layout);

/// "Placed 11 of 12 pending pods in a cluster of 6 nodes."
std::string headline_of(const RunResult& run);

/// Who waits for what, and what would free it.
Section obstacle_section(std::span<const Obstacle> obstacles);
/// The drain and the rollouts, and what was lost, refused or stuck.
void add_scenario_sections(Page& page, const RunResult& run);
/// What was placed, evicted and left without a node, how full the cluster is, and the explained decisions.
void add_placement_sections(Page& page, const RunResult& run, Layout layout);

Section requested_section(const ClusterResult& cluster);

/// What each of the nodes lacks.
Grid remedy_grid(std::span<const Remedy> remedies, const ClusterResult& cluster);
/// Each node's verdict and scores for a pod that has an explanation.
Section decision_section(const PodResult& pod, const ClusterResult& cluster, Layout layout);

}  // namespace koord::sim
