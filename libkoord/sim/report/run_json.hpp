#pragma once

#include "doc/writer.hpp"
#include "sim/result/run_result.hpp"

/// The members that tell of one run, in JSON or YAML. Each function adds to an object that is open.
namespace koord::sim {

/// summary, pods, resources and events.
void write_run(doc::Writer& out, const RunResult& run);
/// lost; and drain, refused, stuck and rollouts, each only if there is any.
void write_scenario(doc::Writer& out, const RunResult& run);

/// One entry of `pods`. Unlike the others, it writes a whole object.
void write_pod(doc::Writer& out, const PodResult& pod, const RunResult& run);
void write_obstacles(doc::Writer& out, std::span<const Obstacle> obstacles);
void write_resources(doc::Writer& out, const ClusterResult& cluster);
void write_loss(doc::Writer& out, const LossResult& loss);
void write_pod_keys(doc::Writer& out, std::string_view key, const PodList& pods);
void write_nearest(doc::Writer& out, std::span<const Remedy> remedies, const ClusterResult& cluster);

}  // namespace koord::sim
