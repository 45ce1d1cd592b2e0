#pragma once

#include <mutex>

#include "sim/framework/scheduler.hpp"
#include "sim/tune/ledger.hpp"

namespace koord::sim::tuning {

/// Nodes and pods, loaded once, on which any configuration can be run.
class TrialInput {
 public:
  explicit TrialInput(std::string name) : name(std::move(name)) {}
  virtual ~TrialInput() = default;

  /// It lasts until the next plan_more_nodes().
  virtual const Catalog& catalog() const = 0;
  /// Those of the command line, with this seed.
  virtual RunOptions options(std::uint64_t seed) const = 0;
  /// On any threads at once. It throws SparesRanOut as a run of the engine does.
  virtual Measurement run(const Config& config, RunOptions options, bool is_shuffled) const = 0;
  virtual void plan_more_nodes(const SparesRanOut& shortage) = 0;
  /// For an input with no pod to place. Returns whether later runs place its running pods again.
  virtual bool place_afresh() = 0;

  /// The file that only this input has, or empty.
  const std::string name;
};
using TrialInputs = std::vector<std::shared_ptr<TrialInput>>;

/// How pods arrive. `given` is as in a plain run with the trial's seed, and `mixed` takes turns.
enum class Orders { given, shuffled, mixed };

struct Trial {
  const TrialInput* input;
  bool is_shuffled;
  std::uint64_t seed;
};

/// An endless series of trials, which takes each input and kind of order in turn.
struct TrialPlan {
  TrialInputs inputs;
  Orders orders = Orders::given;
  std::uint64_t first_seed = 1;

  /// After this many, the inputs and kinds of order repeat.
  std::size_t period() const { return inputs.size() * (orders == Orders::mixed ? 2 : 1); }
  Trial operator[](std::size_t number) const;
};

/// Runs settings as the configuration that they make of the start.
class PlanRunner final : public Runner {
 public:
  using Configure = std::function<Config(const Settings&)>;

  /// `configure` is called on one thread at a time. The plan and the start's settings must outlive the runner.
  PlanRunner(const TrialPlan& plan, const Settings& start, Configure configure, bool keeps_notes)
      : plan_(plan), start_(start), configure_(std::move(configure)), keeps_notes_(keeps_notes) {}

  /// A gap is thrown only if the start meets it.
  Measurement run(const Settings& settings, std::size_t trial) const override;
  void plan_more_nodes(const SparesRanOut& shortage) override;

 private:
  Config config_of(const Settings& settings) const;

  const TrialPlan& plan_;
  const Settings& start_;
  Configure configure_;
  bool keeps_notes_;
  mutable std::mutex configuring_;
};

}  // namespace koord::sim::tuning
