#include "sim/commands/tune_inputs.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "koordinator/keys.hpp"
#include "sim/commands/autoscaling.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/seeds.hpp"
#include "sim/tune/survey.hpp"

namespace koord::sim {
namespace {

using tuning::Goal;

/// All pods are there from the start, as in a plain run.
class InputAtOnce final : public tuning::TrialInput {
 public:
  InputAtOnce(std::string name, Input input, const Goal& goal, std::vector<Expectation> expectations,
              const CommonOptions& common)
      : TrialInput(std::move(name)),
        input_(std::move(input)),
        goal_(goal),
        expectations_(std::move(expectations)),
        path_(path_of(common)) {
    input_.edit(common);
    settle();
  }

  const Catalog& catalog() const override { return settled_->catalog; }
  RunOptions options(std::uint64_t seed) const override { return with_seed(input_.run_options, seed); }

  tuning::Measurement run(const Config& config, RunOptions options, bool is_shuffled) const override {
    const auto engine = start_run(*settled_, config, std::move(options), input_.scenario);
    if (is_shuffled) engine->shuffle_arrivals();
    engine->run();
    tuning::Measurement measured = goal_.measure(*engine);
    if (!expectations_.empty()) measured.verdicts = judge(expectations_, *engine);
    measured.notes = notes_of(*engine);
    return measured;
  }

  void plan_more_nodes(const SparesRanOut& shortage) override {
    auto pools = std::make_shared<kube::NodePools>(*input_.inventory.node_pools);
    pools->pools[shortage.pool].least_spares = std::max(pools->pools[shortage.pool].least_spares, shortage.spares);
    input_.inventory.node_pools = std::move(pools);
    settle();
  }

  bool place_afresh() override {
    return input_.scenario.drained.empty() && !std::exchange(input_.scenario.afresh, true);
  }

 private:
  /// Only an input with pools may have to be settled again.
  void settle() {
    const kube::SettleOptions settling = input_.settle_options();
    kube::Inventory inventory = input_.inventory.node_pools ? input_.inventory : std::move(input_.inventory);
    settled_ = std::make_unique<SettledInput>(std::move(inventory), path_, settling);
  }

  Input input_;
  const Goal& goal_;
  std::vector<Expectation> expectations_;
  Path path_;
  std::unique_ptr<const SettledInput> settled_;
};

void refuse_shared_files(const TuneOptions& options) {
  for (const std::string& reported : options.reported_files) {
    for (const std::string& searched : options.searched_files) {
      std::error_code unreadable;
      if (!std::filesystem::equivalent(reported, searched, unreadable)) continue;
      throw Error::bad_input("is given to both --search-on and --report-on", {.file = reported},
                             "a gain counts only on what the search has not seen");
    }
  }
}

void refuse_unpriced_pools(const CommonOptions& common) {
  if (common.pools_question == nullptr) {
    throw Error::bad_input("cost needs the prices of nodes", {.field = "--goal"},
                           "give --autoscale a NodePools file in which each pool has a price");
  }
  for (const kube::NodePool& pool : common.pools_question->pools.pools) {
    if (!pool.price) throw Error::bad_input("has no price, so its nodes would seem to be free", pool.place);
  }
}

/// The name under which the settled pods request the resource.
std::string requested_name(const std::string& name, const Catalog& catalog) {
  tuning::Survey survey;
  survey.count_requests(catalog);
  const std::vector<std::string> requested = survey.resources();
  if (std::ranges::count(requested, name) > 0) return name;
  // Koordinator's webhook spells the short name out.
  const std::string_view spelt_out = koordinator::resource::gpu_memory_ratio;
  if (name == koordinator::resource::gpu && std::ranges::count(requested, spelt_out) > 0) return std::string(spelt_out);
  std::vector<std::string_view> goals(std::begin(Goal::words), std::end(Goal::words));
  goals.insert(goals.end(), requested.begin(), requested.end());
  const std::string hint = did_you_mean(name, goals);
  throw Error::bad_input(fmt::format("\"{}\" is no goal, nor a resource that pods request and nodes have", name),
                         {.field = "--goal"}, hint.empty() ? "this input's goals are " + join(goals, ", ") : hint);
}

/// Reads the files that all inputs share only once, as they may come from a pipe.
class TuneReader {
 public:
  TuneReader(const CommonOptions& common, const Goal& goal)
      : common_(common), goal_(goal), expectations_(read_expectations(common)) {
    // A run that needs more nodes has them planned here, as asking the whole question again would lose the search.
    if (common.pools_question != nullptr) pools_ = std::make_shared<kube::NodePools>(common.pools_question->pools);
    common_.pools_question = nullptr;
  }

  const Config& start() const { return *start_; }

  /// Without files, it is the shared input alone.
  tuning::TrialInputs read(const std::vector<std::string>& own_files) {
    tuning::TrialInputs inputs;
    for (const std::string& file : own_files.empty() ? std::vector<std::string>(1) : own_files) {
      Input input = with_file(file);
      input.inventory.node_pools = pools_;
      inputs.push_back(std::make_shared<InputAtOnce>(file, std::move(input), goal_, expectations_, common_));
    }
    return inputs;
  }

 private:
  Input with_file(const std::string& file) {
    Input input;
    if (common_.files.empty() && !file.empty()) {
      CommonOptions own = common_;
      own.files = {file};
      if (start_) own.config_file.clear();
      input = Input::read(own);
    } else {
      if (!shared_) shared_ = Input::read(common_);
      input = *shared_;
      if (!file.empty()) {
        kube::load_objects({file}, load_options(common_), input.inventory);
        input.choose_release(release_options(common_));
      }
    }
    const kube::Version version = input.inventory.release.version();
    if (start_ && version.minor_text() != release_) {
      throw Error::bad_input(
          fmt::format("is of Kubernetes {}, and the first input of {}", version.minor_text(), release_), {.file = file},
          "name the release to tune for with --kube-version");
    }
    const doc::Document config = start_ ? start_->document : input.config.document;
    input.configure(common_, config.root());
    if (!start_) start_ = input.config;
    release_ = version.minor_text();
    return input;
  }

  CommonOptions common_;
  const Goal& goal_;
  std::vector<Expectation> expectations_;
  std::shared_ptr<const kube::NodePools> pools_;
  std::optional<Input> shared_;
  std::optional<Config> start_;
  std::string release_;
};

}  // namespace

TuneInputs TuneInputs::read(const CommonOptions& common, const TuneOptions& options) {
  refuse_shared_files(options);
  TuneInputs inputs{std::make_unique<Goal>()};
  Goal& goal = *inputs.goal;
  goal.kind = Goal::kind_named(options.goal);
  goal.nodes_may_come = common.pools_question != nullptr;
  if (goal.kind == Goal::Kind::cost) refuse_unpriced_pools(common);
  TuneReader reader(common, goal);
  inputs.searched = reader.read(options.searched_files);
  inputs.reported = options.reported_files.empty() ? inputs.searched : reader.read(options.reported_files);
  inputs.start = reader.start();
  if (goal.kind == Goal::Kind::resource)
    goal.resource = requested_name(options.goal, inputs.searched.front()->catalog());
  return inputs;
}

}  // namespace koord::sim
