#include "health/run.hpp"

#include <ctime>

#include "base/text.hpp"
#include "health/sweep.hpp"

namespace koord::health {
namespace {

Readings run_check(Sweep& sweep, const Settings& settings) {
  try {
    return settings.check->run(sweep, settings);
  } catch (const std::exception& error) {
    return unknown(error.what());
  }
}

std::vector<Job> first_samples(const std::shared_ptr<Sweep>& sweep) {
  std::vector<Job> jobs;
  for (const Settings& settings : sweep->config()) {
    if (settings.check->sample == nullptr || sweep->last_sample(settings)) continue;
    jobs.push_back({"sample " + settings.name, [sweep, &settings] {
                      try {
                        sweep->take_sample(settings);
                      } catch (const std::exception&) {
                        return;  // the check tries again, and reports why it cannot
                      }
                    }});
  }
  return jobs;
}

Readings explain_silence(Outcome outcome, Duration timeout) {
  return unknown(outcome == Outcome::still_blocked ? "still blocked since an earlier run"
                                                   : "no answer within " + duration_text(timeout));
}

}  // namespace

Report run_checks(const Environment& environment, const Config& config, State& state) {
  const Deadline deadline = Clock::now() + environment.timeout;
  const auto sweep = std::make_shared<Sweep>(environment, config, state.samples);
  const auto found = std::make_shared<std::vector<Readings>>(config.size());
  // The first samples come first and the checks of rates last, so that one thread and one wait serve all.
  std::vector<Job> jobs = first_samples(sweep);
  std::vector<std::size_t> job_of(config.size());
  for (const bool of_rates : {false, true}) {
    for (std::size_t i = 0; i < config.size(); ++i) {
      if ((config[i].check->sample != nullptr) != of_rates) continue;
      job_of[i] = jobs.size();
      jobs.push_back({.key = "check " + config[i].name,
                      .run = [sweep, found, i] { (*found)[i] = run_check(*sweep, sweep->config()[i]); },
                      .waits = config[i].check->waits,
                      .not_before = of_rates ? sweep->second_sample_due(sweep->last_sample(config[i])) : Deadline()});
    }
  }
  const std::vector<Outcome> outcomes = run_jobs(std::move(jobs), deadline);

  Report report{.time = std::time(nullptr)};
  for (std::size_t i = 0; i < config.size(); ++i) {
    const Outcome outcome = outcomes[job_of[i]];
    Readings readings =
        outcome == Outcome::finished ? std::move((*found)[i]) : explain_silence(outcome, environment.timeout);
    rank(readings);
    report.results.push_back({config[i].name, config[i].check->unit, config[i].closes_node(), std::move(readings)});
  }
  state.samples = sweep->samples();
  return report;
}

std::string boot_id(const host::Root& root) {
  constexpr std::string_view path = "/proc/sys/kernel/random/boot_id";
  Expected<std::string> id = root.read(path);
  if (!id) id = host::Root().read(path);
  return std::string(trim(id.value_or("")));
}

}  // namespace koord::health
