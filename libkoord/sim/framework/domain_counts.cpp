#include "sim/framework/domain_counts.hpp"

#include "sim/cluster/limits.hpp"

namespace koord::sim {
namespace {

bool is_before(DomainCounts::Entry entry, DomainId domain) { return entry.domain < domain; }

}  // namespace

std::int32_t DomainCounts::in(DomainId domain) const {
  const auto at = std::lower_bound(entries_.begin(), entries_.end(), domain, is_before);
  return at != entries_.end() && at->domain == domain ? at->count : 0;
}

void DomainCounts::count(NodeId node, int change) {
  if (!counts_node(node)) return;
  const DomainId domain = topology.domain_of[node];
  const auto at = std::lower_bound(entries_.begin(), entries_.end(), domain, is_before);
  if (at == entries_.end() || at->domain != domain) {
    entries_.insert(at, {domain, change});
    return;
  }
  at->count += change;
  if (at->count == 0) entries_.erase(at);
}

void DomainCounter::recount(DomainCounts& counts) const {
  counts.entries_.clear();
  for (const ClassId id : counts.classes.ids) {
    for (const PodId pod : cluster_.catalog().classes()[id].pods) {
      if (cluster_.node_of(pod) != no_node) counts.count(cluster_.node_of(pod), +1);
    }
  }
}

const DomainCounts& DomainCounter::counts(const ClassSet& classes, const Topology& topology, const NodeSet* eligible) {
  const auto [at, is_new] = counts_.try_emplace({&classes, &topology, eligible}, classes, topology, eligible);
  DomainCounts& counts = at->second;
  if (cluster_.catalog().is_plain()) {
    recount(counts);
  } else if (is_new) {
    recount(counts);
    entries_by_class_ += classes.ids.size();
    selector_match_limit.enforce(entries_by_class_);
    by_class_.resize(cluster_.catalog().classes().size());
    for (const ClassId id : classes.ids) by_class_[id].push_back(&counts);
  }
  return counts;
}

void DomainCounter::count(PodId pod, NodeId node, int change) {
  if (by_class_.empty()) return;
  for (DomainCounts* counts : by_class_[cluster_.catalog().class_of(pod).id]) counts->count(node, change);
}

}  // namespace koord::sim
