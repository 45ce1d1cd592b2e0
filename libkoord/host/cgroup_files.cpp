#include "host/cgroup_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/cpu_set.hpp"
#include "base/text.hpp"

namespace koord::host {
namespace {

struct FileNames {
  CgroupFile file;
  Controller controller;
  std::string_view v1;
  std::string_view v2;
};

constexpr FileNames file_names[] = {
    {CgroupFile::shares, Controller::cpu, "cpu.shares", "cpu.weight"},
    {CgroupFile::quota, Controller::cpu, "cpu.cfs_quota_us", "cpu.max"},
    {CgroupFile::period, Controller::cpu, "cpu.cfs_period_us", ""},
    {CgroupFile::burst, Controller::cpu, "cpu.cfs_burst_us", "cpu.max.burst"},
    {CgroupFile::bvt, Controller::cpu, "cpu.bvt_warp_ns", "cpu.bvt_warp_ns"},
    {CgroupFile::idle, Controller::cpu, "cpu.idle", "cpu.idle"},
    {CgroupFile::cpus, Controller::cpuset, "cpuset.cpus", "cpuset.cpus"},
    {CgroupFile::memory, Controller::memory, "memory.limit_in_bytes", "memory.max"},
    {CgroupFile::memory_and_swap, Controller::memory, "memory.memsw.limit_in_bytes", ""},
};

const FileNames& names_of(CgroupFile file) { return *std::ranges::find(file_names, file, &FileNames::file); }

constexpr std::int64_t most_weight = 10000;

bool is_memory(CgroupFile file) { return controller_of(file) == Controller::memory; }

}  // namespace

std::string_view controller_name(Controller controller) {
  switch (controller) {
    case Controller::cpu: return "cpu";
    case Controller::cpuset: return "cpuset";
    case Controller::memory: break;
  }
  return "memory";
}

Controller controller_of(CgroupFile file) { return names_of(file).controller; }

std::string_view file_name(CgroupFile file, CgroupVersion version) {
  const FileNames& files = names_of(file);
  return version == CgroupVersion::v1 ? files.v1 : files.v2;
}

std::optional<CgroupFile> cgroup_file_named(std::string_view file, CgroupVersion version) {
  for (const FileNames& names : file_names) {
    if (!file.empty() && file_name(names.file, version) == file) return names.file;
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

std::string kernel_text(CgroupFile file, CgroupVersion version, std::int64_t value) {
  if (version == CgroupVersion::v2) {
    if (file == CgroupFile::shares) return std::to_string(linear_weight(value));
    if (value == unlimited && (file == CgroupFile::quota || file == CgroupFile::memory)) return "max";
  }
  return std::to_string(value);
}

std::optional<std::int64_t> parse_number(CgroupFile file, std::string_view text) {
  text = trim(text);
  text = text.substr(0, text.find(' '));
  if (text == "max") return unlimited;
  const std::optional<std::int64_t> number = parse_integer(text);
  // v1 shows no limit as the last page boundary below 2^63, which depends on the page size.
  if (number && is_memory(file) && *number >= std::int64_t{1} << 62) return unlimited;
  return number;
}

std::optional<std::int64_t> parse_period(std::string_view cpu_max) {
  cpu_max = trim(cpu_max);
  const std::size_t space = cpu_max.find(' ');
  return space == std::string_view::npos ? std::nullopt : parse_integer(cpu_max.substr(space + 1));
}

bool same_value(CgroupFile file, std::string_view left, std::string_view right) {
  if (trim(left) == trim(right)) return true;
  if (file == CgroupFile::cpus) {
    const std::optional<CpuSet> cpus = CpuSet::parse(left);
    return cpus && cpus == CpuSet::parse(right);
  }
  const std::optional<std::int64_t> first = parse_number(file, left), second = parse_number(file, right);
  if (!first || !second) return false;
  if (!is_memory(file) || *first == unlimited || *second == unlimited) return first == second;
  static const std::int64_t page = ::sysconf(_SC_PAGESIZE);
  return *first / page == *second / page;
}

}  // namespace koord::host
