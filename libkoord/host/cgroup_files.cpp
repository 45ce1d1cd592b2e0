#include "host/cgroup_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/cpu_set.hpp"
#include "base/text.hpp"

namespace koord::host {
namespace {

struct KnobFiles {
  Controller controller;
  std::string_view v1;
  std::string_view v2;
};

// In the order of Knob.
constexpr KnobFiles knob_files[] = {
    {Controller::cpu, "cpu.shares", "cpu.weight"},
    {Controller::cpu, "cpu.cfs_quota_us", "cpu.max"},
    {Controller::cpu, "cpu.cfs_period_us", ""},
    {Controller::cpu, "cpu.cfs_burst_us", "cpu.max.burst"},
    {Controller::cpu, "cpu.bvt_warp_ns", "cpu.bvt_warp_ns"},
    {Controller::cpu, "cpu.idle", "cpu.idle"},
    {Controller::cpuset, "cpuset.cpus", "cpuset.cpus"},
    {Controller::memory, "memory.limit_in_bytes", "memory.max"},
    {Controller::memory, "memory.memsw.limit_in_bytes", ""},
};

constexpr std::int64_t most_weight = 10000;

bool is_memory(Knob knob) { return controller_of(knob) == Controller::memory; }

}  // namespace

std::string_view controller_name(Controller controller) {
  switch (controller) {
    case Controller::cpu: return "cpu";
    case Controller::cpuset: return "cpuset";
    case Controller::memory: break;
  }
  return "memory";
}

Controller controller_of(Knob knob) { return knob_files[static_cast<int>(knob)].controller; }

std::string_view file_name(Knob knob, CgroupVersion version) {
  const KnobFiles& files = knob_files[static_cast<int>(knob)];
  return version == CgroupVersion::v1 ? files.v1 : files.v2;
}

std::optional<Knob> knob_named(std::string_view file, CgroupVersion version) {
  for (std::size_t index = 0; index < std::size(knob_files) && !file.empty(); ++index) {
    if (file_name(static_cast<Knob>(index), version) == file) return static_cast<Knob>(index);
  }
  return std::nullopt;
}

std::int64_t linear_weight(std::int64_t shares) {
  shares = std::clamp(shares, least_shares, most_shares);
  return 1 + (shares - least_shares) * (most_weight - 1) / (most_shares - least_shares);
}

std::int64_t quadratic_weight(std::int64_t shares) {
  if (shares <= least_shares) return 1;
  if (shares >= most_shares) return most_weight;
  const double log = std::log2(static_cast<double>(shares));
  return static_cast<std::int64_t>(std::ceil(std::pow(10, (log * log + 125 * log) / 612.0 - 7.0 / 34.0)));
}

std::string kernel_text(Knob knob, CgroupVersion version, std::int64_t value) {
  if (version == CgroupVersion::v2) {
    if (knob == Knob::shares) return std::to_string(linear_weight(value));
    if (value == unlimited && (knob == Knob::quota || knob == Knob::memory)) return "max";
  }
  return std::to_string(value);
}

std::optional<std::int64_t> parse_number(Knob knob, std::string_view text) {
  text = trim(text);
  text = text.substr(0, text.find(' '));
  if (text == "max") return unlimited;
  const std::optional<std::int64_t> number = parse_integer(text);
  // v1 shows no limit as the last page boundary below 2^63, which depends on the page size.
  if (number && is_memory(knob) && *number >= std::int64_t{1} << 62) return unlimited;
  return number;
}

std::optional<std::int64_t> parse_period(std::string_view cpu_max) {
  cpu_max = trim(cpu_max);
  const std::size_t space = cpu_max.find(' ');
  return space == std::string_view::npos ? std::nullopt : parse_integer(cpu_max.substr(space + 1));
}

bool same_value(Knob knob, std::string_view left, std::string_view right) {
  if (trim(left) == trim(right)) return true;
  if (knob == Knob::cpus) {
    const std::optional<CpuSet> cpus = CpuSet::parse(left);
    return cpus && cpus == CpuSet::parse(right);
  }
  const std::optional<std::int64_t> first = parse_number(knob, left), second = parse_number(knob, right);
  if (!first || !second) return false;
  if (!is_memory(knob) || *first == unlimited || *second == unlimited) return first == second;
  static const std::int64_t page = ::sysconf(_SC_PAGESIZE);
  return *first / page == *second / page;
}

}  // namespace koord::host
