#pragma once

#include "sim/commands/options.hpp"
#include "sim/scenario/seeds.hpp"

/// What the questions share in coming to a verdict.
namespace koord::sim {

/// Those of --expect, or none.
std::vector<Expectation> read_expectations(const CommonOptions& common,
                                           Expectation::Span span = Expectation::Span::run);

/// Whether a good result on tight room must hold with more seeds: not if the options ask for one particular run.
bool doubts_luck(const CommonOptions& common);

/// Fills in all that every answer has beside its result and its verdict.
void conclude(Answer& answer, const CommonOptions& common, const kube::Notes& notes, const kube::Inventory& inventory);

}  // namespace koord::sim
