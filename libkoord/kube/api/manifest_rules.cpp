#include "kube/api/manifest_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "doc/stray_text.hpp"
#include "kube/api/fields.hpp"
#include "kube/api/policy.hpp"

namespace koord::kube {
namespace {

using doc::Field;
using NameSet = std::set<std::string_view>;

void refuse_repeats(const Field& list, std::string_view key) {
  if (list.items().size() < 2) return;
  NameSet seen;
  for (const Field item : list.items()) {
    const std::string_view name = item[key].string("");
    if (!name.empty() && !seen.insert(name).second) item[key].fail("is the same as an earlier one");
  }
}

void demand_one_of(const Field& object, std::initializer_list<std::string_view> keys) {
  if (!object) return;
  const auto is_set = [&](std::string_view key) { return static_cast<bool>(object[key]); };
  if (std::ranges::count_if(keys, is_set) != 1) object.fail(fmt::format("needs exactly one of {}", join(keys, ", ")));
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

void check_variable_source(const Field& source) {
  demand_one_of(source, {"fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"});
  const Field path = source["fieldRef"]["fieldPath"];
  if (path && !starts_with_any(path.string(), {"metadata.labels['", "metadata.annotations['"}) &&
      path.string() != "spec.host") {
    path.choice({"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
                 "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"});
  }
  const Field resource = source["resourceFieldRef"]["resource"];
  if (resource && !starts_with_any(resource.string(), {"limits.hugepages-", "requests.hugepages-"})) {
    resource.choice({"limits.cpu", "limits.memory", "limits.ephemeral-storage", "requests.cpu", "requests.memory",
                     "requests.ephemeral-storage"});
  }
}

void check_environment(const Field& container) {
  for (const Field variable : container["env"].items()) {
    const auto is_allowed = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '='; };
    if (!std::ranges::all_of(variable["name"].string(), is_allowed)) {
      variable["name"].fail("must be printable ASCII, without '='");
    }
    const Field source = variable["valueFrom"];
    if (source && !variable["value"].string("").empty()) source.fail("may not be set beside a value");
    check_variable_source(source);
  }
  for (const Field source : container["envFrom"].items()) {
    demand_one_of(source, {"configMapRef", "secretRef"});
    const Field name = source[source["secretRef"] ? "secretRef" : "configMapRef"]["name"];
    // The API server checks it as it does a generateName, so it may end in a dash.
    check_name(name, name.text() + (name.string().ends_with('-') ? "a" : ""), NameRule::dns_subdomain);
  }
}

void check_lifecycle(const Field& lifecycle, const Field& pod_spec) {
  if (!lifecycle) return;
  const std::int64_t grace_period = pod_spec["terminationGracePeriodSeconds"].integer(30);
  for (const Field handler : {lifecycle["postStart"], lifecycle["preStop"]}) {
    demand_one_of(handler, {"exec", "httpGet", "tcpSocket", "sleep"});
    const Field seconds = handler["sleep"]["seconds"];
    if (seconds && (seconds.integer() < 0 || seconds.integer() > grace_period)) {
      seconds.fail("must be from 0 to the pod's terminationGracePeriodSeconds");
    }
  }
}

void check_probes(const Field& container, bool runs_to_completion) {
  for (const std::string_view name : {"livenessProbe", "readinessProbe", "startupProbe", "lifecycle"}) {
    const Field probe = container[name];
    if (!probe) continue;
    if (runs_to_completion) probe.fail("an init container may have one only with restartPolicy: Always");
    if (name == "lifecycle") continue;
    demand_one_of(probe, {"exec", "httpGet", "tcpSocket", "grpc"});
    if (name != "readinessProbe") probe["successThreshold"].integer_in(0, 1, 1);
  }
}

void check_mounts(const Field& container, const NameSet& volumes) {
  for (const char* list : {"volumeMounts", "volumeDevices"}) {
    for (const Field mount : container[list].items()) {
      if (!volumes.contains(mount["name"].string())) mount["name"].fail("is not one of the pod's volumes");
      if (mount["subPath"].string("").starts_with('/')) mount["subPath"].fail("must be a relative path");
    }
  }
  refuse_repeats(container["volumeMounts"], "mountPath");
}

void check_image(const Field& image) {
  // The API server takes it, but no kubelet could pull it.
  if (doc::has_placeholder(image.string())) image.fail("is not the name of an image");
}

void check_privileges(const Field& context) {
  if (!context) return;
  for (const char* key : {"runAsUser", "runAsGroup", "fsGroup"}) context[key].integer_in(0, INT32_MAX, 0);
  if (context["privileged"].boolean(false) && !context["allowPrivilegeEscalation"].boolean(true)) {
    context["allowPrivilegeEscalation"].fail("may not be false in a privileged container");
  }
}

/// `volumes` are those that the pod gets besides its own: a StatefulSet's claims.
void check_pod_spec(const Field& spec, NameSet volumes = {}) {
  refuse_repeats(spec["volumes"], "name");
  for (const Field volume : spec["volumes"].items()) {
    volumes.insert(volume["name"].string());
    const auto is_source = [](const doc::Value& member) { return member.type() == doc::Type::object; };
    if (std::ranges::count_if(volume.value().children(), is_source) > 1) volume.fail("may have only one source");
    if (const Field size = volume["emptyDir"]["sizeLimit"]) size.quantity();
  }
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Field container : spec[list].items()) {
      check_image(container["image"]);
      check_environment(container);
      check_probes(container, list == "initContainers" && container["restartPolicy"].string("") != "Always");
      check_lifecycle(container["lifecycle"], spec);
      check_mounts(container, volumes);
      check_privileges(container["securityContext"]);
      refuse_repeats(container["ports"], "name");
    }
  }
  check_privileges(spec["securityContext"]);
  refuse_repeats(spec["resourceClaims"], "name");
  spec["activeDeadlineSeconds"].integer_in(1, INT32_MAX, 1);
  if (!spec["ephemeralContainers"].items().empty()) spec["ephemeralContainers"].fail("may not be set on a new pod");
  if (spec["dnsPolicy"].string("") == "None" && spec["dnsConfig"]["nameservers"].items().empty()) {
    spec["dnsConfig"]["nameservers"].fail("is needed with dnsPolicy: None");
  }
}

