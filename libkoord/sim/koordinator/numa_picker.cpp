// Follows Koordinator's pkg/scheduler/plugins/nodenumaresource/resource_manager.go, and the policies in its
// pkg/scheduler/frameworkext/topologymanager.
#include "sim/koordinator/numa_picker.hpp"

#include <fmt/core.h>

#include "base/saturated.hpp"
#include "base/text.hpp"

namespace koord::sim {
namespace {

using koordinator::NumaPolicy;

constexpr NumaSet numa_bit(int id) { return NumaSet{1} << id; }

std::int64_t amount_in(const NumaAmounts& amounts, std::string_view resource) {
  const auto found = amounts.find(resource);
  return found != amounts.end() ? found->second : 0;
}

/// By size, and then as their sorted ids compare.
bool is_tried_before(NumaSet left, NumaSet right) {
  if (count_bits(left) != count_bits(right)) return count_bits(left) < count_bits(right);
  return left != right && (left >> std::countr_zero(left ^ right) & 1) != 0;
}

/// In binary, with an even number of digits.
std::string numa_set_text(NumaSet set) { return fmt::format("{:0{}b}", set, (std::bit_width(set) + 1) / 2 * 2); }

}  // namespace

NumaPicker::NumaPicker(const NodeCpus& node, const TakenCpus& taken, const CpuRequest& cpus, const NumaAmounts& request)
    : node_(node), taken_(taken), cpus_(cpus), request_(request) {
  const std::vector<Cpu> eligible = binds() ? eligible_cpus(node, taken.all, cpus) : std::vector<Cpu>();
  for (const auto& [id, total] : node.zones) {
    Zone zone{.id = id, .total = &total, .eligible_cpus = std::ranges::count(eligible, id, &Cpu::numa_node)};
    if (const auto used = taken.by_numa_node.find(id); used != taken.by_numa_node.end()) {
      const auto is_held = [&](const Cpu& cpu) { return cpu.numa_node == zone.id && taken.all.contains(cpu.id); };
      const std::int64_t in_cpusets = node.amplification > 1 ? std::ranges::count_if(node.cpus, is_held) * 1000 : 0;
      zone.used = used->second;
      zone.used["cpu"] += node.amplified(in_cpusets) - in_cpusets;
    }
    for (const auto& [name, amount] : total)
      zone.free[name] = std::max<std::int64_t>(0, amount - amount_in(zone.used, name));
    if (cpus.is_required && total.contains("cpu"))
      zone.free["cpu"] = std::min(zone.free["cpu"], zone.eligible_cpus * 1000);
    zones_.push_back(std::move(zone));
  }
  for (const auto& wanted : request) {
    if (std::ranges::any_of(zones_, [&](const Zone& zone) { return zone.total->contains(wanted.first); }))
      resources_.push_back(wanted.first);
  }
}

std::vector<const NumaPicker::Zone*> NumaPicker::members_of(NumaSet set) const {
  std::vector<const Zone*> members;
  for (const Zone& zone : zones_) {
    if ((set & numa_bit(zone.id)) != 0) members.push_back(&zone);
  }
  return members;
}

/// Meant to be the least free first. Koordinator's insertion sort looks up a member by its position, and not by its id,
/// so the order is that only for NUMA nodes 0 and 1.
std::vector<const NumaPicker::Zone*> NumaPicker::serving_order(NumaSet set, const std::string& resource) const {
  const auto free_at = [&](std::size_t position) {
    const auto zone = std::ranges::find(zones_, static_cast<int>(position), &Zone::id);
    return zone != zones_.end() ? amount_in(zone->free, resource) : 0;
  };
  std::vector<const Zone*> members = members_of(set);
  for (std::size_t next = 1; next < members.size(); ++next) {
    for (std::size_t at = next; at > 0 && free_at(at) < free_at(at - 1); --at) std::swap(members[at], members[at - 1]);
  }
  return members;
}

/// Each member gets an even part of what is left, as far as it has room.
tl::expected<koordinator::AmountsByNumaNode, NumaPicker::Reasons> NumaPicker::divide(NumaSet among) const {
  koordinator::AmountsByNumaNode shares;
  Reasons reasons;
  for (const std::string& resource : resources_) {
    std::int64_t step = 1, left = request_.at(resource);
    if (resource == "cpu" && binds())
      step = cpus_.is_required && cpus_.policy == CpuBindPolicy::full_pcpus ? node_.per_core * 1000 : 1000;
    const std::vector<const Zone*> members = serving_order(among, resource);
    for (std::int64_t at = 0; at < std::ssize(members); ++at) {
      const std::int64_t even = left / step / (std::ssize(members) - at) * step;
      const std::int64_t share = std::min(even, amount_in(members[at]->free, resource));
      if (share > 0) shares[members[at]->id][resource] = share;
      left -= share;
    }
    if (left > 0) reasons.push_back("Insufficient NUMA " + resource);
  }
  if (!reasons.empty()) return tl::unexpected(std::move(reasons));
  if (!binds() || shares.empty()) return shares;
  std::int64_t whole_cpus = 0;
  for (const Zone* zone : members_of(among)) {
    if (shares.contains(zone->id))
      whole_cpus += std::min(zone->eligible_cpus, amount_in(shares[zone->id], "cpu") / 1000);
  }
  if (whole_cpus != cpus_.count) return tl::unexpected(Reasons{std::string(not_enough_cpus)});
  return shares;
}

tl::expected<NumaAllocation, NumaPicker::Reasons> NumaPicker::allocate(NumaSet among) const {
  NumaAllocation allocation;
  if (among != 0) {
    auto shares = divide(among);
    if (!shares) return tl::unexpected(std::move(shares.error()));
    allocation.by_numa_node = std::move(*shares);
  }
  if (!binds()) return allocation;
  const auto add_cpus = [&](const TakenCpus& unavailable, std::int64_t count) {
    CpuRequest part = cpus_;
    part.count = count;
    allocation.cpus |= pick_cpus(node_, unavailable, part).value_or(CpuSet());
  };
  if (allocation.by_numa_node.empty()) add_cpus(taken_, cpus_.count);
  for (const auto& [id, share] : allocation.by_numa_node) {
    TakenCpus with_the_others{taken_.all, taken_.by_same_policy};
    for (const Cpu& cpu : node_.cpus) {
      if (cpu.numa_node != id) with_the_others.all.add(cpu.id);
    }
    add_cpus(with_the_others, amount_in(share, "cpu") / 1000);
  }
  if (allocation.cpus.size() != cpus_.count) return tl::unexpected(Reasons{std::string(not_enough_cpus)});
  return allocation;
}

std::vector<NumaSet> NumaPicker::hints() const {
  NumaSet usable = 0;
  for (const Zone& zone : zones_) {
    const auto is_left = [&](const std::string& resource) { return amount_in(zone.free, resource) > 0; };
    if (std::ranges::all_of(resources_, is_left)) usable |= numa_bit(zone.id);
  }
  std::vector<NumaSet> sets;
  for (NumaSet set = usable; set != 0; set = (set - 1) & usable) {
    if (divide(set)) sets.push_back(set);
  }
  std::ranges::sort(sets, is_tried_before);
  return sets;
}

bool NumaPicker::keeps_cpusets_apart(NumaSet set) const {
  NumaSet spanned = 0, of_single_ones = 0;
  for (const CpuSet& cpuset : taken_.cpusets) {
    NumaSet touched = 0;
    for (const Cpu& cpu : node_.cpus) {
      if (cpuset.contains(cpu.id) && cpu.numa_node < 64) touched |= numa_bit(cpu.numa_node);
    }
    if (count_bits(touched) > 1) spanned |= touched;
    if (count_bits(touched) == 1) of_single_ones |= touched;
  }
  return (set & (count_bits(set) > 1 ? of_single_ones & ~spanned : spanned)) == 0;
}

std::int64_t NumaPicker::score_of(NumaSet set, const ScoringStrategy& strategy,
                                  const std::function<__int128(const Zone&, const std::string&)>& used_in) const {
  AllocationScore mean(strategy);
  for (const auto& [name, weight] : strategy.resources) {
    __int128 total = 0, used = amount_in(request_, name);
    if (used == 0 && kube::is_scalar_resource(name)) continue;
    if (name == "cpu" && binds()) used = node_.amplified(amount_in(request_, name));
    for (const Zone* zone : members_of(set)) {
      total += amount_in(*zone->total, name);
      used += used_in(*zone, name);
    }
    mean.add(used, saturated(total), weight);
  }
  return mean.value();
}

/// For a pod that gets a cpuset, Koordinator takes all the node's cpusets as the cpu that those NUMA nodes have in use.
std::int64_t NumaPicker::score(const NumaAllocation& allocation, const ScoringStrategy& strategy) const {
  NumaSet set = 0;
  for (const auto& [id, share] : allocation.by_numa_node) set |= numa_bit(id);
  return score_of(set, strategy, [&](const Zone& zone, const std::string& name) -> __int128 {
    if (name != "cpu" || !binds()) return amount_in(zone.used, name);
    return zone.id == std::countr_zero(set) ? node_.amplified(std::int64_t{taken_.all.size()} * 1000) : 0;
  });
}

std::string NumaPicker::misalignment(const std::vector<NumaSet>& hints, NumaPolicy policy) const {
  std::vector<std::string> all, preferred, by_resource;
  for (const NumaSet hint : hints) {
    all.push_back(numa_set_text(hint));
    if (policy == NumaPolicy::restricted || count_bits(hint) == count_bits(hints.front()))
      preferred.push_back(all.back());
  }
  by_resource.reserve(resources_.size());
  for (const std::string& resource : resources_)
    by_resource.push_back(fmt::format("{} prefer [{}] among [{}]", resource, join(preferred, " "), join(all, " ")));
  return "Unaligned NUMA Hint cause " + join(by_resource, policy == NumaPolicy::restricted ? " & " : ",");
}

tl::expected<NumaSet, NumaPicker::Reasons> NumaPicker::choose(koordinator::NumaTopologySpec spec,
                                                              const ScoringStrategy& strategy) const {
  if (resources_.empty()) return 0;
  NumaSet all = 0;
  for (const Zone& zone : zones_) all |= numa_bit(zone.id);
  const std::vector<NumaSet> sets = hints();
  if (sets.empty()) {
    if (spec.policy == NumaPolicy::best_effort) return all;
    Reasons reasons;
    for (const std::string& resource : resources_) reasons.push_back("Unsatisfied NUMA " + resource);
    return tl::unexpected(std::move(reasons));
  }

  // Under Restricted every hint is preferred, so it is laxer than the kubelet's policy of that name.
  std::vector<NumaSet> preferred = sets;
  std::erase_if(preferred, [&](NumaSet set) {
    const std::uint32_t most = spec.policy == NumaPolicy::single_numa_node ? 1 : count_bits(sets.front());
    return (spec.policy != NumaPolicy::restricted && count_bits(set) > most) ||
           (spec.is_exclusive && !keeps_cpusets_apart(set));
  });
  if (preferred.empty() && spec.policy != NumaPolicy::best_effort)
    return tl::unexpected(Reasons{misalignment(sets, spec.policy)});

  const auto not_free = [](const Zone& zone, const std::string& name) -> __int128 {
    return amount_in(*zone.total, name) - amount_in(zone.free, name);
  };
  NumaSet best = 0;
  std::int64_t best_score = 0;
  for (const NumaSet set : preferred.empty() ? sets : preferred) {
    if (best != 0 && count_bits(set) > count_bits(best)) break;
    const std::int64_t own_score = score_of(set, strategy, not_free);
    if (best != 0 && set > best && own_score <= best_score) continue;
    best = set;
    best_score = own_score;
  }
  return spec.policy == NumaPolicy::single_numa_node && best == all ? 0 : best;
}

}  // namespace koord::sim
