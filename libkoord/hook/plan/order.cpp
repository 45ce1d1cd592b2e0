#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "hook/plan/plan.hpp"

namespace koord::hook {
namespace {

using host::CgroupFile;

enum class Step {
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

constexpr Step order_of_steps[] = {
    // Some kernels lock up under cookies and bvt values together, and take a bvt value only while it is switched on.
    Step::clear_cookies, Step::core_sched_off, Step::group_identity_on,
    // A memory limit may never exceed that of memory and swap, nor a burst its quota.
    Step::raise_swap, Step::loosen, Step::burst, Step::tighten, Step::lower_swap,
    // By now the bvt values are cleared, if they are to be.
    Step::group_identity_off, Step::core_sched_on, Step::set_cookies, Step::files};

CpuSet cpus_in(const Content& content) { return CpuSet::parse(content.value_or("")).value_or(CpuSet()); }

bool tightens(CgroupFile cgroup_file, const Change& change) {
  if (!change.from) return false;
  if (cgroup_file == CgroupFile::cpus) return !cpus_in(change.to).contains(cpus_in(change.from));
  const auto amount = [&](const Content& content) {
    const std::int64_t number = host::parse_number(cgroup_file, *content).value_or(host::unlimited);
    return number < 0 ? INT64_MAX : number;
  };
  return amount(change.to) < amount(change.from);
}

Step step_of_value(CgroupFile cgroup_file, const Change& change) {
  switch (cgroup_file) {
    // Only `undo` has a period to write, while there is no quota yet.
    case CgroupFile::period:
    case CgroupFile::burst: return Step::burst;
    case CgroupFile::memory_and_swap: return tightens(cgroup_file, change) ? Step::lower_swap : Step::raise_swap;
    case CgroupFile::quota:
    case CgroupFile::memory:
    case CgroupFile::cpus: return tightens(cgroup_file, change) ? Step::tighten : Step::loosen;
    default: return Step::loosen;
  }
}

Step step_of(const Change& change, const TargetNode& target) {
  if (const std::optional<CgroupFile> cgroup_file = target.cgroup_file_at(change.where))
    return step_of_value(*cgroup_file, change);
  if (const std::optional<host::Switch> which = switch_at(change.where)) {
    const bool on = trim(*change.to) != host::switch_text(*which, false);
    if (which == host::Switch::group_identity) return on ? Step::group_identity_on : Step::group_identity_off;
    return on ? Step::core_sched_on : Step::core_sched_off;
  }
  if (change.where.kind == Location::Kind::cookies) {
    return change.cookies.group ? Step::set_cookies : Step::clear_cookies;
  }
  return Step::files;
}

/// In v1 a child's CPUs must lie within its parent's, so nested cpusets that both move pass through their unions.
void widen_nested_cpusets(std::vector<Change>& changes, const TargetNode& target) {
  std::map<std::string_view, Change*> moving;
  for (Change& change : changes) {
    if (target.cgroup_file_at(change.where) == CgroupFile::cpus && change.from) moving[change.where.cgroup] = &change;
  }
  const auto widen = [](Change& change) { change.intermediate = (cpus_in(change.from) | cpus_in(change.to)).text(); };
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

void put_in_order(std::vector<Change>& changes, const TargetNode& target) {
  widen_nested_cpusets(changes, target);
  std::set<std::tuple<std::ptrdiff_t, std::ptrdiff_t, std::size_t>> order;
  for (std::size_t index = 0; index < changes.size(); ++index) {
    const Step step = step_of(changes[index], target);
    const std::ptrdiff_t position = std::ranges::find(order_of_steps, step) - std::begin(order_of_steps);
    const std::ptrdiff_t depth = std::ranges::count(changes[index].where.cgroup, '/');
    order.emplace(position, step == Step::tighten ? -depth : depth, index);
  }
  std::vector<Change> sorted;
  for (const auto& [position, depth, index] : order) sorted.push_back(std::move(changes[index]));
  changes = std::move(sorted);
}

}  // namespace koord::hook
