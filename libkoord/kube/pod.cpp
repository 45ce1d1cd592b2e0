#include "kube/pod.hpp"

#include "kube/fields.hpp"

namespace koord::kube {
namespace {

/// A running container holds the largest of what it asks for, has, and was granted.
void apply_container_statuses(const doc::Field& statuses, bool of_init, bool infeasible, const PodSpec& spec,
                              std::optional<PodSpec>& resized, Notes& notes) {
  const std::vector<Container>& containers = of_init ? spec.init_containers : spec.containers;
  for (const doc::Field status : statuses.items()) {
    if (!status["resources"]) continue;
    for (std::size_t index = 0; index < containers.size(); ++index) {
      const Container& container = containers[index];
      if (container.name != status["name"].string("") || (of_init && !container.restarts_always)) continue;
      ResourceList held = ResourceList::decode(status["resources"]["requests"], notes);
      held.raise_to(ResourceList::decode(status["allocatedResources"], notes));
      if (!infeasible) held.raise_to(container.requests);
      if (held == container.requests) continue;
      if (!resized) resized = spec;
      (of_init ? resized->init_containers : resized->containers)[index].requests = std::move(held);
    }
  }
}

void decode_status(const doc::Field& status, Pod& pod, SpecPool& specs, Notes& notes) {
  const std::string_view phase = status["phase"].string("");
  pod.finished = phase == "Succeeded" || phase == "Failed";
  if (const doc::Field start = status["startTime"]) pod.start_time = start.timestamp();
  if (const doc::Field node = status["nominatedNodeName"]) pod.change_extras().nominated_node = node.string();
  for (const doc::Field claim : status["resourceClaimStatuses"].items()) {
    pod.change_extras().generated_claims.set(claim["name"].string(), claim["resourceClaimName"].string(""));
  }
  bool infeasible = false;
  for (const doc::Field condition : status["conditions"].items()) {
    const std::string_view type = condition["type"].string("");
    if (type == "Ready") pod.ready = pod.node_name.empty() || condition["status"].value().text() != "False";
    if (type == "PodResizePending") infeasible = condition["reason"].string("") == "Infeasible";
    if (type == "DisruptionTarget" && condition["reason"].string("") == "PreemptionByScheduler") {
      pod.change_extras().preempted = pod.meta.terminating;
    }
  }
  std::optional<PodSpec> resized;
  apply_container_statuses(status["containerStatuses"], false, infeasible, *pod.spec, resized, notes);
  apply_container_statuses(status["initContainerStatuses"], true, infeasible, *pod.spec, resized, notes);
  if (resized) pod.change_extras().resized_spec = specs.intern(std::move(*resized));
}

}  // namespace

SharedSpec SpecPool::intern(PodSpec spec) {
  const std::uint64_t hash = spec.hash();
  if (const auto known = index_.find(hash, [&](std::uint32_t at) { return *specs_[at] == spec; }))
    return specs_[*known];
  index_.add(hash, specs_.size());
  return specs_.emplace_back(std::make_shared<const PodSpec>(std::move(spec)));
}

Pod Pod::decode(const doc::Field& object, SpecPool& specs, Notes& notes) {
  check_top_level(object, notes);
  const doc::Field spec = object["spec"];
  Pod pod{decode_meta(object, Scope::namespaced, notes), specs.intern(PodSpec::decode(spec, notes)),
          spec["nodeName"].text()};
  if (const doc::Field status = object["status"]) decode_status(status, pod, specs, notes);
  return pod;
}

const PodExtras& Pod::extras() const {
  static const PodExtras none;
  return extras_ ? *extras_ : none;
}

PodExtras& Pod::change_extras() {
  if (!extras_ || extras_.use_count() > 1) extras_ = std::make_shared<PodExtras>(extras());
  return *extras_;
}

}  // namespace koord::kube
