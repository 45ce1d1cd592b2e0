#include "kube/api/pod.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/fields.hpp"

namespace koord::kube {
namespace {

void decode_status(const doc::Field& status, Pod& pod, SpecPool& specs, Notes& notes) {
  const std::string_view phase = status["phase"].string("");
  pod.finished = phase == "Succeeded" || phase == "Failed";
  pod.is_running = phase != "Pending";
  if (const doc::Field start = status["startTime"]) pod.start_time = start.timestamp();
  if (pod.finished) pod.change_extras().finish_time = finish_time_of(status);
  if (const doc::Field node = status["nominatedNodeName"]) pod.change_extras().nominated_node = node.string();
  for (const doc::Field claim : status["resourceClaimStatuses"].items()) {
    pod.change_extras().generated_claims.set(claim["name"].string(), claim["resourceClaimName"].string(""));
  }
  for (const doc::Field condition : status["conditions"].items()) {
    const std::string_view type = condition["type"].string("");
    if (type == "Ready") pod.ready = pod.node_name.empty() || condition["status"].value().text() != "False";
    if (type == "DisruptionTarget" && condition["reason"].string("") == "PreemptionByScheduler") {
      pod.change_extras().preempted = pod.meta.terminating;
    }
  }
  ResizeStatus resize = ResizeStatus::decode(status, notes);
  if (resize.empty() || !(pod.meta.is_raw() || resize.differs_from(*pod.spec))) return;
  pod.change_extras().resize = std::move(resize);
  static const Release by_default;
  pod.update_running_spec(by_default, specs);
}

std::int32_t deletion_cost_of(const doc::Field& pod) {
  const std::string_view text = pod["metadata"]["annotations"][deletion_cost_annotation].string("");
  if (text.empty()) return 0;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(parse_integer(text).value_or(0), INT32_MIN, INT32_MAX));
}

Pod decode_meta_and_spec(const doc::Field& object, SpecPool& specs, Notes& notes) {
  const doc::Field spec = object["spec"];
  // The specs of dumped pods differ in their nodes, and there is less to check in them.
  std::string written = is_dumped(object) ? "" : SpecPool::written_form(spec.value());
  if (SharedSpec known = specs.find_written(written)) return {decode_meta_beside_spec(object, notes), std::move(known)};
  const std::size_t notes_before = notes.all().size();
  Pod pod{decode_meta(object, "Pod", notes), specs.intern(PodSpec::decode(spec, notes))};
  // Pods are decoded in any order, and a note must name the first that it is about.
  if (notes.all().size() == notes_before) specs.add_written(std::move(written), pod.spec);
  return pod;
}

void decode_deadline(const doc::Field& spec, Pod& pod) {
  if (pod.spec->has_deadline) pod.change_extras().deadline = spec["activeDeadlineSeconds"].integer(0);
}

}  // namespace

std::optional<std::int64_t> finish_time_of(const doc::Field& status) {
  std::optional<std::int64_t> last;
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const doc::Field container : status[list].items()) {
      // A container that the kubelet lost has the start of 1970 here.
      const doc::Field end = container["state"]["terminated"]["finishedAt"];
      if (end && end.timestamp() > last.value_or(0)) last = end.timestamp();
    }
  }
  return last;
}

Pod Pod::decode(const doc::Field& object, SpecPool& specs, Notes& notes) {
  Pod pod = decode_meta_and_spec(object, specs, notes);
  pod.node_name = object["spec"]["nodeName"].string("");
  if (const doc::Field status = object["status"]) decode_status(status, pod, specs, notes);
  pod.deletion_cost = deletion_cost_of(object);
  decode_deadline(object["spec"], pod);
  if (pod.meta.is_raw()) pod.security = decode_security_settings(object);
  return pod;
}

Pod Pod::decode_template(const doc::Field& pod, SpecPool& specs, Notes& notes) {
  const doc::Field spec = pod["spec"];
  Pod decoded{decode_template_meta(pod), specs.intern(PodSpec::decode(spec, notes)), spec["nodeName"].text()};
  decoded.deletion_cost = deletion_cost_of(pod);
  decode_deadline(spec, decoded);
  decoded.security = decode_security_settings(pod);
  return decoded;
}

void Pod::update_running_spec(const Release& release, SpecPool& specs) {
  if (!extras().resize) return;
  std::optional<PodSpec> resized = extras().resize->applied_to(*spec, release);
  change_extras().resized_spec = resized ? specs.intern(std::move(*resized)) : nullptr;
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
