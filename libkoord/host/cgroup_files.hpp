#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The kernel's cgroup files: their names and their spellings of a value, in both versions.
namespace koord::host {

/// A hybrid machine counts as v1, which is where its controllers are.
enum class CgroupVersion { v1, v2 };
enum class Controller { cpu, cpuset, memory };
enum class CgroupFile { shares, quota, period, burst, bvt, idle, cpus, memory, memory_and_swap };

/// For a quota and a memory limit.
constexpr std::int64_t unlimited = -1;
// The kernel's bounds, and Kubernetes' period. Times are in microseconds.
constexpr std::int64_t least_shares = 2, most_shares = 262144;
constexpr std::int64_t least_quota = 1000, most_quota = (std::int64_t{1} << 44) - 1;
constexpr std::int64_t usual_period = 100000;

std::string_view controller_name(Controller controller);
Controller controller_of(CgroupFile file);
/// Empty where the version has no such file.
std::string_view file_name(CgroupFile file, CgroupVersion version);
std::optional<CgroupFile> cgroup_file_named(std::string_view file, CgroupVersion version);

/// What the kubelet, koordlet and older runtimes write to cpu.weight.
std::int64_t linear_weight(std::int64_t shares);
/// What runc 1.3.2, crun 1.23 and their successors write.
std::int64_t quadratic_weight(std::int64_t shares);

/// What to write for a value in v1's units.
std::string kernel_text(CgroupFile file, CgroupVersion version, std::int64_t value);
/// The number that a file starts with. Each way of saying "no limit" gives `unlimited`.
std::optional<std::int64_t> parse_number(CgroupFile file, std::string_view text);
/// The period in the text of cpu.max.
std::optional<std::int64_t> parse_period(std::string_view cpu_max);
/// Whether the kernel takes both texts for one value: it rounds memory to pages, and keeps CPUs as a set.
bool same_value(CgroupFile file, std::string_view left, std::string_view right);

}  // namespace koord::host
