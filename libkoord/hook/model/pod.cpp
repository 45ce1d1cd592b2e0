#include "hook/model/pod.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::hook {
namespace {

template <typename T>
void take_if_meant(Annotation<T>& annotation, std::string_view key, std::string_view text) {
  if (key != T::key) return;
  try {
    annotation = {.value = koordinator::parse_annotation<T>(text)};
  } catch (const Error& error) {
    annotation = {.fault = error.what()};
  }
}

void take_oom_score(Annotation<koordinator::OomScoreAdj>& annotation, std::string_view text) {
  try {
    annotation = {.value = text.empty() ? std::nullopt : std::optional(koordinator::OomScoreAdj::parse(text))};
  } catch (const Error& error) {
    annotation = {.fault = error.what()};
  }
}

}  // namespace

void Pod::take_label(std::string_view key, std::string_view value) {
  namespace label = koordinator::label;
  if (key == label::qos_class) {
    qos = koordinator::parse_qos_class(value);
    unknown_qos = qos == QosClass::none ? value : "";
  } else if (key == label::core_sched_group_id) {
    core_sched_group = value;
  } else if (key == label::core_sched_policy) {
    core_sched_policy = value;
  } else if (key == label::gpu_isolation_provider) {
    uses_hami = value == koordinator::hami_core;
  }
}

void Pod::take_annotation(std::string_view key, std::string_view value) {
  take_if_meant(resource_status, key, value);
  take_if_meant(batch_spec, key, value);
  take_if_meant(devices, key, value);
  take_if_meant(cpu_qos, key, value);
  take_if_meant(bandwidth, key, value);
  take_if_meant(rdma, key, value);
  take_if_meant(oom_scores, key, value);
  if (key == koordinator::OomScoreAdj::key) take_oom_score(oom_score, value);
}

bool Pod::has_malformed_annotation() const {
  const auto is_any_malformed = [](const auto&... annotation) { return (!annotation.fault.empty() || ...); };
  return is_any_malformed(resource_status, batch_spec, devices, cpu_qos, bandwidth, rdma, oom_score, oom_scores);
}

void Pod::set_uid(std::string value) {
  uid = std::move(value);
  if (!uid.empty() && !host::is_safe_name(uid)) fault = "its uid cannot be part of a cgroup's name";
}

const Container* Pod::container_named(std::string_view container_name) const {
  const auto found = std::ranges::find(containers, container_name, &Container::name);
  return found == containers.end() ? nullptr : &*found;
}

Container* Pod::container_named(std::string_view container_name) {
  const auto found = std::ranges::find(containers, container_name, &Container::name);
  return found == containers.end() ? nullptr : &*found;
}

const CpuSet* Pod::allocated_cpus() const {
  const koordinator::ResourceStatus* status = resource_status.get();
  return status != nullptr && !status->cpus.empty() ? &status->cpus : nullptr;
}

PodList list_of(const std::vector<Pod>& pods) {
  PodList list;
  for (const Pod& pod : pods) list.push_back(&pod);
  return list;
}

std::string parse_pod_name(const std::string& word) {
  std::string name = word.find('/') == std::string::npos ? "default/" + word : word;
  if (split(name, "/").size() == 2 && host::is_safe_path(name)) return name;
  throw Error::bad_input("a pod is named as NAMESPACE/NAME");
}

}  // namespace koord::hook
