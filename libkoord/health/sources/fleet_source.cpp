#include "health/sources/fleet_source.hpp"

#include <algorithm>
#include <ctime>

#include "base/text.hpp"
#include "kube/read/objects.hpp"
#include "net/url.hpp"

namespace koord::health {
namespace {

void for_each_fleet_node(const FleetQuery& query, const net::OnItem& visit) {
  if (query.files.empty()) {
    const std::string selection = query.selector.empty() ? "" : "?labelSelector=" + net::url_escaped(query.selector);
    query.kube.api().list("/api/v1/nodes" + selection, visit);
    return;
  }
  kube::read_objects(query.files, [&](const kube::Object& object) {
    if (object.is_core("Node")) visit(object.field);
  });
}

Error no_node_found(const FleetQuery& query) {
  if (!query.files.empty()) {
    return Error::bad_input("holds no Node", {.file = join(query.files, ", ")},
                            "give what kubectl get nodes -o json prints");
  }
  if (!query.selector.empty()) {
    return Error::bad_input("no Node has these labels", {.field = "--selector"}, "see kubectl get nodes --show-labels");
  }
  return Error::could_not_run("the cluster has no Node");
}

}  // namespace

Fleet read_fleet(const FleetQuery& query) {
  if (query.silent_after <= Duration::zero()) throw Error::bad_input("--silent-after must be more than 0");
  Fleet fleet{.time = std::time(nullptr)};
  const std::int64_t silent_before = fleet.time - std::chrono::ceil<std::chrono::seconds>(query.silent_after).count();
  std::vector<FleetNode> nodes;
  for_each_fleet_node(query, [&](const doc::Field& node) { nodes.push_back(FleetNode::decode(node, silent_before)); });
  if (nodes.empty()) throw no_node_found(query);

  std::ranges::stable_sort(nodes, {}, &FleetNode::name);
  for (const FleetStatus status : all_fleet_statuses) {
    std::ranges::copy_if(nodes, std::back_inserter(fleet.nodes),
                         [&](const FleetNode& node) { return node.status == status; });
  }
  return fleet;
}

}  // namespace koord::health
