#pragma once

#include "sim/scenario/expectation.hpp"

/// The properties of availability and headroom, and what the judges of expectations share.
namespace koord::sim {

/// What one expectation meets in one run.
struct Finding {
  bool holds;
  std::string text;
  /// As in a Verdict.
  double shortfall = 0;
};

inline double share_of(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// Of the run with this seed.
Verdict verdict_of(std::string title, Finding finding, std::uint64_t seed);
Verdict catch_all_verdict(Finding finding, std::uint64_t seed);

/// minPlaced, where `placed` of at least one pod have a node.
Finding find_share_placed(const Expectation& expectation, std::size_t placed, std::size_t pods);

/// minReady, for the pods of these classes.
Finding find_lowest_ready(const Expectation& expectation, std::span<const ClassId> classes, const Engine& engine);

/// maxRequested, for these pods, which have nodes.
Finding find_highest_share(const Expectation& expectation, std::span<const PodId> pods, const Engine& engine);

}  // namespace koord::sim
