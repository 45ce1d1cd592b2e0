#include "sim/scenario/drill.hpp"

#include "sim/commands/commands.hpp"
#include "sim/commands/input.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/settled_input.hpp"

namespace koord::sim {

Answer drill(const CommonOptions& common, const std::string& label) {
  const Scenario scenario = scenario_of(common);
  Answer answer;
  auto& input = answer.keep<Input>(Input::read(common));
  kube::SettleOptions settling{.scope = scope_of(common, input.config)};
  settling.scope.moves_running_pods = true;
  const auto& settled = answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  auto& base = answer.keep<Experiment>(settled.cluster, input.config, input.run_options, scenario);
  run_to_the_end(base, common);

  kube::Notes notes = notes_of(base.run);
  Drill result = run_drill(base, input.config, input.run_options, label, notes);
  answer.is_good_result = result.harmful() == 0 && result.unplaced_release.empty();
  answer.result = std::move(result);
  answer.notes = notes.all();
  answer.is_strict = common.strict;
  return answer;
}

}  // namespace koord::sim
