#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/plugins/devices/device_manager.hpp"
#include "sim/state/parts.hpp"

namespace koord::sim::state {
namespace {

constexpr std::string_view device_group = "resource.k8s.io/v1";

Json device_tolerations_of(const kube::Tolerations& tolerations) {
  Json list = Json::array();
  for (const kube::Toleration& toleration : tolerations) {
    list.push_back({{"key", toleration.key},
                    {"operator", toleration.any_value ? "Exists" : "Equal"},
                    {"value", toleration.value},
                    {"effect", kube::effect_name(toleration.effect)}});
  }
  return list;
}

Json allocation_of(const kube::Meta& claim, const kube::DeviceAllocation& allocation) {
  Json results = Json::array();
  for (const kube::DeviceAllocation::Result& result : allocation.results) {
    results.push_back(
        {{"request", result.request}, {"driver", result.driver}, {"pool", result.pool}, {"device", result.device}});
    if (result.admin_access) results.back()["adminAccess"] = true;
    if (!result.tolerations.empty()) results.back()["tolerations"] = device_tolerations_of(result.tolerations);
    if (!result.consumed_capacity) continue;
    results.back()["shareID"] =
        kube::uid_or_stand_in({.name = fmt::format("{}/{}", claim.name, results.size()), .ns = claim.ns}, "share");
    for (const auto& [name, amount] : *result.consumed_capacity)
      results.back()["consumedCapacity"][name] = amount.text();
  }
  return {{"devices", {{"results", results}}},
          {"nodeSelector", allocation.nodes ? json_of(*allocation.nodes) : Json()}};
}

/// A user is a pod's name, or "RESOURCE/NAME".
Json reservations_of(const kube::ResourceClaim& claim, const std::vector<std::string>& users, const Catalog& catalog) {
  Json reservations = Json::array();
  for (const std::string& user : users) {
    const std::size_t slash = user.find('/');
    Json reservation{{"resource", slash == std::string::npos ? "pods" : user.substr(0, slash)},
                     {"name", user.substr(slash + 1)}};
    if (const PodId pod = catalog.find_pod(claim.meta.ns, user); pod != no_pod) {
      reservation["uid"] = kube::uid_or_stand_in(catalog.pod(pod).meta, "Pod");
    }
    reservations.push_back(std::move(reservation));
  }
  return reservations;
}

/// The manager is made when a pending pod first needs it. Until then, claims only lose the pods that are gone.
DeviceManager::Status final_status(const kube::ResourceClaim& claim, const Engine& run) {
  if (const auto* manager = run.scheduler().world().shared_if_made<DeviceManager>()) return manager->status_of(claim);
  DeviceManager::Status status{claim.allocation, claim.reserved_for};
  const std::size_t gone = std::erase_if(status.reserved_for, [&](const std::string& name) {
    const PodId pod = run.catalog().find_pod(claim.meta.ns, name);
    return pod != no_pod && !pod_remains(pod, run);
  });
  return gone > 0 && status.reserved_for.empty() ? DeviceManager::Status() : status;
}

/// It was made for a pod of this name other than the one that exists.
bool is_of_a_namesake(const kube::ResourceClaim& claim, const Engine& run) {
  if (claim.meta.controller.kind != "Pod") return false;
  const PodId first = run.catalog().find_pod(claim.meta.ns, claim.meta.controller.name);
  const PodId owner = run.cluster().find_pod(claim.meta.ns, claim.meta.controller.name);
  if (owner == no_pod || run.catalog().successor_of(first) == first) return false;
  return std::ranges::none_of(run.catalog().pod(owner).extras().generated_claims, [&](const auto& entry) {
    const auto& [reference, name] = entry;
    return name == claim.meta.name;
  });
}

/// A claim that a controller would make shares its spec with its template.
struct TemplatesBySpec {
  explicit TemplatesBySpec(const Catalog& catalog) {
    for (const kube::ResourceClaimTemplate& model : catalog.inventory().claim_templates)
      models[model.spec.get()] = &model;
  }

  std::map<const kube::DeviceClaimSpec*, const kube::ResourceClaimTemplate*> models;
};

void add_device_claim(StateList& list, const kube::ResourceClaim& claim, const Engine& run) {
  Json patch{{"status", nullptr}};
  const auto& models = run.catalog().derived<TemplatesBySpec>().models;
  if (const auto model = models.find(claim.spec.get()); model != models.end()) {
    patch["spec"] = kube::json_of(model->second->meta.document.root()["spec"]["spec"].value());
  }
  if (const DeviceManager::Status status = final_status(claim, run); status.allocation) {
    patch["status"] = {{"allocation", allocation_of(claim.meta, *status.allocation)},
                       {"reservedFor", reservations_of(claim, status.reserved_for, run.catalog())}};
  }
  list.add({device_group, "ResourceClaim"}, claim.meta, patch);
}

void add_extended_claim(StateList& list, const kube::Pod& pod, const DeviceManager::ExtendedClaim& made,
                        const Engine& run) {
  const kube::ResourceClaim claim{
      {.name = pod.meta.name + "-extended-resources", .ns = pod.meta.ns, .controller = {"v1", "Pod", pod.meta.name}}};
  Json requests = Json::array();
  for (const kube::DeviceRequest& request : made.spec->requests) {
    const kube::DeviceRequest::Choice& choice = request.choices.front();
    requests.push_back(
        {{"name", request.name}, {"exactly", {{"deviceClassName", choice.device_class}, {"count", choice.count}}}});
  }
  list.add({device_group, "ResourceClaim"}, claim.meta,
           {{"spec", {{"devices", {{"requests", requests}}}}},
            {"status",
             {{"allocation", allocation_of(claim.meta, made.allocation)},
              {"reservedFor", reservations_of(claim, {pod.meta.name}, run.catalog())}}}});
}

}  // namespace

void add_devices(StateList& list, const Engine& run) {
  const kube::Inventory& inventory = run.catalog().inventory();
  add_unchanged(list, {device_group, "DeviceClass"}, inventory.device_classes);
  for (const kube::ResourceSlice& slice : inventory.resource_slices) {
    if (has_not_joined(slice.node_name(), run)) continue;
    // A new node's slice is a copy of another's.
    const Json own{{"spec", {{"nodeName", slice.node_name()}, {"pool", {{"name", slice.pool}}}}}};
    list.add({device_group, "ResourceSlice"}, slice.meta, slice.node_name().empty() ? Json::object() : own);
  }
  add_unchanged(list, {device_group, "DeviceTaintRule"}, inventory.device_taint_rules);
  add_unchanged(list, {device_group, "ResourceClaimTemplate"}, inventory.claim_templates);
  for (const kube::ResourceClaim& claim : inventory.resource_claims) {
    if (!is_collected(claim.meta, run) && !is_of_a_namesake(claim, run)) add_device_claim(list, claim, run);
  }
  if (const auto* manager = run.scheduler().world().shared_if_made<DeviceManager>()) {
    for (const auto& [pod, claim] : manager->extended_claims())
      add_extended_claim(list, run.catalog().pod(pod), claim, run);
  }
}

}  // namespace koord::sim::state
