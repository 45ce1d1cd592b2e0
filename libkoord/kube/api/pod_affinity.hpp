#pragma once

#include "kube/api/selector.hpp"

/// Rules that place a pod by where other pods are.
namespace koord::kube {

struct AffinityTerm {
  LabelSelector selector;
  std::string topology_key;
  std::vector<std::string> namespaces;
  LabelSelector namespace_selector;
  std::vector<std::string> match_label_keys;
  std::vector<std::string> mismatch_label_keys;
  std::int32_t weight = 0;  // 0 in a required term

  bool operator==(const AffinityTerm&) const = default;
};

/// podAffinity or podAntiAffinity.
struct PodAffinity {
  std::vector<AffinityTerm> required;
  std::vector<AffinityTerm> preferred;

  static PodAffinity decode(const doc::Field& field);
  bool empty() const { return required.empty() && preferred.empty(); }
  bool operator==(const PodAffinity&) const = default;
  void add_to(Hash& hash) const;
};

struct SpreadConstraint {
  std::int32_t max_skew = 1;
  std::string topology_key;
  bool is_hard = true;  // DoNotSchedule
  LabelSelector selector;
  std::int32_t min_domains = 1;
  bool honours_node_affinity = true;
  bool honours_taints = false;
  std::vector<std::string> match_label_keys;

  /// A list, in which no key may come twice with one action.
  static std::vector<SpreadConstraint> decode_all(const doc::Field& list);
  bool operator==(const SpreadConstraint&) const = default;
};

}  // namespace koord::kube
