#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "hook/plan.hpp"

namespace koord::hook {
namespace {

using host::Knob;

/// Cookies go before any bvt value comes, and the other way round. A burst may never exceed its quota, nor a memory
/// limit that of memory and swap.
enum class Rank {
  clear_cookies,
  core_sched_off,
  group_identity_on,
  raise_swap,
  loosen,
  burst,
  tighten,
  lower_swap,
  group_identity_off,
  core_sched_on,
  set_cookies,
  files,
};

CpuSet cpus_in(const Content& content) { return CpuSet::parse(content.value_or("")).value_or(CpuSet()); }

bool tightens(Knob knob, const Change& change) {
  if (!change.from) return false;
  if (knob == Knob::cpus) return !cpus_in(change.to).contains(cpus_in(change.from));
  const auto amount = [&](const Content& content) {
    const std::int64_t number = host::parse_number(knob, *content).value_or(host::unlimited);
    return number < 0 ? INT64_MAX : number;
  };
  return amount(change.to) < amount(change.from);
}

Rank rank_of_value(Knob knob, const Change& change) {
  switch (knob) {
    case Knob::burst: return Rank::burst;
    case Knob::memory_and_swap: return tightens(knob, change) ? Rank::lower_swap : Rank::raise_swap;
    case Knob::quota:
    case Knob::memory:
    case Knob::cpus: return tightens(knob, change) ? Rank::tighten : Rank::loosen;
    default: return Rank::loosen;
  }
}

Rank rank_of(const Change& change, const Machine& machine) {
  if (const std::optional<Knob> knob = machine.knob_at(change.where)) return rank_of_value(*knob, change);
  if (const std::optional<host::Switch> which = switch_named(change.where.file)) {
    const bool on = trim(*change.to) != host::switch_text(*which, false);
    if (which == host::Switch::group_identity) return on ? Rank::group_identity_on : Rank::group_identity_off;
    return on ? Rank::core_sched_on : Rank::core_sched_off;
  }
  if (change.where.kind == Location::Kind::terway_file) return Rank::files;
  return change.cookies.group ? Rank::set_cookies : Rank::clear_cookies;
}

/// In v1 a child's CPUs must lie within its parent's, so nested cpusets that both move pass through their unions.
void widen_nested_cpusets(std::vector<Change>& changes, const Machine& machine) {
  std::map<std::string_view, Change*> moving;
  for (Change& change : changes) {
    if (machine.knob_at(change.where) == Knob::cpus && change.from) moving[change.where.cgroup] = &change;
  }
  const auto widen = [](Change& change) { change.via = (cpus_in(change.from) | cpus_in(change.to)).text(); };
  for (const auto& [cgroup, change] : moving) {
    for (std::size_t slash = cgroup.find('/'); slash != std::string_view::npos; slash = cgroup.find('/', slash + 1)) {
      if (const auto above = moving.find(cgroup.substr(0, slash)); above != moving.end()) {
        widen(*above->second);
        widen(*change);
      }
    }
  }
}

}  // namespace

void put_in_order(std::vector<Change>& changes, const Machine& machine) {
  widen_nested_cpusets(changes, machine);
  std::set<std::tuple<Rank, std::ptrdiff_t, std::size_t>> order;
  for (std::size_t index = 0; index < changes.size(); ++index) {
    const std::string& cgroup = changes[index].where.cgroup;
    const Rank rank = rank_of(changes[index], machine);
    const std::ptrdiff_t depth = std::count(cgroup.begin(), cgroup.end(), '/');
    order.emplace(rank, rank == Rank::tighten ? -depth : depth, index);
  }
  std::vector<Change> sorted;
  for (const auto& [rank, depth, index] : order) sorted.push_back(std::move(changes[index]));
  changes = std::move(sorted);
}

}  // namespace koord::hook
