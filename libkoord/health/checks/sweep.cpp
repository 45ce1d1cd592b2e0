#include "health/checks/sweep.hpp"

#include <algorithm>
#include <ctime>

#include "health/checks/sample_keeper.hpp"

namespace koord::health {
namespace {

/// All that the checks' threads touch. Each of them shares it, as one that blocks outlives the sweep.
struct RunningSweep {
  RunningSweep(const Environment& environment, const Config& checks, const State& state)
      : node(environment, state.kernel_log), config(checks), keeper(node, state.samples), readings(checks.size()) {}

  NodeView node;
  const Config config;
  SampleKeeper keeper;
  std::vector<Readings> readings;  // in the order of the config
};

/// Null for any other check.
const RateCheck* as_rate_check(const ConfiguredCheck& configured) {
  const auto* check = std::get_if<std::shared_ptr<const RateCheck>>(&configured.check);
  return check != nullptr ? check->get() : nullptr;
}

Readings run_one_check(RunningSweep& sweep, const ConfiguredCheck& configured) {
  try {
    if (const RateCheck* check = as_rate_check(configured)) {
      return check->judge(sweep.node, sweep.keeper.measure(configured.name, *check));
    }
    if (const auto* check = std::get_if<std::shared_ptr<const LookbackCheck>>(&configured.check)) {
      return sweep.keeper.run_with_records(configured.name, **check);
    }
    return std::get<std::shared_ptr<const Check>>(configured.check)->run(sweep.node);
  } catch (const std::exception& error) {
    return unknown(error.what());
  }
}

BlockingCall first_sample_call(const std::shared_ptr<RunningSweep>& sweep, const ConfiguredCheck& configured) {
  const auto take_sample = [sweep, &configured] {
    try {
      sweep->keeper.take_sample(configured.name, *as_rate_check(configured));
    } catch (const std::exception&) {
      return;  // the check tries again, and reports why it cannot
    }
  };
  return {.key = "sample " + configured.name, .run = take_sample};
}

BlockingCall check_call(const std::shared_ptr<RunningSweep>& sweep, std::size_t index) {
  const ConfiguredCheck& configured = sweep->config[index];
  BlockingCall call{.key = "check " + configured.name,
                    .run = [sweep, index] { sweep->readings[index] = run_one_check(*sweep, sweep->config[index]); },
                    .sleeps = configured.kind->sleeps};
  if (as_rate_check(configured) != nullptr) call.not_before = sweep->keeper.second_sample_due(configured.name);
  return call;
}

Readings readings_after(CallState state, Readings& found, Duration timeout) {
  switch (state) {
    case CallState::finished: return std::move(found);
    case CallState::still_blocked: return unknown("still blocked since an earlier run");
    case CallState::timed_out: break;
  }
  return unknown("no answer within " + duration_text(timeout));
}

/// To have checked nothing is no good verdict, for a check that --only names or for the sweep as a whole.
void refuse_to_pass_on_nothing(Report& report, const Config& config) {
  const bool is_all_skipped = report.status() == Status::skipped;
  for (std::size_t i = 0; i < config.size(); ++i) {
    Reading& first = report.results[i].readings.front();
    if (first.status == Status::skipped && (is_all_skipped || config[i].is_required)) first.status = Status::unknown;
  }
}

}  // namespace

Report run_sweep(const Environment& environment, const Config& config, State& state) {
  const Deadline deadline = Clock::now() + environment.timeout;
  const auto sweep = std::make_shared<RunningSweep>(environment, config, state);

  // The first samples come first and the checks of rates last, so that one thread and one wait serve all.
  std::vector<BlockingCall> calls;
  for (const ConfiguredCheck& configured : sweep->config) {
    if (as_rate_check(configured) != nullptr && !sweep->keeper.last_sample(configured.name)) {
      calls.push_back(first_sample_call(sweep, configured));
    }
  }
  std::vector<std::size_t> call_of_check(config.size());
  for (const bool of_rates : {false, true}) {
    for (std::size_t i = 0; i < config.size(); ++i) {
      if ((as_rate_check(config[i]) != nullptr) != of_rates) continue;
      call_of_check[i] = calls.size();
      calls.push_back(check_call(sweep, i));
    }
  }
  const std::vector<CallState> states = run_until_deadline(std::move(calls), deadline);

  Report report{.time = std::time(nullptr)};
  for (std::size_t i = 0; i < config.size(); ++i) {
    Readings readings = readings_after(states[call_of_check[i]], sweep->readings[i], environment.timeout);
    sort_worst_first(readings);
    report.results.push_back({.name = config[i].name,
                              .unit = config[i].kind->unit,
                              .closes_node = config[i].closes_node,
                              .readings = std::move(readings),
                              .reports_events = config[i].kind->reports_events,
                              .measures_load = config[i].kind->role == CheckRole::measures_load});
    // Only what has been reported counts as read.
    const bool has_reported = config[i].kind->reports_events && states[call_of_check[i]] == CallState::finished;
    if (has_reported) state.kernel_log = sweep->node.kept_log_memory().value_or(state.kernel_log);
  }
  refuse_to_pass_on_nothing(report, config);
  state.samples = sweep->keeper.samples();
  return report;
}

}  // namespace koord::health