void check_replicated_spec(const Field& spec) {
  NameSet claims;
  for (const Field claim : spec["volumeClaimTemplates"].items()) claims.insert(claim["metadata"]["name"].string());
  const Field pod = spec["template"]["spec"];
  check_pod_spec(pod, std::move(claims));
  pod["restartPolicy"].choice({"Always"}, 0);
  if (pod["activeDeadlineSeconds"]) pod["activeDeadlineSeconds"].fail("may be set only for a Pod or a Job");
  const Field deadline = spec["progressDeadlineSeconds"];
  if (deadline && deadline.integer() <= spec["minReadySeconds"].integer(0))
    deadline.fail("must be above minReadySeconds");
  for (const char* key : {"maxSurge", "maxUnavailable"})
    CountOrPercent::decode(spec["updateStrategy"]["rollingUpdate"][key]);
}

void check_job_spec(const Field& spec) {
  const Field pod = spec["template"]["spec"];
  check_pod_spec(pod);
  if (!pod["containers"].items().empty()) pod["restartPolicy"].choice({"OnFailure", "Never"});
  spec["activeDeadlineSeconds"].integer_in(0, INT64_MAX, 0);
}

void check_job_name(const Field& object) {
  const Field name = object["metadata"]["name"];
  if (object["spec"]["manualSelector"].boolean(false) || is_label_value(name.string(""))) return;
  name.fail("may have at most 63 characters, as it becomes a label of the Job's pods");
}

void check_schedule(const Field& schedule) {
  if (schedule.string().find("TZ=") != std::string_view::npos) schedule.fail("may not name a zone", "use timeZone");
  if (schedule.string().starts_with('@')) return;
  std::string text = schedule.text();
  std::ranges::replace(text, '\t', ' ');
  const auto is_field = [](std::string_view part) { return !part.empty(); };
  if (std::ranges::count_if(split(trim(text), " "), is_field) != 5) schedule.fail("must have five fields, as in cron");
}

/// A quota on a misspelt resource would limit nothing.
void check_quota_names(const Field& hard) {
  constexpr std::string_view standard[] = {"cpu",
                                           "memory",
                                           "ephemeral-storage",
                                           "requests.cpu",
                                           "requests.memory",
                                           "requests.storage",
                                           "requests.ephemeral-storage",
                                           "limits.cpu",
                                           "limits.memory",
                                           "limits.ephemeral-storage",
                                           "pods",
                                           "services",
                                           "services.nodeports",
                                           "services.loadbalancers",
                                           "replicationcontrollers",
                                           "resourcequotas",
                                           "secrets",
                                           "configmaps",
                                           "persistentvolumeclaims"};
  for (const Field amount : hard.members()) {
    const std::string_view name = amount.key();
    if (name.find('/') != std::string_view::npos || starts_with_any(name, {"hugepages-", "requests.hugepages-"}))
      continue;
    if (std::ranges::count(standard, name) == 0)
      amount.fail("is not a resource that a quota can limit", did_you_mean(name, standard));
  }
}

void check_taints(const Field& taints) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const Field taint : taints.items()) {
    if (!seen.emplace(taint["key"].string(""), taint["effect"].string("")).second) {
      taint.fail("has the key and the effect of an earlier one");
    }
  }
}

void check_service_spec(const Field& spec) {
  const Field ports = spec["ports"];
  const bool is_headless =
      spec["clusterIP"].string("") == "None" || spec["clusterIPs"].strings() == std::vector<std::string>{"None"};
  if (ports.items().empty() && !is_headless && spec["type"].string("") != "ExternalName") {
    ports.fail("is missing", "only a headless Service or an ExternalName may have none");
  }
  refuse_repeats(ports, "name");
  for (const Field port : ports.items()) {
    if (ports.items().size() > 1 && port["name"].string("").empty()) port["name"].fail("is needed with several ports");
  }
}

}  // namespace

void check_manifest_rules(const Field& object, std::string_view kind) {
  const Field spec = object["spec"];
  if (kind == "Pod") {
    check_pod_spec(spec);
  } else if (kind == "Job") {
    check_job_name(object);
    check_job_spec(spec);
  } else if (kind == "CronJob") {
    if (!spec) spec.fail("is missing");
    check_schedule(spec["schedule"]);
    check_job_spec(spec["jobTemplate"]["spec"]);
  } else if (kind == "ResourceQuota") {
    check_quota_names(spec["hard"]);
  } else if (kind == "StorageClass") {
    check_name(object["provisioner"], object["provisioner"].string(), NameRule::annotation_key);
  } else if (kind == "Node") {
    check_taints(spec["taints"]);
  } else if (kind == "Service") {
    check_service_spec(spec);
  } else if (spec["template"]) {
    check_replicated_spec(spec);
  }
}

}  // namespace koord::kube
