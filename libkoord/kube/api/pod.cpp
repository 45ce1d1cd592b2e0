#include "kube/api/pod.hpp"

#include <algorithm>
#include <mutex>

#include "base/text.hpp"

namespace koord::kube {
namespace {

void add_container_statuses(const doc::Field& list, ContainerStatuses& statuses, Notes& notes) {
  for (const doc::Field status : list.items()) {
    if (!status["resources"]) continue;
    ResourceList held = ResourceList::decode(status["resources"]["requests"], notes);
    held.raise_to(ResourceList::decode(status["allocatedResources"], notes));
    statuses.held.emplace_back(status["name"].text(), std::move(held));
  }
}

void decode_status(const doc::Field& status, Pod& pod, SpecPool& specs, Notes& notes) {
  const std::string_view phase = status["phase"].string("");
  pod.finished = phase == "Succeeded" || phase == "Failed";
  pod.is_running = phase != "Pending";
  if (const doc::Field start = status["startTime"]) pod.start_time = start.timestamp();
  if (const doc::Field node = status["nominatedNodeName"]) pod.change_extras().nominated_node = node.string();
  for (const doc::Field claim : status["resourceClaimStatuses"].items()) {
    pod.change_extras().generated_claims.set(claim["name"].string(), claim["resourceClaimName"].string(""));
  }
  ContainerStatuses statuses;
  for (const doc::Field condition : status["conditions"].items()) {
    const std::string_view type = condition["type"].string("");
    if (type == "Ready") pod.ready = pod.node_name.empty() || condition["status"].value().text() != "False";
    if (type == "PodResizePending") statuses.resize_is_infeasible = condition["reason"].string("") == "Infeasible";
    if (type == "DisruptionTarget" && condition["reason"].string("") == "PreemptionByScheduler") {
      pod.change_extras().preempted = pod.meta.terminating;
    }
  }
  add_container_statuses(status["containerStatuses"], statuses, notes);
  add_container_statuses(status["initContainerStatuses"], statuses, notes);
  if (statuses.held.empty()) return;
  if (SharedSpec resized = statuses.applied_to(*pod.spec, specs)) pod.change_extras().resized_spec = std::move(resized);
  if (pod.meta.is_raw()) pod.change_extras().statuses = std::move(statuses);
}

std::int32_t deletion_cost_of(const doc::Field& pod) {
  const std::string_view text = pod["metadata"]["annotations"][deletion_cost_annotation].string("");
  if (text.empty()) return 0;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(parse_integer(text).value_or(0), INT32_MIN, INT32_MAX));
}

}  // namespace

SharedSpec ContainerStatuses::applied_to(const PodSpec& spec, SpecPool& specs) const {
  std::optional<PodSpec> resized;
  for (const auto list : {&PodSpec::containers, &PodSpec::init_containers}) {
    for (std::size_t index = 0; index < (spec.*list).size(); ++index) {
      const Container& container = (spec.*list)[index];
      const auto status =
          std::find_if(held.begin(), held.end(), [&](const auto& one) { return one.first == container.name; });
      if (status == held.end() || status->second == container.requests) continue;
      if (list == &PodSpec::init_containers && !container.restarts_always) continue;
      ResourceList requests = status->second;
      if (!resize_is_infeasible) requests.raise_to(container.requests);
      if (requests == container.requests) continue;
      if (!resized) resized = spec;
      (*resized.*list)[index].requests = std::move(requests);
    }
  }
  return resized ? specs.intern(std::move(*resized)) : nullptr;
}

SharedSpec SpecPool::intern(PodSpec spec) {
  static std::mutex mutex;
  const std::uint64_t hash = spec.hash();
  const std::scoped_lock lock(mutex);
  if (const auto known = index_.find(hash, [&](std::uint32_t at) { return *specs_[at] == spec; }))
    return specs_[*known];
  index_.add(hash, specs_.size());
  return specs_.emplace_back(std::make_shared<const PodSpec>(std::move(spec)));
}

Pod Pod::decode(const doc::Field& object, SpecPool& specs, Notes& notes) {
  const doc::Field spec = object["spec"];
  Pod pod{decode_meta(object, "Pod", notes), specs.intern(PodSpec::decode(spec, notes)), spec["nodeName"].text()};
  if (const doc::Field status = object["status"]) decode_status(status, pod, specs, notes);
  pod.deletion_cost = deletion_cost_of(object);
  if (pod.meta.is_raw()) pod.security = decode_security_settings(object);
  return pod;
}

Pod Pod::decode_template(const doc::Field& pod, SpecPool& specs, Notes& notes) {
  const doc::Field spec = pod["spec"];
  Pod decoded{decode_template_meta(pod), specs.intern(PodSpec::decode(spec, notes)), spec["nodeName"].text()};
  decoded.deletion_cost = deletion_cost_of(pod);
  decoded.security = decode_security_settings(pod);
  return decoded;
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
