#include "kube/api/node_pod.hpp"

namespace koord::kube {
namespace {

NodePod::RestartPolicy decode_restart_policy(const doc::Field& field) {
  using enum NodePod::RestartPolicy;
  constexpr NodePod::RestartPolicy policies[] = {always, on_failure, never};
  return policies[field.choice({"Always", "OnFailure", "Never"}, 0)];
}

std::optional<KubeQos> decode_qos_class(const doc::Field& field) {
  if (field.string("").empty()) return std::nullopt;
  return kube_qos_classes[field.choice({"Guaranteed", "Burstable", "BestEffort"})];
}

NodePod::ContainerStatus decode_container_status(const doc::Field& field, Notes& notes) {
  NodePod::ContainerStatus status{field["name"].text(), field["containerID"].text()};
  if (const doc::Field end = field["state"]["terminated"]) status.exit_code = end["exitCode"].integer(0);
  for (const char* run : {"state", "lastState"}) {
    if (field[run]["terminated"]["reason"].string("") == "OOMKilled") status.was_oom_killed = true;
  }
  if (const doc::Field resources = field["resources"]) status.limits = ResourceList::decode(resources["limits"], notes);
  return status;
}

bool has_pending_resize(const doc::Field& object) {
  const doc::Field status = object["status"];
  for (const doc::Field condition : status["conditions"].items()) {
    if (condition["type"].string("") == "PodResizePending") return true;
  }
  const doc::Field observed = status["observedGeneration"];
  return observed && observed.integer() < object["metadata"]["generation"].integer(0);
}

}  // namespace

NodePod NodePod::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"];
  const doc::Field status = object["status"];
  NodePod pod{
      .meta = decode_meta(object, "Pod", notes),
      .spec = PodSpec::decode_for_node(spec, notes),
      .node_name = spec["nodeName"].text(),
      .restart_policy = decode_restart_policy(spec["restartPolicy"]),
      .phase = status["phase"].text(),
      .qos_class = decode_qos_class(status["qosClass"]),
      .resize_is_pending = has_pending_resize(object),
  };
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const doc::Field item : status[list].items())
      pod.container_statuses.push_back(decode_container_status(item, notes));
  }
  for (const doc::Field item : status["ephemeralContainerStatuses"].items()) {
    pod.container_statuses.push_back(decode_container_status(item, notes));
    pod.container_statuses.back().is_ephemeral = true;
  }
  return pod;
}

}  // namespace koord::kube
