#include "kube/api/node.hpp"

namespace koord::kube {

Node Node::decode(const doc::Field& object, Notes& notes) {
  Meta meta = decode_meta(object, "Node", notes);
  const doc::Field spec = object["spec"];
  const doc::Field status = object["status"];
  const doc::Field room = status["allocatable"].members().empty() ? status["capacity"] : status["allocatable"];
  Node node{std::move(meta), spec["unschedulable"].boolean(false), doc::decode_each(spec["taints"], Taint::decode),
            ResourceList::decode(room, notes)};
  node.capacity = ResourceList::decode(status["capacity"], notes);
  node.kubelet_version = WrittenVersion::parse(status["nodeInfo"]["kubeletVersion"].value().text());
  node.declared_features = status["declaredFeatures"].strings();
  for (const doc::Field image : status["images"].items()) {
    const std::int64_t bytes = image["sizeBytes"].integer_in(0, INT64_MAX, 0);
    for (const doc::Field name : image["names"].items()) node.images.push_back({name.text(), bytes});
  }
  return node;
}

}  // namespace koord::kube
