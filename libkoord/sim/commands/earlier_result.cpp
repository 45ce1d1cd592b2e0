#include "sim/commands/earlier_result.hpp"

#include "doc/read.hpp"
#include "doc/writer.hpp"

namespace koord::sim {

EarlierResult::EarlierResult(const std::string& file) : document_(doc::read_file(file)) {
  const doc::Field result = document_.root();
  if (result["apiVersion"].string(doc::api_version) != doc::api_version || !result["pods"]) {
    result.fail("is not a result of koordctl simulate", "make one with -o json");
  }
  seed_ = result["seed"].integer_in(0, INT64_MAX, 0);
}

std::vector<NodeId> EarlierResult::nodes_of_pods(const Catalog& catalog) const {
  std::vector<NodeId> nodes(catalog.pod_count(), no_node);
  for (const doc::Field entry : document_.root()["pods"].items()) {
    const PodId pod = catalog.find_pod(entry["namespace"].string("default"), entry["name"].string());
    if (pod == no_pod) continue;
    nodes[pod] = catalog.find_node(entry["node"].string(""));
    nodes[catalog.successor_of(pod)] = nodes[pod];
  }
  return nodes;
}

}  // namespace koord::sim
