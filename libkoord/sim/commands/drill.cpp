#include "sim/scenario/drill.hpp"

#include "sim/commands/commands.hpp"
#include "sim/commands/input.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {

Answer drill(const CommonOptions& common, const std::string& label) {
  Answer answer;
  auto& input = answer.keep<Input>(Input::read(common));
  input.edit(common);
  const Loss loss = common.loss.empty() ? Loss::unreachable : loss_named(common.loss);
  kube::SettleOptions settling = input.settle_options();
  settling.any_pod_may_go = true;
  settling.scope.moves_running_pods = true;
  if (loss == Loss::cordoned) settling.scope.evicts = true;
  const auto& settled = answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  Engine& base = answer.adopt(start_run(settled, input.config, input.run_options, input.scenario));
  run_to_rest(base, common);

  kube::Notes notes = notes_of(base);
  Drill result = run_drill(base, label, loss, notes);
  answer.is_good_result =
      result.harmful() == 0 && result.unplaced_release.empty() && result.before.refused_objects.empty();
  answer.result = std::move(result);
  answer.notes = notes.all();
  answer.is_strict = common.strict;
  return answer;
}

}  // namespace koord::sim
