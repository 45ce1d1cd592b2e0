// Follows Koordinator's pkg/scheduler/plugins/nodenumaresource/cpu_accumulator.go.
#include "sim/koordinator/cpu_picker.hpp"

#include <set>

namespace koord::sim {
namespace {

using Cpus = std::vector<Cpu>;
/// A core, a NUMA node or a socket.
using Level = int Cpu::*;

std::map<int, int> count_by(Level level, const Cpus& cpus) {
  std::map<int, int> counts;
  for (const Cpu& cpu : cpus) ++counts[cpu.*level];
  return counts;
}

/// In the order of their numbers.
std::vector<Cpus> split_by(Level level, Cpus cpus) {
  std::ranges::stable_sort(cpus, {}, level);
  std::vector<Cpus> parts;
  for (const Cpu& cpu : cpus) {
    if (parts.empty() || parts.back().front().*level != cpu.*level) parts.emplace_back();
    parts.back().push_back(cpu);
  }
  return parts;
}

Cpus whole_cores(Cpus cpus, int per_core) {
  const std::map<int, int> threads = count_by(&Cpu::core, cpus);
  std::erase_if(cpus, [&](const Cpu& cpu) { return threads.at(cpu.core) != per_core; });
  return cpus;
}

Cpus one_per_core(Cpus cpus) {
  std::set<int> cores;
  std::erase_if(cpus, [&](const Cpu& cpu) { return !cores.insert(cpu.core).second; });
  return cpus;
}

/// Every core's first thread, then every core's second. Koordinator leaves one core's worth of CPUs as they are.
Cpus dealt_out(Cpus cpus, int per_core) {
  if (std::ssize(cpus) <= per_core) return cpus;
  std::map<int, int> threads, turn;
  for (const Cpu& cpu : cpus) {
    turn[cpu.id] = threads[cpu.core];
    ++threads[cpu.core];
  }
  std::ranges::stable_sort(cpus, {}, [&](const Cpu& cpu) { return turn[cpu.id]; });
  return cpus;
}

class CpuPicker {
 public:
  CpuPicker(const NodeCpus& node, Cpus free, CpuSet same_policy, const CpuRequest& request)
      : node_(node),
        request_(request),
        free_(std::move(free)),
        same_policy_(std::move(same_policy)),
        needed_(request.count) {}

  /// Each step takes nothing once enough is picked, so they run from the best placement to the last resort.
  CpuSet pick() {
    const bool wants_cores = request_.policy == CpuBindPolicy::full_pcpus;
    if (wants_cores || node_.per_core == 1) {
      const bool avoids_numa_nodes = request_.exclusive == CpuExclusivePolicy::numa_node_level;
      if (avoids_numa_nodes) take_cores_of_one(&Cpu::numa_node, free_and_unshared());
      take_cores_of_one(&Cpu::numa_node, free_);
      take_cores_of_one(&Cpu::socket, free_);
      take_cores_across_sockets();
    }
    if (!wants_cores) {
      take_threads_of_one(&Cpu::numa_node, free_and_unshared(), true);
      take_threads_of_one(&Cpu::numa_node, free_, false);
      take_threads_of_one(&Cpu::socket,
                          request_.exclusive == CpuExclusivePolicy::pcpu_level ? free_and_unshared() : free_, true);
      take_threads_of_one(&Cpu::socket, free_, false);
    }
    take_any(free_and_unshared());
    take_any(free_);
    return picked_;
  }

 private:
  /// What one NUMA node or socket can give, in the order in which it gives it.
  struct Offer {
    Cpus cpus;
    std::int64_t room;
  };

  /// The lower, the better.
  std::int64_t rank_of_room(std::int64_t room) const { return request_.packs ? room : -room; }

  void take(const Cpus& cpus, std::int64_t most) {
    for (const Cpu& cpu : std::span(cpus).first(std::min({most, needed_, std::ssize(cpus)}))) {
      picked_.add(cpu.id);
      --needed_;
    }
    std::erase_if(free_, [&](const Cpu& cpu) { return picked_.contains(cpu.id); });
  }

  /// The free CPUs on cores, or NUMA nodes, that no pod with the same exclusive policy uses.
  Cpus free_and_unshared() const {
    if (request_.exclusive == CpuExclusivePolicy::none) return free_;
    const Level level = request_.exclusive == CpuExclusivePolicy::pcpu_level ? &Cpu::core : &Cpu::numa_node;
    std::set<int> occupied;
    for (const Cpu& cpu : node_.cpus) {
      if (same_policy_.contains(cpu.id) || picked_.contains(cpu.id)) occupied.insert(cpu.*level);
    }
    Cpus cpus = free_;
    std::erase_if(cpus, [&](const Cpu& cpu) { return occupied.contains(cpu.*level); });
    return cpus;
  }

