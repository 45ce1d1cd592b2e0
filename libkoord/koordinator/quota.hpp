#pragma once

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"

/// Follows Koordinator's apis/extension/elastic_quota.go.
namespace koord::koordinator {

/// On an ElasticQuota: the namespaces whose pods belong to it.
struct QuotaNamespaces {
  static constexpr std::string_view key = annotation::quota_namespaces;

  std::vector<std::string> names;

  static QuotaNamespaces decode(const doc::Field& root) { return {root.strings()}; }
};

}  // namespace koord::koordinator
