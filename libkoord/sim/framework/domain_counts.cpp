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

void DomainCounts::add_fuller_than(std::int64_t count, NodeSet& nodes) const {
  for (const Level& level : levels_) {
    if (level.count > count) nodes |= level.nodes;
  }
  if (is_widespread()) return;
  for (const Entry entry : entries_) {
    if (entry.count > count) topology.domains[entry.domain].add_to(nodes);
  }
}

std::int32_t DomainCounts::fewest(DomainId left_out) const {
  if (is_widespread()) {
    const bool is_alone = levels_.front().domains == 1 && in(left_out) == levels_.front().count;
    if (!is_alone) return levels_.front().count;
    return levels_.size() > 1 ? levels_[1].count : INT32_MAX;
  }
  std::int32_t lowest = INT32_MAX;
  for (const Entry entry : entries_) {
    if (entry.domain != left_out) lowest = std::min(lowest, entry.count);
  }
  return lowest;
}

void DomainCounts::count(NodeId node, int change) {
  if (!counts_node(node)) return;
  const DomainId domain = topology.domain_of[node];
  auto at = std::lower_bound(entries_.begin(), entries_.end(), domain, is_before);
  if (at == entries_.end() || at->domain != domain) at = entries_.insert(at, {domain, 0});
  const Entry before = *at;
  at->count += change;
  if (is_widespread()) {
    count_in_level(*at, +1);
    count_in_level(before, -1);
  }
  if (at->count == 0) entries_.erase(at);
}

void DomainCounts::consider_levels() {
  // By then the levels take little more memory than the entries do.
  const std::size_t many = std::max<std::size_t>(16, topology.labelled.word_count());
  if (is_widespread() || entries_.size() <= many) return;
  for (const Entry entry : entries_) count_in_level(entry, +1);
}

void DomainCounts::count_in_level(Entry entry, int change) {
  if (entry.count == 0) return;
  auto level = std::ranges::lower_bound(levels_, entry.count, {}, &Level::count);
  if (level == levels_.end() || level->count != entry.count) {
    level = levels_.insert(level, {entry.count, 0, NodeSet(topology.domain_of.size())});
  }
  level->domains += change;
  if (level->domains == 0) {
    levels_.erase(level);
  } else if (change > 0) {
    topology.domains[entry.domain].add_to(level->nodes);
  } else {
    for (const NodeId node : topology.domains[entry.domain].nodes()) level->nodes.reset(node);
  }
}

void DomainCounter::recount(DomainCounts& counts) const {
  std::vector<DomainId> domains;
  for (const ClassId id : counts.classes.ids) {
    for (const PodId pod : cluster_.catalog().classes()[id].pods) {
      const NodeId node = cluster_.node_of(pod);
      if (node != no_node && counts.counts_node(node)) domains.push_back(counts.topology.domain_of[node]);
    }
  }
  std::ranges::sort(domains);
  counts.entries_.clear();
  for (const DomainId domain : domains) {
    if (counts.entries_.empty() || counts.entries_.back().domain != domain) counts.entries_.push_back({domain, 0});
    ++counts.entries_.back().count;
  }
}

const DomainCounts& DomainCounter::counts(const ClassSet& classes, const Topology& topology, const NodeSet* eligible) {
  const auto [at, is_new] = counts_.try_emplace({&classes, &topology, eligible}, classes, topology, eligible);
  DomainCounts& counts = at->second;
  if (cluster_.catalog().is_plain()) {
    recount(counts);
  } else if (is_new) {
    recount(counts);
    counts.consider_levels();
    entries_by_class_ += classes.ids.size();
    selector_match_limit.enforce(entries_by_class_);
    by_class_.resize(cluster_.catalog().classes().size());
    for (const ClassId id : classes.ids) by_class_[id].push_back(&counts);
  }
  return counts;
}

void DomainCounter::count(PodId pod, NodeId node, int change) {
  if (by_class_.empty()) return;
  for (DomainCounts* counts : by_class_[cluster_.catalog().class_id(pod)]) {
    counts->count(node, change);
    counts->consider_levels();
  }
}

}  // namespace koord::sim
