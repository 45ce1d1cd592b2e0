#pragma once

#include "sim/scenario/expectation.hpp"

/// The properties of availability and headroom.
namespace koord::sim {

/// What one expectation meets in one run.
struct Finding {
  bool holds;
  std::string text;
};

/// minReady, for the pods of these classes.
Finding find_lowest_ready(const Expectation& expectation, std::span<const ClassId> classes, const Engine& engine);

/// maxRequested, for these pods, which have nodes.
Finding find_highest_share(const Expectation& expectation, std::span<const PodId> pods, const Engine& engine);

}  // namespace koord::sim
