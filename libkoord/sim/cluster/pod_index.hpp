#pragma once

#include <map>
#include <unordered_map>

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// Sorted. A class that is listed twice counts twice.
struct ClassSet {
  std::vector<ClassId> ids;

  int times(ClassId id) const {
    const auto [first, last] = std::equal_range(ids.begin(), ids.end(), id);
    return static_cast<int>(last - first);
  }
};

struct PodQuery {
  /// Sorted; absent means all.
  std::optional<std::vector<std::string_view>> namespaces;
  kube::LabelSelector selector;
  bool skips_terminating = false;
  /// The Namespaces that it matches count as listed too.
  kube::LabelSelector namespace_selector;

  bool matches(const kube::Meta& pod, const kube::Inventory& inventory) const;
};

/// Finds the classes that a selector matches. Get it from Catalog::derived.
class PodIndex {
 public:
  explicit PodIndex(const Catalog& catalog) : catalog_(catalog) {}

  /// Equal queries get the same object, so its address can be a key.
  const ClassSet& select(const PodQuery& query) const;

  /// The classes that are in both, which must be from this index. Equal calls get the same object.
  const ClassSet& common_to(const ClassSet& left, const ClassSet& right) const;

 private:
  /// What classes are listed by.
  enum class Facet { pod_label, namespace_label, namespace_name };
  using Postings = std::unordered_map<std::string_view, std::vector<ClassId>>;

  const Postings& classes_by_value(Facet facet, const std::string& key) const;
  std::vector<ClassId> candidates(const PodQuery& query) const;

  const Catalog& catalog_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<Facet, std::string>, Postings> postings_;
  mutable std::unordered_map<std::string, ClassSet> answers_;
  mutable std::map<std::pair<const ClassSet*, const ClassSet*>, ClassSet> intersections_;
  mutable std::size_t matches_kept_ = 0;
};

}  // namespace koord::sim
