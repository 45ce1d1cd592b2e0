#pragma once

#include "sim/cluster/node_index.hpp"
#include "sim/cluster/pod_index.hpp"

namespace koord::sim {

/// Whether a term's pod is the one being placed. In some releases its namespaceSelector then selects every namespace if
/// an empty label set satisfies it (kubernetes#141526).
enum class TermOwner { incoming, placed };

/// The pods that a term of a pod in the namespace `ns` matches.
PodQuery query_of(const kube::AffinityTerm& term, const std::string& ns, TermOwner owner, const Catalog& catalog);

/// The distinct affinity terms of all pods, by the classes that they match. Get it from Catalog::derived.
class AffinityTerms {
 public:
  enum class Kind { required_affinity, required_anti_affinity, preferred };

  struct Term {
    Kind kind;
    std::int32_t weight;  // negative for anti-affinity
    const Topology* topology;
    ClassSet owners;
  };

  explicit AffinityTerms(const Catalog& catalog);

  std::span<const Term* const> matching(ClassId id) const {
    return by_class_.empty() ? std::span<const Term* const>() : by_class_[id];
  }

 private:
  std::map<std::tuple<Kind, std::int32_t, const Topology*, const ClassSet*>, Term> terms_;
  std::vector<std::vector<const Term*>> by_class_;
};

}  // namespace koord::sim
