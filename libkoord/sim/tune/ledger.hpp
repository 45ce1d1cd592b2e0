#pragma once

#include <functional>
#include <span>

#include "sim/tune/budget.hpp"
#include "sim/tune/measurement.hpp"
#include "sim/tune/search_space.hpp"

namespace koord::sim {
struct SparesRanOut;
}

namespace koord::sim::tuning {

/// Runs configurations. A trial is an input, an order of arrival and a seed, and trials go by number.
class Runner {
 public:
  virtual ~Runner() = default;
  /// It is called on several threads at once, and gives the same for the same arguments.
  virtual Measurement run(const Settings& settings, std::size_t trial) const = 0;
  /// Called, while nothing runs, after run() has thrown this.
  virtual void plan_more_nodes(const SparesRanOut& shortage) = 0;
};

/// Trials with consecutive numbers.
struct TrialRange {
  std::size_t first = 0, count = 0;

  std::size_t end() const { return first + count; }
};

/// Makes runs on all cores, each at most once, and keeps their measurements.
class Ledger {
 public:
  struct Hooks {
    /// Asked before each run, on any thread.
    std::function<bool()> should_stop = [] { return false; };
    /// After each run, on one thread at a time.
    std::function<void(std::size_t done, std::size_t total)> on_progress = [](std::size_t, std::size_t) {};
  };

  /// The runner must outlive it.
  Ledger(Runner& runner, Budget budget, Hooks hooks) : runner_(runner), budget_(budget), hooks_(std::move(hooks)) {}

  /// Runs each configuration on each trial. Returns false if the budget or a stop left some of that undone.
  bool measure(std::span<const Settings> configurations, TrialRange trials);
  /// Null if there was no such run.
  const Measurement* find(const Settings& settings, std::size_t trial) const;
  /// One figure of each trial, all of which must be measured.
  std::vector<double> figures(const Settings& settings, TrialRange trials,
                              const std::function<double(const Measurement&)>& figure) const;

  bool has_tried(const Settings& settings) const { return measurements_.contains(settings); }
  /// False once a run with these settings has needed something that is not modelled.
  bool is_modelled(const Settings& settings) const;
  std::size_t runs() const { return runs_; }
  std::size_t configurations() const { return measurements_.size(); }
  std::size_t not_modelled() const;
  /// The runs that are left until this share of the budget is spent.
  std::size_t runs_until(double share) const;

 private:
  struct Job {
    const Settings* settings;
    std::size_t trial;
  };

  std::vector<std::optional<Measurement>> run_all(std::span<const Job> jobs);

  Runner& runner_;
  Budget budget_;
  Hooks hooks_;
  std::map<Settings, std::map<std::size_t, Measurement>> measurements_;
  std::size_t runs_ = 0;
};

}  // namespace koord::sim::tuning
