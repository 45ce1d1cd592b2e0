#include "hook/model/pod_object.hpp"

#include <algorithm>

#include "hook/model/grants.hpp"
#include "hook/model/units.hpp"
#include "kube/api/node_pod.hpp"
#include "kube/api/requests.hpp"

namespace koord::hook {
namespace {

bool will_not_restart(const kube::NodePod& source, const kube::Container& container, bool is_init,
                      std::int64_t exit_code) {
  using RestartPolicy = kube::NodePod::RestartPolicy;
  if (container.restarts_always) return false;
  if (source.restart_policy == RestartPolicy::never) return true;
  return exit_code == 0 && (is_init || source.restart_policy == RestartPolicy::on_failure);
}

Amounts asked_by(const kube::ResourceList& requests, const kube::ResourceList& limits) {
  return {requests["cpu"].millis(), limits["cpu"].millis(), limits["memory"].units()};
}

Amounts asked_by_pod(const kube::PodSpec& spec) {
  Amounts asked = asked_by(kube::pod_requests(spec), kube::pod_limits(spec));
  kube::for_each_container(spec, [&](const kube::Container& container) {
    if (container.limits["cpu"].is_zero() && spec.limits["cpu"].is_zero()) asked.cpu_limit = 0;
    if (container.limits["memory"].is_zero() && spec.limits["memory"].is_zero()) asked.memory_limit = 0;
  });
  return asked;
}

/// The kubelet gives a container the pod's own limits where it has none.
void take_limits(Container& container, const kube::PodSpec& spec) {
  container.granted = container.asked;
  if (container.granted.cpu_limit == 0) container.granted.cpu_limit = spec.limits["cpu"].millis();
  if (container.granted.memory_limit == 0) container.granted.memory_limit = spec.limits["memory"].units();
  container.quota = limited_quota(container.granted.cpu_limit);
}

/// Koordinator's webhook turns a BE pod's overhead into batch resources too.
Amounts overhead_of(const kube::PodSpec& spec) {
  const std::optional<BatchResources> batch = BatchResources::of(spec.overhead, spec.overhead);
  if (batch) return {batch->cpu_request, batch->cpu_limit, batch->memory_limit};
  return asked_by(spec.overhead, spec.overhead);
}

Container view_of(const kube::NodePod& source, const kube::Container& spec, bool is_init) {
  Container container{.name = spec.name,
                      .is_init = is_init,
                      .is_sidecar = is_init && spec.restarts_always,
                      .batch = BatchResources::of(spec.requests, spec.limits)};
  container.asked = asked_by(spec.requests, spec.limits);
  take_limits(container, source.spec);
  const auto status = std::ranges::find(source.container_statuses, spec.name, &kube::NodePod::ContainerStatus::name);
  if (status == source.container_statuses.end()) return container;
  container.id = status->container_id;
  container.was_oom_killed = status->was_oom_killed;
  container.has_ended = status->exit_code && will_not_restart(source, spec, is_init, *status->exit_code);
  return container;
}

/// While a resize is pending, the spec has what was asked for, and not what the kubelet granted. The status is no help,
/// as it may show a quota that we have scaled.
void forget_quotas(Pod& pod) {
  pod.grant_is_unknown = true;
  pod.quota = 0;
  for (Container& container : pod.containers) container.quota = 0;
}

/// The API server's copy of a static pod has a uid of its own, which names no cgroup.
std::string cgroup_uid(const kube::Meta& meta) {
  const std::string* mirrored = meta.annotations.find("kubernetes.io/config.mirror");
  return mirrored != nullptr && meta.controller.kind == "Node" ? *mirrored : meta.uid;
}

Pod view_of(kube::NodePod source, const doc::Field& object) {
  if (source.meta.is_raw()) kube::apply_pod_defaults(source.spec);
  Pod pod{.ns = source.meta.ns,
          .name = source.meta.name.empty() ? object["metadata"]["generateName"].text() : source.meta.name,
          .node = source.node_name,
          .kube_qos = source.qos_class ? *source.qos_class : kube::qos_class_of(source.spec),
          .has_ended = source.phase == "Succeeded" || source.phase == "Failed",
          .is_kata = source.spec.runtime_class.starts_with("kata")};
  pod.has_spec = true;
  pod.asked = asked_by_pod(source.spec);
  pod.pod_level = asked_by(source.spec.requests, source.spec.limits);
  pod.overhead = overhead_of(source.spec);
  pod.koordlet_gates = koordlet_in_spec(object["spec"]);
  pod.set_uid(cgroup_uid(source.meta));
  for (const kube::Container& spec : source.spec.init_containers) pod.containers.push_back(view_of(source, spec, true));
  for (const kube::Container& spec : source.spec.containers) pod.containers.push_back(view_of(source, spec, false));
  for (const kube::NodePod::ContainerStatus& status : source.container_statuses) {
    if (!status.is_ephemeral) continue;
    pod.containers.push_back({.name = status.name,
                              .id = status.container_id,
                              .is_ephemeral = true,
                              .has_ended = status.exit_code.has_value()});
    take_limits(pod.containers.back(), source.spec);
  }
  pod.quota = granted_quota(pod);
  if (source.resize_is_pending) forget_quotas(pod);
  for (const auto& [key, value] : source.meta.labels) pod.take_label(key, value);
  for (const auto& [key, value] : source.meta.annotations) pod.take_annotation(key, value);
  return pod;
}

std::string text_or_nothing(const doc::Field& field) { return field.type() == doc::Type::string ? field.text() : ""; }

}  // namespace

Pod read_pod(const doc::Field& object) {
  kube::Notes notes;
  Pod pod = view_of(kube::NodePod::decode(object, notes), object);
  kube::log_warnings(notes);
  return pod;
}

Pod read_listed_pod(const doc::Field& object) {
  try {
    // The list is read again and again, and its warnings are for whoever wrote the pod.
    kube::Notes unlogged;
    return view_of(kube::NodePod::decode(object, unlogged), object);
  } catch (const Error& error) {
    Pod pod{.fault = error.what()};
    if (object.type() != doc::Type::object || object["metadata"].type() != doc::Type::object) return pod;
    pod.ns = text_or_nothing(object["metadata"]["namespace"]);
    pod.name = text_or_nothing(object["metadata"]["name"]);
    return pod;
  }
}

}  // namespace koord::hook
