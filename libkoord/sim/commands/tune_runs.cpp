#include "sim/commands/tune_runs.hpp"

#include "sim/replay/expectations.hpp"
#include "sim/replay/replay.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/seeds.hpp"

namespace koord::sim {
namespace {

/// An input that is kept as it was read, so that it can be settled again: with more spare nodes, or to be placed
/// afresh.
class SettlingInput : public tuning::TrialInput {
 public:
  RunOptions options(std::uint64_t seed) const final { return with_seed(unsettled_.run_options, seed); }

  void plan_more_nodes(const SparesRanOut& shortage) final {
    auto pools = std::make_shared<kube::NodePools>(*unsettled_.inventory.node_pools);
    pools->pools[shortage.pool].least_spares = std::max(pools->pools[shortage.pool].least_spares, shortage.spares);
    unsettled_.inventory.node_pools = std::move(pools);
    settle();
  }

 protected:
  SettlingInput(std::string name, Input input) : TrialInput(std::move(name)), unsettled_(std::move(input)) {}

  virtual void settle() = 0;
  const Input& unsettled() const { return unsettled_; }

 private:
  Input unsettled_;
};

/// All pods are there from the start, as in a plain run.
class InputAtOnce final : public SettlingInput {
 public:
  InputAtOnce(std::string name, Input input, const TuneTerms& terms)
      : SettlingInput(std::move(name), std::move(input)), terms_(terms) {
    settle();
  }

  const Catalog& catalog() const override { return settled_->catalog; }

  tuning::Measurement run(const Config& config, RunOptions options, bool is_shuffled) const override {
    const auto engine = start_run(*settled_, config, std::move(options), scenario_);
    if (is_shuffled) engine->shuffle_arrivals();
    engine->run();
    tuning::Measurement measured = terms_.goal.measure(*engine);
    if (!terms_.expectations.empty()) measured.verdicts = judge(terms_.expectations, *engine);
    measured.notes = notes_of(*engine);
    return measured;
  }

  bool place_afresh() override {
    if (scenario_.afresh || !scenario_.drained.empty()) return false;
    scenario_.afresh = true;
    settle();
    return true;
  }

 private:
  void settle() override {
    Input input = unsettled();
    input.edit(terms_.options);
    if (scenario_.afresh) input.scenario.afresh = true;
    scenario_ = input.scenario;
    const kube::SettleOptions settling = input.settle_options();
    settled_ = std::make_unique<SettledInput>(std::move(input.inventory), path_of(terms_.options), settling);
  }

  const TuneTerms& terms_;
  Scenario scenario_;
  std::unique_ptr<const SettledInput> settled_;
};

/// Pods come and go, as in `simulate replay`.
class InputOverTime final : public SettlingInput {
 public:
  InputOverTime(std::string name, Input input, Trace trace, const TuneTerms& terms)
      : SettlingInput(std::move(name), std::move(input)), trace_(std::move(trace)), terms_(terms) {
    settle();
  }

  const Catalog& catalog() const override { return settled_->settled.catalog; }

  tuning::Measurement run(const Config& config, RunOptions options, bool is_shuffled) const override {
    const std::uint64_t seed = options.ties.seed;
    std::optional<ReplayInput> shuffled;
    if (is_shuffled) shuffled.emplace(*settled_, seed);
    const ReplayResult result = replay(shuffled ? *shuffled : *settled_, config, std::move(options));
    tuning::Measurement measured = terms_.goal.measure(result, catalog());
    if (!terms_.expectations.empty()) measured.verdicts = judge(terms_.expectations, result, seed);
    measured.notes = result.notes;
    return measured;
  }

  bool place_afresh() override { return false; }

 private:
  void settle() override {
    Input input = unsettled();
    settled_ = settle_for_replay(input, trace_, terms_.options);
  }

  Trace trace_;
  const TuneTerms& terms_;
  std::unique_ptr<const ReplayInput> settled_;
};

}  // namespace

std::shared_ptr<tuning::TrialInput> trial_input(std::string name, Input input, Trace trace, const TuneTerms& terms) {
  if (!terms.goal.has_clock) return std::make_shared<InputAtOnce>(std::move(name), std::move(input), terms);
  return std::make_shared<InputOverTime>(std::move(name), std::move(input), std::move(trace), terms);
}

}  // namespace koord::sim
