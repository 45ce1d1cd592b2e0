#include "sim/cluster/pod_index.hpp"

#include <numeric>

#include "base/sorted.hpp"
#include "base/text.hpp"
#include "sim/cluster/limits.hpp"

namespace koord::sim {

bool PodQuery::matches(const kube::Meta& pod, const kube::Inventory& inventory) const {
  if ((skips_terminating && pod.terminating) || !selector.matches(pod.labels)) return false;
  if (!namespaces || std::binary_search(namespaces->begin(), namespaces->end(), pod.ns)) return true;
  const kube::Namespace* own = namespace_selector.is_null ? nullptr : inventory.namespaces.find(pod.ns);
  return own != nullptr && namespace_selector.matches(own->meta.labels);
}

const PodIndex::Postings& PodIndex::classes_by_value(Facet facet, const std::string& key) const {
  const auto [at, is_new] = postings_.try_emplace({facet, key});
  if (!is_new) return at->second;
  const auto value_of = [&](const kube::Meta& pod) -> const std::string* {
    if (facet == Facet::pod_label) return pod.labels.find(key);
    if (facet == Facet::namespace_name) return &pod.ns;
    const kube::Namespace* own = catalog_.inventory().namespaces.find(pod.ns);
    return own != nullptr ? own->meta.labels.find(key) : nullptr;
  };
  for (const PodClass& pod_class : catalog_.classes()) {
    if (const std::string* value = value_of(*pod_class.meta)) at->second[*value].push_back(pod_class.id);
  }
  return at->second;
}

/// The classes that pass the narrowest of the query's lists of values, or all.
std::vector<ClassId> PodIndex::candidates(const PodQuery& query) const {
  std::vector<const std::vector<ClassId>*> narrowest, lists;
  std::size_t fewest = SIZE_MAX;
  const auto consider = [&](Facet facet, const std::string& key, const auto& values) {
    if (catalog_.is_plain()) return;
    const Postings& postings = classes_by_value(facet, key);
    std::size_t count = 0;
    lists.clear();
    for (const std::string_view value : values) {
      const auto found = postings.find(value);
      if (found == postings.end()) continue;
      lists.push_back(&found->second);
      count += found->second.size();
    }
    if (count >= fewest) return;
    fewest = count;
    narrowest.swap(lists);
  };
  const auto consider_selector = [&](Facet facet, const kube::LabelSelector& selector) {
    for (const kube::Requirement& rule : selector.requirements) {
      if (rule.op == kube::Requirement::Operator::in) consider(facet, rule.key, rule.values);
    }
  };
  consider_selector(Facet::pod_label, query.selector);
  if (query.namespaces && query.namespace_selector.is_null) consider(Facet::namespace_name, "", *query.namespaces);
  if (query.namespaces && query.namespaces->empty())
    consider_selector(Facet::namespace_label, query.namespace_selector);

  std::vector<ClassId> ids;
  if (fewest == SIZE_MAX) {
    ids.resize(catalog_.classes().size());
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
  }
  for (const std::vector<ClassId>* list : narrowest) ids.insert(ids.end(), list->begin(), list->end());
  sort_without_repeats(ids);
  return ids;
}

const ClassSet& PodIndex::common_to(const ClassSet& left, const ClassSet& right) const {
  if (&left == &right) return left;
  const std::scoped_lock lock(mutex_);
  const auto [at, is_new] = intersections_.try_emplace({&left, &right});
  if (is_new) {
    const bool left_is_smaller = left.ids.size() < right.ids.size();
    const ClassSet &smaller = left_is_smaller ? left : right, &larger = left_is_smaller ? right : left;
    std::ranges::copy_if(smaller.ids, std::back_inserter(at->second.ids),
                         [&](ClassId id) { return larger.times(id) > 0; });
    matches_kept_ += at->second.ids.size();
  }
  selector_match_limit.enforce(matches_kept_);
  return at->second;
}

const ClassSet& PodIndex::select(const PodQuery& query) const {
  std::string key = query.selector.text();
  key += query.skips_terminating ? "\nlive\n" : "\nall\n";
  key += query.namespaces ? "in " + join(*query.namespaces, "\n") : "anywhere";
  if (!query.namespace_selector.is_null) key += "\nor with " + query.namespace_selector.text();

  const std::scoped_lock lock(mutex_);
  const auto [at, is_new] = answers_.try_emplace(std::move(key));
  if (is_new && !query.selector.is_null) {
    for (const ClassId id : candidates(query)) {
      if (query.matches(*catalog_.classes()[id].meta, catalog_.inventory())) at->second.ids.push_back(id);
    }
    matches_kept_ += at->second.ids.size();
  }
  selector_match_limit.enforce(matches_kept_);
  return at->second;
}

}  // namespace koord::sim
