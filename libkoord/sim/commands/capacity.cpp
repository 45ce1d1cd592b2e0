#include "sim/scenario/capacity.hpp"

#include "sim/commands/commands.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/commands/input.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {

Answer measure_capacity(const CommonOptions& common, const CapacityOptions& options) {
  if (options.copies_file.empty() && options.node_file.empty()) {
    throw Error::bad_input("give --copies-of FILE or --add-node TEMPLATE");
  }

  Answer answer;
  auto& input = answer.keep<Input>(Input::read(common));
  input.edit(common);
  kube::SettleOptions settling = input.settle_options();
  settling.scope.adds_nodes = !options.node_file.empty();
  const Question question{input.inventory, path_of(common), settling, input.config, input.run_options, input.scenario};
  auto& last = answer.keep<SeparateRun>();
  if (options.copies_file.empty()) {
    NewNodes nodes = count_new_nodes(question, options.node_file, load_options(common), last);
    nodes.run = result_of(*last.engine, most_groups_advised(common.format));
    answer.is_good_result = nodes.is_enough;
    answer.result = std::move(nodes);
  } else {
    Copies copies = count_copies(question, options.copies_file, load_options(common), last);
    answer.is_good_result = std::cmp_greater_equal(copies.count, options.at_least);
    answer.result = std::move(copies);
  }
  conclude(answer, common, notes_of(*last.engine), input.inventory);
  return answer;
}

}  // namespace koord::sim
