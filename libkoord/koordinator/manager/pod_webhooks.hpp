#pragma once

#include "koordinator/manager/colocation_profile.hpp"
#include "koordinator/quota.hpp"
#include "kube/admission/pod_webhook.hpp"
#include "kube/admission/request_filter.hpp"

namespace koord::koordinator {

/// koord-manager's webhooks for new pods. They are taken to be installed if the input has their
/// MutatingWebhookConfiguration or a ClusterColocationProfile.
class PodWebhooks : public kube::PodWebhook {
 public:
  /// The inventory must outlive it.
  explicit PodWebhooks(const kube::Inventory& inventory);

  /// Whether it could change or refuse any pod.
  bool has_work() const { return is_installed_ || !parent_quotas_.empty(); }
  /// No pod gets a higher priority from it.
  std::int32_t highest_priority() const;

  std::string doubt_about(const kube::Meta& pod) const override;
  std::optional<std::string> mutate(kube::Meta& pod, kube::PodSpec& spec) const override;
  std::optional<std::string> validate(const kube::Meta& pod, const kube::PodSpec& spec) const override;

 private:
  bool sees(const kube::Meta& pod) const;
  /// In the order in which they apply.
  std::vector<const ColocationProfile*> profiles_for(const kube::Meta& pod) const;

  const kube::Inventory& inventory_;
  /// By name.
  std::vector<ColocationProfile> profiles_;
  /// Absent if the input lacks the configuration.
  std::optional<kube::RequestFilter> filter_;
  bool is_installed_ = false;
  std::set<std::string_view> parent_quotas_;
  std::optional<QuotaMembership> membership_;
};

}  // namespace koord::koordinator
