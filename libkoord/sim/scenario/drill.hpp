#pragma once

#include "sim/scenario/loss.hpp"

namespace koord::sim {

/// What the loss of the nodes with one value of a label would do.
struct Damage {
  std::string value;
  Loss loss;
  struct Failure {
    PodId pod;
    std::string message;
  };
  /// The displaced pods that find no node.
  std::vector<Failure> stranded;
  /// The pods that are evicted to make room for the others.
  std::vector<PodId> victims;

  std::size_t harm() const { return stranded.size() + loss.lost.size() + victims.size(); }
};

struct Drill {
  std::string label;
  /// The worst first.
  std::vector<Damage> damages;
  std::size_t unlabelled_nodes = 0;
  /// Of all the trials, each once.
  std::set<std::string> assumptions, warnings;

  std::size_t harmful() const {
    return std::ranges::count_if(damages, [](const Damage& damage) { return damage.harm() > 0; });
  }
};

/// Tries the loss of each of the label's values in turn, on all cores, each time from where `base` left the cluster.
Drill run_drill(const World& base, const Config& config, const RunOptions& options, const std::string& label);

}  // namespace koord::sim
