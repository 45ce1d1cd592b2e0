#pragma once

#include "sim/result/comparison.hpp"
#include "sim/scenario/scenario.hpp"

namespace koord::sim {

/// One of the two things that are compared. The two may share an input.
struct Side {
  std::string name;
  const SettledInput& input;
  const Config& config;
  RunOptions options;
  Scenario scenario;
};

struct Diff {
  Comparison comparison;
  std::unique_ptr<Engine> before, after;
};

/// Runs both sides with their ties broken towards each other, so that chance shows as no change.
Diff compare(const Side& before, const Side& after);

/// Runs a side with its ties broken towards a finished run, and gives what differs, with no plugin blamed.
std::vector<PodChange> changes_from(const Engine& before, const Side& after);

}  // namespace koord::sim
