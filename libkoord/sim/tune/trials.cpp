#include "sim/tune/trials.hpp"

namespace koord::sim::tuning {

Trial TrialPlan::operator[](std::size_t number) const {
  const bool takes_turns = orders == Orders::mixed;
  return {.input = inputs[(takes_turns ? number / 2 : number) % inputs.size()].get(),
          .is_shuffled = takes_turns ? number % 2 == 1 : orders == Orders::shuffled,
          .seed = first_seed + number};
}

Config PlanRunner::config_of(const Settings& settings) const {
  const std::scoped_lock lock(configuring_);
  return configure_(settings);
}

Measurement PlanRunner::run(const Settings& settings, std::size_t trial) const {
  const auto [input, is_shuffled, seed] = plan_[trial];
  const Config config = config_of(settings);
  try {
    Measurement measured = input->run(config, input->options(seed), is_shuffled);
    measured.is_shuffled = is_shuffled;
    if (!keeps_notes_) measured.notes = {};
    return measured;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::not_modelled || settings == start_) throw;
    return {.is_modelled = false};
  }
}

void PlanRunner::plan_more_nodes(const SparesRanOut& shortage) {
  for (const std::shared_ptr<TrialInput>& input : plan_.inputs) input->plan_more_nodes(shortage);
}

}  // namespace koord::sim::tuning