  /// Takes all that is needed from one offer, or nothing.
  void take_best(Level level, std::vector<Offer> offers, const Cpus& pool) {
    if (needed_ > (level == &Cpu::socket ? node_.per_socket : node_.per_numa_node)) return;
    std::erase_if(offers, [&](const Offer& offer) { return std::ssize(offer.cpus) < needed_; });
    if (offers.empty()) return;
    const std::map<int, int> socket_room = count_by(&Cpu::socket, pool);
    const auto rank = [&](const Offer& offer) {
      const int around = level == &Cpu::socket ? 0 : socket_room.at(offer.cpus.front().socket);
      return std::pair(rank_of_room(offer.room), rank_of_room(around));
    };
    take(std::ranges::min_element(offers, {}, rank)->cpus, needed_);
  }

  void take_cores_of_one(Level level, const Cpus& pool) {
    if (needed_ == 0) return;
    std::vector<Offer> offers;
    for (const Cpus& part : split_by(level, whole_cores(pool, node_.per_core)))
      offers.push_back({part, std::ssize(part)});
    take_best(level, std::move(offers), pool);
  }

  void take_threads_of_one(Level level, const Cpus& pool, bool one_a_core) {
    if (needed_ == 0) return;
    std::vector<Offer> offers;
    for (Cpus& part : split_by(level, pool)) {
      std::ranges::sort(part, {}, &Cpu::id);
      const Cpus cpus = one_a_core ? one_per_core(part) : dealt_out(part, node_.per_core);
      offers.push_back({cpus, std::ssize(level == &Cpu::socket ? cpus : part)});
    }
    take_best(level, std::move(offers), pool);
  }

  /// Whole sockets from the largest, then cores from the smallest.
  void take_cores_across_sockets() {
    if (needed_ == 0) return;
    std::vector<Cpus> sockets = split_by(&Cpu::socket, whole_cores(free_, node_.per_core)), too_large;
    std::ranges::stable_sort(sockets, std::greater(), &Cpus::size);
    for (const Cpus& socket : sockets) {
      if (std::ssize(socket) <= needed_) {
        take(socket, needed_);
      } else {
        too_large.push_back(socket);
      }
    }
    if (!too_large.empty())
      take(*std::ranges::min_element(too_large, {}, &Cpus::size), needed_ - needed_ % node_.per_core);
  }

  /// Near what is picked already, and from broken cores before whole ones.
  void take_any(Cpus pool) {
    if (needed_ == 0) return;
    std::map<int, int> picked_in_socket;
    for (const Cpu& cpu : node_.cpus) picked_in_socket[cpu.socket] += picked_.contains(cpu.id);
    const std::map<int, int> in_socket = count_by(&Cpu::socket, pool), in_numa_node = count_by(&Cpu::numa_node, pool),
                             in_core = count_by(&Cpu::core, pool);
    std::ranges::stable_sort(pool, {}, [&](const Cpu& cpu) {
      return std::tuple(-picked_in_socket[cpu.socket], rank_of_room(in_socket.at(cpu.socket)),
                        rank_of_room(in_numa_node.at(cpu.numa_node)), in_core.at(cpu.core));
    });
    take(dealt_out(std::move(pool), node_.per_core), needed_);
  }

  const NodeCpus& node_;
  const CpuRequest& request_;
  Cpus free_;
  CpuSet same_policy_, picked_;
  std::int64_t needed_;
};

}  // namespace

std::vector<Cpu> eligible_cpus(const NodeCpus& node, const CpuSet& taken, const CpuRequest& request) {
  Cpus cpus = node.cpus;
  std::erase_if(cpus, [&](const Cpu& cpu) { return taken.contains(cpu.id) || node.reserved.contains(cpu.id); });
  if (!request.is_required) return cpus;
  return request.policy == CpuBindPolicy::full_pcpus ? whole_cores(std::move(cpus), node.per_core)
                                                     : one_per_core(std::move(cpus));
}

std::optional<CpuSet> pick_cpus(const NodeCpus& node, const TakenCpus& taken, const CpuRequest& request) {
  Cpus eligible = eligible_cpus(node, taken.all, request);
  if (std::ssize(eligible) < request.count) return std::nullopt;
  return CpuPicker(node, std::move(eligible), taken.by_same_policy, request).pick();
}

}  // namespace koord::sim
