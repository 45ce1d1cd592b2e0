#pragma once

#include "kube/read/load.hpp"
#include "sim/result/answer.hpp"
#include "sim/scenario/scenario.hpp"

namespace koord::sim {

/// The input as it was read, for questions that add objects to it and try again.
struct Question {
  const kube::Inventory& written;
  Path path;
  kube::SettleOptions settling;
  const Config& config;
  const RunOptions& options;
  const Scenario& scenario;
};

/// A run, with an input of its own.
struct SeparateRun {
  std::unique_ptr<SettledInput> input;
  std::unique_ptr<Engine> engine;

  /// The engine has not run yet.
  static SeparateRun of(kube::Inventory edited, const Question& question) {
    auto input = std::make_unique<SettledInput>(std::move(edited), question.path, question.settling);
    std::unique_ptr<Engine> engine = start_run(*input, question.config, question.options, question.scenario);
    return {std::move(input), std::move(engine)};
  }
};

/// Room must be left for the loss of the nodes with any one value of each of these labels.
struct SurvivedLosses {
  std::vector<std::string> labels;
  Loss kind = Loss::unreachable;
  /// A loss that leaves room only by luck is not survived.
  bool doubts_luck = false;
};

/// `source` is a file that holds one Pod or workload and whatever else that needs, or it names a workload of the input.
/// The result points into `last`.
Copies count_copies(const Question& question, const std::string& source, const kube::LoadOptions& loading,
                    SeparateRun& last, const SurvivedLosses& losses = {});

}  // namespace koord::sim
