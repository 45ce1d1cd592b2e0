#pragma once

#include "sim/result/comparison.hpp"
#include "sim/scenario/experiment.hpp"

namespace koord::sim {

/// One of the two things that are compared. The two may share a cluster.
struct Side {
  std::string name;
  const Cluster& start;
  const Config& config;
  RunOptions options;
};

struct Diff {
  Comparison comparison;
  std::unique_ptr<Experiment> before, after;
};

/// Runs both sides with their ties broken towards each other, so that chance shows as no change.
Diff compare(const Side& before, const Side& after, const Scenario& scenario);

}  // namespace koord::sim
