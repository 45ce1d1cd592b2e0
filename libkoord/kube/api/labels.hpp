#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"
#include "doc/field.hpp"
#include "kube/api/names.hpp"

namespace koord::kube {

constexpr std::string_view hostname_label = "kubernetes.io/hostname";
constexpr std::string_view zone_label = "topology.kubernetes.io/zone";
constexpr std::string_view region_label = "topology.kubernetes.io/region";
constexpr std::string_view beta_zone_label = "failure-domain.beta.kubernetes.io/zone";
constexpr std::string_view beta_region_label = "failure-domain.beta.kubernetes.io/region";

/// Labels or annotations, sorted by key.
class Labels {
 public:
  using Entry = std::pair<std::string, std::string>;

  static Labels decode(const doc::Field& map);

  const std::string* find(std::string_view key) const {
    for (const Entry& entry : entries_) {
      if (entry.first == key) return &entry.second;
    }
    return nullptr;
  }
  /// Empty when absent.
  std::string_view operator[](std::string_view key) const {
    const std::string* value = find(key);
    return value != nullptr ? std::string_view(*value) : std::string_view();
  }
  void set(std::string_view key, std::string_view value);
  /// Whether every entry of `wanted` is here.
  bool includes(const Labels& wanted) const;

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  bool operator==(const Labels&) const = default;
  void add_to(Hash& hash) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace koord::kube
