#pragma once

#include "kube/api/meta.hpp"
#include "kube/api/resources.hpp"
#include "kube/api/selector.hpp"
#include "kube/api/taints.hpp"

/// Small objects that say how pods are admitted, grouped and protected.
namespace koord::kube {

struct Namespace {
  Meta meta;

  static Namespace decode(const doc::Field& object, Notes& notes);
  static Namespace named(const std::string& name);
};

struct Service {
  /// What it takes of a quota.
  struct Exposure {
    std::int64_t load_balancers = 0;
    std::int64_t node_ports = 0;
  };

  Meta meta;
  std::optional<Labels> selector;
  Exposure exposure;
  /// That of the cluster's Service, if this one was applied over it.
  std::optional<Exposure> live_exposure;

  static Service decode(const doc::Field& object, Notes& notes);
};

struct PriorityClass {
  Meta meta;
  std::int32_t value = 0;
  bool is_default = false;
  bool may_preempt = true;

  static PriorityClass decode(const doc::Field& object, Notes& notes);
};

struct RuntimeClass {
  Meta meta;
  ResourceList overhead;
  Labels node_selector;
  Tolerations tolerations;

  static RuntimeClass decode(const doc::Field& object, Notes& notes);
};

struct LimitRange {
  static constexpr bool is_listed_by_namespace = true;
  struct Item {
    bool is_for_pod = false;  // otherwise for each container
    ResourceList least, most, default_limits, default_requests, largest_ratio;
  };

  Meta meta;
  std::vector<Item> items;
  /// The bounds on a PersistentVolumeClaim's size.
  std::optional<Quantity> smallest_claim, largest_claim;

  static LimitRange decode(const doc::Field& object, Notes& notes);
};

struct ResourceQuota {
  Meta meta;
  ResourceList hard;
  /// The key is the scope's name.
  Requirements scopes;
  /// From its status.
  ResourceList used;

  static ResourceQuota decode(const doc::Field& object, Notes& notes);
};

/// A number, or a percentage such as "25%".
struct CountOrPercent {
  std::int32_t number = 0;
  bool is_percent = false;

  static std::optional<CountOrPercent> decode(const doc::Field& field);
  std::int64_t rounded_up(std::int64_t total) const { return is_percent ? (number * total + 99) / 100 : number; }
  std::int64_t rounded_down(std::int64_t total) const { return is_percent ? number * total / 100 : number; }
};

struct DisruptionBudget {
  Meta meta;
  LabelSelector selector;
  std::optional<CountOrPercent> min_available;
  std::optional<CountOrPercent> max_unavailable;
  /// From its status.
  std::optional<std::int32_t> allowed;
  std::vector<std::string> disrupted_pods;
  /// From its status: how many pods its controllers want.
  std::optional<std::int64_t> expected_pods;
  /// unhealthyPodEvictionPolicy is AlwaysAllow.
  bool always_evicts_unready = false;

  static DisruptionBudget decode(const doc::Field& object, Notes& notes);
};

}  // namespace koord::kube
