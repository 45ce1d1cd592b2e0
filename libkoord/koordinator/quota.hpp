#pragma once

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"
#include "kube/api/inventory.hpp"

/// ElasticQuotas, which go by name alone. Follows Koordinator's apis/extension/elastic_quota.go.
namespace koord::koordinator {

/// The quotas that koord-scheduler makes for itself.
constexpr std::string_view root_quota = "koordinator-root-quota", default_quota = "koordinator-default-quota",
                           system_quota = "koordinator-system-quota";

/// Whether it may have children, and so no pods.
bool is_parent_quota(const kube::Meta& quota);

/// A pod with this label keeps within its quota's min, and is never a victim.
inline bool is_non_preemptible(const kube::Meta& pod) { return pod.labels[label::quota_preemptible] == "false"; }

struct QuotaSpec {
  const kube::Meta* meta = nullptr;
  std::string_view parent;
  /// Whether others may use its min while it does not.
  bool lends = true;
  /// `weights` set its share of what is left when each has its min.
  NamedAmounts min, max, weights;

  /// It points into `quota`.
  static QuotaSpec decode(const kube::Meta& quota);
};

/// Which quota a pod belongs to.
class QuotaMembership {
 public:
  /// The inventory must outlive it.
  explicit QuotaMembership(const kube::Inventory& inventory);

  /// A pod's label may name a quota that does not exist, which stands for the default one.
  std::string_view quota_of(const kube::Meta& pod) const;

 private:
  std::map<std::string, std::string_view> by_namespace_;
};

}  // namespace koord::koordinator
