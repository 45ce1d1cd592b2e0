#include "koordinator/quota.hpp"

namespace koord::koordinator {
namespace {

/// On an ElasticQuota: the namespaces whose pods belong to it.
struct QuotaNamespaces {
  static constexpr std::string_view key = annotation::quota_namespaces;

  std::vector<std::string> names;

  static QuotaNamespaces decode(const doc::Field& root) { return {root.strings()}; }
};

struct SharedWeight {
  static constexpr std::string_view key = annotation::quota_shared_weight;

  NamedAmounts weights;

  static SharedWeight decode(const doc::Field& root) { return {decode_amounts(root)}; }
};

NamedAmounts weights_of(const kube::Meta& quota, const NamedAmounts& max) {
  try {
    const SharedWeight written = read_annotation<SharedWeight>(quota, "ElasticQuota").value_or(SharedWeight());
    if (std::ranges::any_of(written.weights, [](const auto& weight) { return weight.second > 0; }))
      return written.weights;
  } catch (const Error&) {
    // The webhook refuses what the scheduler would pass over.
    if (quota.is_raw()) throw;
  }
  return max;
}

}  // namespace

bool is_parent_quota(const kube::Meta& quota) { return quota.labels[label::quota_is_parent] == "true"; }

QuotaSpec QuotaSpec::decode(const kube::Meta& quota) {
  const doc::Field spec = quota.document.root()["spec"];
  const std::string_view parent = quota.labels[label::quota_parent];
  QuotaSpec decoded{.meta = &quota,
                    .parent = parent.empty() ? root_quota : parent,
                    .lends = quota.labels[label::quota_allow_lent] != "false",
                    .min = decode_amounts(spec["min"]),
                    .max = decode_amounts(spec["max"])};
  decoded.weights = weights_of(quota, decoded.max);
  return decoded;
}

QuotaMembership::QuotaMembership(const kube::Inventory& inventory) {
  for (const kube::CustomObject& quota : inventory.custom_of("ElasticQuota")) {
    const kube::Meta& meta = quota.meta;
    if (meta.name == meta.ns) by_namespace_[meta.ns] = meta.name;
    if (const auto listed = read_annotation<QuotaNamespaces>(meta, "ElasticQuota")) {
      for (const std::string& ns : listed->names) by_namespace_.emplace(ns, meta.name);
    }
  }
}

std::string_view QuotaMembership::quota_of(const kube::Meta& pod) const {
  if (const std::string_view named = pod.labels[label::quota_name]; !named.empty()) return named;
  const auto found = by_namespace_.find(pod.ns);
  return found != by_namespace_.end() ? found->second : default_quota;
}

}  // namespace koord::koordinator
