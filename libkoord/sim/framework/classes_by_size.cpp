#include "sim/framework/classes_by_size.hpp"

#include <algorithm>
#include <bit>

#include "base/sorted.hpp"

namespace koord::sim {
namespace {

/// What the classes of one group have in common.
kube::PodSpec rules_of(const kube::PodSpec& spec) {
  return {.node_selector = spec.node_selector,
          .node_affinity = spec.node_affinity,
          .tolerations = spec.tolerations,
          .scheduler_name = spec.scheduler_name,
          .priority = spec.priority,
          .may_preempt = spec.may_preempt};
}

/// Puts the smaller classes in the first half of a branch that has `width` leaves, by each resource in turn.
void split_by_size(std::span<ClassId> classes, std::size_t width, std::size_t turn,
                   std::span<const ResourceId> resources, const Catalog& catalog) {
  if (classes.size() < 2) return;
  const std::size_t half = std::min(width / 2, classes.size());
  const auto wanted = [&](ClassId id) {
    return amount_of(catalog.classes()[id].wants, resources[turn % resources.size()]);
  };
  const auto differs = [&](ClassId id) { return wanted(id) != wanted(classes.front()); };
  for (std::size_t tries = 1; tries < resources.size() && std::ranges::none_of(classes, differs); ++tries) ++turn;
  std::ranges::nth_element(classes, classes.begin() + static_cast<std::ptrdiff_t>(half), {}, wanted);
  split_by_size(classes.first(half), width / 2, turn + 1, resources, catalog);
  split_by_size(classes.subspan(half), width / 2, turn + 1, resources, catalog);
}

void build_tree(ClassesBySize::Group& group, const Catalog& catalog) {
  for (const ClassId id : group.classes) {
    for (const Amount amount : catalog.classes()[id].wants) group.resources.push_back(amount.resource);
  }
  sort_without_repeats(group.resources);
  group.first_leaf = std::bit_ceil(group.classes.size());
  split_by_size(group.classes, group.first_leaf, 0, group.resources, catalog);

  const std::size_t count = group.resources.size();
  group.smallest.assign(std::size_t{2} * group.first_leaf * count, INT64_MAX);
  for (std::size_t leaf = 0; leaf < group.classes.size(); ++leaf) {
    const Amounts wants = catalog.classes()[group.classes[leaf]].wants;
    for (std::size_t at = 0; at < count; ++at)
      group.smallest[(group.first_leaf + leaf) * count + at] = amount_of(wants, group.resources[at]);
  }
  for (std::size_t branch = group.first_leaf - 1; branch > 0; --branch) {
    for (std::size_t at = 0; at < count; ++at) {
      group.smallest[branch * count + at] =
          std::min(group.least_wanted(2 * branch)[at], group.least_wanted(2 * branch + 1)[at]);
    }
  }
}

}  // namespace

ClassesBySize::ClassesBySize(const Catalog& catalog) : positions_(catalog.classes().size()) {
  HashIndex index;
  std::vector<kube::PodSpec> known_rules;
  for (const PodClass& pod_class : catalog.classes()) {
    kube::PodSpec rules = rules_of(*pod_class.spec);
    const std::uint64_t hash = rules.hash();
    std::optional<std::uint32_t> group = index.find(hash, [&](std::uint32_t at) { return known_rules[at] == rules; });
    if (!group) {
      group = groups_.size();
      index.add(hash, *group);
      groups_.push_back({pod_class.priority, rules.may_preempt.value_or(true)});
      known_rules.push_back(std::move(rules));
    }
    groups_[*group].classes.push_back(pod_class.id);
  }
  for (std::uint32_t at = 0; at < groups_.size(); ++at) {
    Group& group = groups_[at];
    build_tree(group, catalog);
    for (std::uint32_t leaf = 0; leaf < group.classes.size(); ++leaf)
      positions_[group.classes[leaf]] = {at, group.first_leaf + leaf};
  }
}

}  // namespace koord::sim
