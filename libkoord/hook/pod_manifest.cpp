// A Pod object, as the kubelet lists it or as a person writes it.

#include <fmt/core.h>

#include "doc/field.hpp"
#include "hook/pod.hpp"
#include "hook/units.hpp"

namespace koord::hook {
namespace {

using doc::Field;

std::int64_t millis(const Field& amount) { return amount ? std::max<std::int64_t>(amount.quantity().millis(), 0) : 0; }

std::int64_t limited_quota(std::int64_t millicores) { return std::max<std::int64_t>(quota_of(millicores), 0); }

bool is_sidecar(const Field& container) { return container["restartPolicy"].string("") == "Always"; }

KubeQos kube_qos_of(const Field& object) {
  const Field spec = object["spec"];
  if (const Field stated = object["status"]["qosClass"]; !stated.string("").empty()) {
    return static_cast<KubeQos>(stated.choice({"Guaranteed", "Burstable", "BestEffort"}));
  }
  bool any = false, guaranteed = true;
  const auto weigh = [&](const Field& resources) {
    for (const std::string_view name : {"cpu", "memory"}) {
      const Field request = resources["requests"][name];
      const std::int64_t limit = millis(resources["limits"][name]), asked = request ? millis(request) : limit;
      any |= limit > 0 || asked > 0;
      guaranteed &= limit > 0 && asked == limit;
    }
  };
  weigh(spec["resources"]);
  if (!any) {
    guaranteed = true;
    for (const std::string_view list : {"initContainers", "containers"}) {
      for (const Field container : spec[list].items()) weigh(container["resources"]);
    }
  }
  return !any ? KubeQos::best_effort : guaranteed ? KubeQos::guaranteed : KubeQos::burstable;
}

/// The most that can run at once, as the kubelet works it out. 0 if any container is unlimited.
std::int64_t effective_cpu_limit(const Field& spec) {
  std::int64_t limit = millis(spec["resources"]["limits"]["cpu"]);
  if (limit == 0) {
    std::int64_t lasting = 0;
    for (const std::string_view list : {"initContainers", "containers"}) {
      for (const Field container : spec[list].items()) {
        const std::int64_t own = millis(container["resources"]["limits"]["cpu"]);
        if (own == 0) return 0;
        limit = std::max(limit, saturating_sum(lasting, own));
        if (list == "containers" || is_sidecar(container)) lasting = saturating_sum(lasting, own);
      }
    }
  }
  return limit == 0 ? 0 : saturating_sum(limit, millis(spec["overhead"]["cpu"]));
}

void take_containers(Pod& pod, const Field& object, std::string_view list, std::string_view statuses) {
  const Field spec = object["spec"];
  const std::string_view restart_policy = spec["restartPolicy"].string("Always");
  for (const Field field : spec[list].items()) {
    const Field resources = field["resources"];
    const std::int64_t own_limit = millis(resources["limits"]["cpu"]);
    Container& container = pod.containers.emplace_back(Container{
        .name = std::string(field["name"].string()),
        .is_init = list != "containers",
        .batch = decode_batch(resources),
        .quota = limited_quota(own_limit > 0 ? own_limit : millis(spec["resources"]["limits"]["cpu"])),
    });
    // The API server would fill in the request of a raw manifest.
    if (container.batch && pod.uid.empty() && !resources["requests"]["kubernetes.io/batch-cpu"]) {
      container.batch->cpu_request = container.batch->cpu_limit;
    }
    for (const Field status : object["status"][statuses].items()) {
      if (status["name"].string("") != container.name) continue;
      container.id = status["containerID"].text();
      const Field end = status["state"]["terminated"];
      const bool runs_once = container.is_init || restart_policy == "OnFailure";
      container.has_ended =
          end && !is_sidecar(field) && (restart_policy == "Never" || (runs_once && end["exitCode"].integer(0) == 0));
    }
  }
}

void take_marks(Pod& pod, const Field& marks, void (Pod::*take)(std::string_view, std::string_view)) {
  for (const Field mark : marks.members()) {
    if (!Pod::reads_key(mark.key())) continue;
    if (mark && mark.type() != doc::Type::string) {
      pod.fault = fmt::format("{} is not a string", mark.place().field);
    } else {
      (pod.*take)(mark.key(), mark.string(""));
    }
  }
}

/// The API server's copy of a static pod has a uid of its own, which names no cgroup.
std::string cgroup_uid(const Field& metadata) {
  const Field mirrored = metadata["annotations"]["kubernetes.io/config.mirror"];
  for (const Field owner : metadata["ownerReferences"].items()) {
    if (mirrored.type() == doc::Type::string && owner["kind"].string("") == "Node") return mirrored.text();
  }
  return metadata["uid"].text();
}

}  // namespace

Pod decode_pod(const Field& object) {
  const Field metadata = object["metadata"], spec = object["spec"];
  Pod pod{
      .ns = std::string(metadata["namespace"].string("default")),
      .name = std::string(metadata["name"] ? metadata["name"].string() : metadata["generateName"].string("")),
      .uid = cgroup_uid(metadata),
      .node = spec["nodeName"].text(),
      .kube_qos = kube_qos_of(object),
      .phase = object["status"]["phase"].text(),
      .is_kata = spec["runtimeClassName"].string("").starts_with("kata"),
      .quota = limited_quota(effective_cpu_limit(spec)),
  };
  if (pod.name.empty()) metadata["name"].fail("is missing");
  take_containers(pod, object, "initContainers", "initContainerStatuses");
  take_containers(pod, object, "containers", "containerStatuses");
  take_marks(pod, metadata["labels"], &Pod::take_label);
  take_marks(pod, metadata["annotations"], &Pod::take_annotation);
  if (!pod.uid.empty() && !host::is_safe_name(pod.uid)) {
    pod.fault = fmt::format("the uid \"{}\" cannot be part of a cgroup's name", pod.uid);
  }
  return pod;
}

}  // namespace koord::hook
