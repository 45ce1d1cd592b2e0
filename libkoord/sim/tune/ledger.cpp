#include "sim/tune/ledger.hpp"

#include <atomic>
#include <mutex>
#include <set>

#include "base/parallel.hpp"
#include "sim/autoscaler/autoscaler.hpp"

namespace koord::sim::tuning {

std::vector<std::optional<Measurement>> Ledger::run_all(std::span<const Job> jobs) {
  std::vector<std::optional<Measurement>> results(jobs.size());
  std::atomic<std::size_t> done = runs_;
  std::mutex mutex;
  in_parallel(jobs.size(), [&](std::size_t at) {
    const std::size_t before = done;
    if (hooks_.should_stop() || (budget_.is_a_time() && before >= budget_.total(before))) return;
    results[at] = runner_.run(*jobs[at].settings, jobs[at].trial);
    const std::scoped_lock lock(mutex);
    ++done;
    hooks_.on_progress(done, std::max<std::size_t>(done, budget_.total(done)));
  });
  return results;
}

bool Ledger::measure(std::span<const Settings> configurations, TrialRange trials) {
  std::vector<Job> jobs;
  for (std::size_t trial = trials.first; trial < trials.end(); ++trial) {
    std::set<Settings> listed;
    for (const Settings& settings : configurations) {
      if (find(settings, trial) == nullptr && listed.insert(settings).second) jobs.push_back({&settings, trial});
    }
  }
  if (jobs.size() > runs_until(1)) return false;

  std::vector<std::optional<Measurement>> results;
  while (results.size() < jobs.size()) {
    try {
      results = run_all(jobs);
    } catch (const SparesRanOut& shortage) {
      // All are run again, since which of them had finished depends on the threads.
      runner_.plan_more_nodes(shortage);
    }
  }
  const bool is_complete = std::ranges::all_of(results, &std::optional<Measurement>::has_value);
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    if (!results[at]) continue;
    measurements_[*jobs[at].settings].emplace(jobs[at].trial, std::move(*results[at]));
    ++runs_;
  }
  return is_complete;
}

const Measurement* Ledger::find(const Settings& settings, std::size_t trial) const {
  const auto by_trial = measurements_.find(settings);
  if (by_trial == measurements_.end()) return nullptr;
  const auto found = by_trial->second.find(trial);
  return found != by_trial->second.end() ? &found->second : nullptr;
}

std::vector<double> Ledger::figures(const Settings& settings, TrialRange trials,
                                    const std::function<double(const Measurement&)>& figure) const {
  std::vector<double> all;
  for (std::size_t trial = trials.first; trial < trials.end(); ++trial) all.push_back(figure(*find(settings, trial)));
  return all;
}

bool Ledger::is_modelled(const Settings& settings) const {
  return std::ranges::all_of(measurements_.at(settings), [](const auto& entry) { return entry.second.is_modelled; });
}

std::size_t Ledger::not_modelled() const {
  return std::ranges::count_if(measurements_, [&](const auto& entry) { return !is_modelled(entry.first); });
}

std::size_t Ledger::runs_until(double share) const {
  const auto limit = static_cast<std::size_t>(share * static_cast<double>(budget_.total(runs_)));
  return limit - std::min(limit, runs_);
}

}  // namespace koord::sim::tuning
