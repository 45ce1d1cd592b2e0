#pragma once

#include "kube/read/load.hpp"
#include "sim/scenario/experiment.hpp"
#include "sim/scenario/stage.hpp"

namespace koord::sim {

/// The input as it was read, for questions that add objects to it and try again.
struct Question {
  const kube::Inventory& written;
  Path path;
  const Config& config;
  const RunOptions& options;
  const Scenario& scenario;
};

/// A run, and the stage that it lives on.
struct StagedRun {
  std::unique_ptr<Stage> stage;
  std::unique_ptr<Experiment> experiment;

  /// The experiment is not finished yet.
  static StagedRun of(kube::Inventory edited, const Question& question) {
    auto stage = std::make_unique<Stage>(std::move(edited), question.path);
    auto experiment =
        std::make_unique<Experiment>(stage->cluster, question.config, question.options, question.scenario);
    return {std::move(stage), std::move(experiment)};
  }
};

/// How many copies of a pod fit, once the pending pods are placed, and without evicting any.
struct Copies {
  StagedRun last;
  std::string title;  // "Deployment shop/web"
  std::size_t count = 0;
  /// By name.
  std::map<std::string_view, std::size_t> by_node;
  /// The first copy that does not fit.
  const Outcome* next = nullptr;
  /// Pods of the input that found no node.
  std::size_t left_pending = 0;
};

/// `file` holds one Pod or workload, and whatever else that needs.
Copies count_copies(const Question& question, const std::string& file, const kube::LoadOptions& loading);

/// The fewest new nodes with which all pods fit that any number of them can help.
struct NewNodes {
  StagedRun last;
  std::vector<std::string> names;
  /// Pods that are left without a node or evicted, as things are.
  std::size_t short_before = 0;
  std::size_t daemon_pods = 0;

  bool is_enough() const { return last.experiment->is_good() && last.experiment->run.world().evictions().empty(); }
};

/// `file` holds Nodes, which are copied in turn.
NewNodes count_new_nodes(const Question& question, const std::string& file, const kube::LoadOptions& loading);

}  // namespace koord::sim
