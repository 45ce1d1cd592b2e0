#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace koord::sim {

/// Of some runs' figures.
struct Spread {
  std::size_t count = 0;
  /// The deviation is the sample's standard deviation.
  double mean = 0, deviation = 0, lowest = 0, highest = 0;
};

/// One figure under two configurations, in runs that had the same inputs, orders and seeds.
struct PairedFigure {
  Spread start, tuned;
  /// Of tuned less start, run by run.
  Spread change;
  /// Half the width of the 99% confidence interval of the mean change. It is infinite for one run.
  double margin = 0;

  bool rises() const { return change.mean > margin; }
  bool falls() const { return -change.mean > margin; }
};

/// With as many decimals as are worth reading.
std::string figure_text(double number);

/// The search for a better scheduler configuration. "Tuned" is the best that it found, whether or not it was written.
struct Tuning {
  enum class Outcome {
    gain,                  // it is better at the goal, beyond the noise
    meets_expectations,    // it is not, but it meets expectations that the start fails
    no_gain,               // the start is written, as with the next three
    leaves_more_pods,      // it would win by leaving pods without a node
    fails_expectations,    // more often than the start
    worse_in_given_order,  // it wins only when the pods are shuffled
    unchecked,             // the report's runs were interrupted, and it is written as it is
  };

  struct Goal {
    /// As given to --goal.
    std::string name;
    /// "nodes in use", and "%", "s" or nothing.
    std::string figure, unit;
    bool is_maximised = false;

    /// "95.3%" and "1.5 points"
    std::string value_text(double value) const;
    std::string change_text(double change) const;
  };

  struct Change {
    std::string profile, plugin;
    /// The name of the field, and its values for people.
    std::string setting, from, to;
    /// What the scheduler does differently, as a sentence or two.
    std::string effect;
    /// How much of the goal's figure is lost without this change alone, in the search's runs.
    std::optional<double> worth;
  };

  struct Size {
    std::string name;
    /// The mean number of pods of this size that a run has to place.
    double pods = 0;
    PairedFigure placed;
    /// In a replay, their mean wait in seconds.
    std::optional<PairedFigure> wait;
  };

  /// One pair of the report's runs.
  struct Run {
    std::string input;
    bool is_shuffled = false;
    std::uint64_t seed = 0;
    double start = 0, tuned = 0;
  };

  /// The runs that have the same input and kind of order.
  struct Group {
    std::string input;
    bool is_shuffled = false;
    PairedFigure goal;
  };

  /// A configuration's gain over the start, after so many runs of the search.
  struct Attempt {
    std::size_t runs;
    double gain;
  };

  struct Search {
    std::size_t runs = 0, configurations = 0;
    /// Those that were passed over, as a run with them needs something that is not modelled.
    std::size_t not_modelled = 0;
    bool was_interrupted = false;
    /// Each change was tried for whether the gain needs it.
    bool is_reduced = false;
    /// The first run of each configuration, and the leader of each round on that round's runs.
    std::vector<Attempt> first_runs, leaders;
  };

  Outcome outcome = Outcome::no_gain;
  Goal goal;
  std::string written_file;
  /// The runs are replays.
  bool has_clock = false;
  /// The report's runs have the search's pods in the search's order, so only ties tell them apart.
  bool repeats_order = false;
  std::vector<Change> changes;
  Search search;

  /// All that follows is of the report's runs. With Outcome::unchecked there are none.
  std::vector<Run> runs;
  std::vector<Group> groups;
  PairedFigure result, unplaced, nodes, evictions;
  /// In seconds, if the runs are replays.
  PairedFigure mean_wait, worst_wait;
  /// The smallest first.
  std::vector<Size> sizes;
  /// The title of one that fails in more of them than with the start, or empty.
  std::string failed_expectation;

  /// What `unplaced` and `nodes` count.
  static const char* unplaced_name(bool has_clock) { return has_clock ? "pods that never run" : "pods without a node"; }
  static const char* nodes_name(bool has_clock) { return has_clock ? "node-hours" : "nodes in use"; }

  bool is_tuned_written() const {
    return outcome == Outcome::gain || outcome == Outcome::meets_expectations || outcome == Outcome::unchecked;
  }
  /// In the goal's unit, and 0 unless it is beyond the noise.
  double gain() const {
    if (outcome != Outcome::gain) return 0;
    return goal.is_maximised ? result.change.mean : -result.change.mean;
  }
};

}  // namespace koord::sim
