#include "sim/cluster/pod_index.hpp"

#include <numeric>

#include "base/text.hpp"
#include "sim/cluster/limits.hpp"

namespace koord::sim {

bool PodQuery::matches(const kube::Meta& pod) const {
  return !(skips_terminating && pod.terminating) &&
         (!namespaces || std::binary_search(namespaces->begin(), namespaces->end(), pod.ns)) &&
         selector.matches(pod.labels);
}

void PodQuery::narrow(const PodQuery& other) {
  if (!namespaces) {
    namespaces = other.namespaces;
  } else if (other.namespaces) {
    std::erase_if(*namespaces, [&](std::string_view name) {
      return !std::binary_search(other.namespaces->begin(), other.namespaces->end(), name);
    });
  }
  selector.is_null = selector.is_null || other.selector.is_null;
  selector.requirements.insert(selector.requirements.end(), other.selector.requirements.begin(),
                               other.selector.requirements.end());
  skips_terminating = skips_terminating || other.skips_terminating;
}

const PodIndex::Postings& PodIndex::classes_by_value(const std::string& key) const {
  const auto [at, is_new] = by_label_.try_emplace(key);
  if (!is_new) return at->second;
  for (const PodClass& pod_class : catalog_.classes()) {
    if (const std::string* value = pod_class.meta->labels.find(key)) at->second[*value].push_back(pod_class.id);
  }
  return at->second;
}

/// The classes that pass the narrowest `In` requirement, or all.
std::vector<ClassId> PodIndex::candidates(const PodQuery& query) const {
  std::optional<std::vector<ClassId>> fewest;
  for (const kube::Requirement& requirement : query.selector.requirements) {
    if (requirement.op != kube::Requirement::Operator::in || catalog_.is_plain()) continue;
    const Postings& postings = classes_by_value(requirement.key);
    std::vector<ClassId> ids;
    for (const std::string& value : requirement.values) {
      const auto found = postings.find(value);
      if (found != postings.end()) ids.insert(ids.end(), found->second.begin(), found->second.end());
    }
    if (!fewest || ids.size() < fewest->size()) fewest = std::move(ids);
  }
  if (fewest) {
    std::sort(fewest->begin(), fewest->end());
    fewest->erase(std::unique(fewest->begin(), fewest->end()), fewest->end());
    return std::move(*fewest);
  }
  std::vector<ClassId> all(catalog_.classes().size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

const ClassSet& PodIndex::select(const PodQuery& query) const {
  std::string key = query.selector.text();
  key += query.skips_terminating ? "\nlive\n" : "\nall\n";
  key += query.namespaces ? "in " + join(*query.namespaces, "\n") : "anywhere";

  const std::scoped_lock lock(mutex_);
  const auto [at, is_new] = answers_.try_emplace(std::move(key));
  if (is_new && !query.selector.is_null) {
    for (const ClassId id : candidates(query)) {
      if (query.matches(*catalog_.classes()[id].meta)) at->second.ids.push_back(id);
    }
    matches_kept_ += at->second.ids.size();
  }
  selector_match_limit.enforce(matches_kept_);
  return at->second;
}

}  // namespace koord::sim
