// The refusals follow cluster_colocation_profile.go in Koordinator's pkg/webhook/pod/validating, and pod_check.go in
// its pkg/webhook/elasticquota.
#include "koordinator/manager/pod_webhooks.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "koordinator/manager/pod_resources.hpp"
#include "kube/admission/webhooks.hpp"
#include "kube/api/requests.hpp"

namespace koord::koordinator {
namespace {

std::string denial(std::string_view webhook, std::string_view reason) {
  return fmt::format("admission webhook \"{}.koordinator.sh\" denied the request: {}", webhook, reason);
}

/// Here a pod that states no class has none, whatever its QoS.
std::vector<std::string> class_faults(const kube::Labels& labels, const kube::PodSpec& spec) {
  const QosClass qos = qos_class_of(labels);
  const std::optional<PriorityClass> stated = stated_priority_class(labels, spec);
  const kube::ResourceList requests = kube::pod_requests(spec);
  std::vector<std::string> faults;
  if (qos != QosClass::be && !(requests[resource::batch_cpu].is_zero() && requests[resource::batch_memory].is_zero())) {
    faults.push_back(
        fmt::format("labels.{}: Required value: must specify koordinator QoS BE with koordinator colocation resources",
                    label::qos_class));
  }
  const bool is_prod = stated == PriorityClass::prod;
  if ((qos == QosClass::be && (!stated || is_prod)) || (qos == QosClass::lsr && !is_prod)) {
    faults.push_back(fmt::format("Pod: Forbidden: {}={} and priorityClass={} cannot be used in combination",
                                 label::qos_class, name_of(qos), stated ? name_of(*stated) : ""));
  }
  if (qos != QosClass::lsr && qos != QosClass::lse) return faults;
  constexpr std::string_view field = "pod.spec.containers[*].resources.requests";
  if (requests["cpu"].is_zero()) {
    faults.push_back(fmt::format("{}: Required value: LSR Pod must declare the requested CPUs", field));
  } else if (!requests["cpu"].is_whole()) {
    faults.push_back(fmt::format("{}: Invalid value: \"{}\": the requested CPUs of LSR Pod must be integer", field,
                                 requests["cpu"].text()));
  }
  return faults;
}

}  // namespace

PodWebhooks::PodWebhooks(const kube::Inventory& inventory) : inventory_(inventory) {
  for (const kube::CustomObject& profile : inventory.custom_of("ClusterColocationProfile"))
    profiles_.emplace_back(profile, inventory);
  std::ranges::sort(profiles_, {}, &ColocationProfile::name);
  for (const kube::CustomObject& configuration : inventory.custom_of("MutatingWebhookConfiguration")) {
    for (const doc::Field webhook : configuration.meta.document.root()["webhooks"].items()) {
      if (kube::is_koordinators_pod_webhook(webhook["name"].string()))
        filter_.emplace(webhook, kube::RequestFilter::WithoutRules::nothing);
    }
  }
  is_installed_ = filter_ || !profiles_.empty();
  for (const kube::CustomObject& quota : inventory.custom_of("ElasticQuota")) {
    if (is_parent_quota(quota.meta)) parent_quotas_.insert(quota.meta.name);
  }
  if (!parent_quotas_.empty()) membership_.emplace(inventory);
}

std::int32_t PodWebhooks::highest_priority() const {
  std::int32_t highest = INT32_MIN;
  for (const ColocationProfile& profile : profiles_) highest = std::max(highest, profile.highest_priority());
  return highest;
}

bool PodWebhooks::sees(const kube::Meta& pod) const {
  return !filter_ || filter_->matches(kube::AdmissionRequest::to_create(pod), inventory_);
}

std::vector<const ColocationProfile*> PodWebhooks::profiles_for(const kube::Meta& pod) const {
  if (profiles_.empty() || !sees(pod)) return {};
  const kube::Labels ns = kube::labels_of_namespace(pod.ns, inventory_);
  std::vector<const ColocationProfile*> matching;
  for (const ColocationProfile& profile : profiles_) {
    if (profile.selects(pod.labels, ns)) matching.push_back(&profile);
  }
  return matching;
}

std::string PodWebhooks::doubt_about(const kube::Meta& pod) const {
  for (const ColocationProfile* profile : profiles_for(pod)) {
    if (!profile->doubt().empty())
      return fmt::format("ClusterColocationProfile {} selects new pods, and {}", profile->name(), profile->doubt());
  }
  return {};
}

std::optional<std::string> PodWebhooks::mutate(kube::Meta& pod, kube::PodSpec& spec) const {
  if (!is_installed_ || !sees(pod)) return std::nullopt;
  std::vector<const ColocationProfile*> profiles = profiles_for(pod);
  std::erase_if(profiles, [](const ColocationProfile* profile) { return !profile->doubt().empty(); });
  for (const ColocationProfile* profile : profiles) {
    if (const std::optional<std::string> fault = profile->apply_to(pod, spec)) return denial("mpod-create", *fault);
  }
  if (!profiles.empty() && std::ranges::none_of(profiles, &ColocationProfile::keeps_resources))
    rename_resources(priority_class_of(pod.labels, spec), spec);
  if (const std::string batch = extended_resource_spec_of(spec); !batch.empty())
    pod.annotations.set(annotation::extended_resource_spec, batch);
  spell_out_gpu_shares(spec);
  return std::nullopt;
}

std::optional<std::string> PodWebhooks::validate(const kube::Meta& pod, const kube::PodSpec& spec) const {
  if (!sees(pod)) return std::nullopt;
  // A profile that was passed over may have given the pod the class that it lacks.
  if (is_installed_ && doubt_about(pod).empty()) {
    const std::vector<std::string> faults = class_faults(pod.labels, spec);
    if (!faults.empty()) return denial("vpod", faults.size() == 1 ? faults.front() : "[" + join(faults, ", ") + "]");
  }
  if (!membership_ || !parent_quotas_.contains(membership_->quota_of(pod))) return std::nullopt;
  return denial("vpod", fmt::format("pod can not be linked to a parentQuotaGroup,quota:{}, pod:{}",
                                    membership_->quota_of(pod), pod.name));
}

}  // namespace koord::koordinator
