#include "sim/commands/autoscaling.hpp"

#include "doc/read.hpp"
#include "kube/pools/pool_labels.hpp"
#include "sim/commands/input.hpp"

namespace koord::sim {

Answer ask_with_pools(CommonOptions common, const std::function<Answer(const CommonOptions&)>& ask) {
  if (common.pools_file.empty()) return ask(common);
  PoolsQuestion question{kube::NodePools::decode(doc::read_file(common.pools_file).root(), accepting_notes(common))};
  common.pools_question = &question;
  while (true) {
    try {
      return ask(common);
    } catch (const SparesRanOut& shortage) {
      question.pools.pools[shortage.pool].least_spares = shortage.spares;
    }
  }
}

kube::Notes write_pools(Output& out, const std::vector<std::string>& files, const std::string& label) {
  if (files.empty()) throw Error::bad_input("there is no input", {}, "name a dump of a cluster with -f PATH");
  kube::Inventory inventory;
  kube::read_objects(files, [&](const kube::Object& object) {
    if (object.is_core("Node")) kube::load_object(object, {}, inventory);
  });
  kube::write_pools_of(out, inventory, label, inventory.notes);
  return inventory.notes;
}

}  // namespace koord::sim
