#pragma once

#include "sim/commands/options.hpp"

/// One function for each question: options in, and an answer out. Bad input and gaps are thrown as an Error.
namespace koord::sim {

/// Places the pending pods. It also writes `options.state_file`, if there is one.
Answer place(const CommonOptions& common, const PlaceOptions& options);

Answer measure_capacity(const CommonOptions& common, const CapacityOptions& options);

Answer diff(const CommonOptions& common, const DiffOptions& options);

/// Loses the nodes of each value of a label in turn.
Answer drill(const CommonOptions& common, const DrillOptions& options);

/// Replaces nodes a few at a time, each drained as kubectl does.
Answer upgrade(const CommonOptions& common, const UpgradeOptions& options);

/// Says which nodes an autoscaler could remove.
Answer shrink(const CommonOptions& common, const ShrinkOptions& options);

/// Searches for a better scheduler configuration, and writes it to `options.written_file`. While it searches, SIGINT
/// and SIGTERM end only the search.
Answer tune(const CommonOptions& common, const TuneOptions& options);

/// Checks a configuration and writes it out as text, JSON or YAML, with XWrapped names if `wrapped`. Returns its notes.
kube::Notes show_config(Output& out, const ConfigOptions& options, Format format, bool wrapped);

}  // namespace koord::sim
