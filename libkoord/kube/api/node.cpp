#include "kube/api/node.hpp"

#include "kube/api/fields.hpp"

namespace koord::kube {

Node Node::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"], status = object["status"];
  check_top_level(object, notes);
  check_fields(spec, {"taints", "unschedulable"}, {"podCIDR", "podCIDRs", "providerID", "configSource", "externalID"},
               notes);
  check_fields(status, {"allocatable", "capacity", "images"},
               {"addresses", "conditions", "daemonEndpoints", "nodeInfo", "features", "runtimeHandlers", "volumesInUse",
                "volumesAttached", "config", "phase"},
               notes);
  const doc::Field room = status["allocatable"].members().empty() ? status["capacity"] : status["allocatable"];
  Node node{decode_meta(object, Scope::cluster, notes), spec["unschedulable"].boolean(false),
            doc::decode_each(spec["taints"], Taint::decode), ResourceList::decode(room, notes)};
  node.capacity = ResourceList::decode(status["capacity"], notes);
  for (const doc::Field image : status["images"].items()) {
    const std::int64_t bytes = image["sizeBytes"].integer_in(0, INT64_MAX, 0);
    for (const doc::Field name : image["names"].items()) node.images.push_back({name.text(), bytes});
  }
  return node;
}

}  // namespace koord::kube
