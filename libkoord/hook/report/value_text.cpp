#include "hook/report/value_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace koord::hook {
namespace {

using host::CgroupFile;

std::string_view name_of_setting(CgroupFile file, host::CgroupVersion version) {
  switch (file) {
    case CgroupFile::shares: return version == host::CgroupVersion::v1 ? "CPU shares" : "CPU weight";
    case CgroupFile::quota: return "CPU limit";
    case CgroupFile::period: return "CFS period";
    case CgroupFile::burst: return "CPU burst";
    case CgroupFile::bvt: return "group identity";
    case CgroupFile::idle: return "idle class";
    case CgroupFile::cpus: return "cpuset";
    case CgroupFile::memory: return "memory limit";
    case CgroupFile::memory_and_swap: break;
  }
  return "memory+swap limit";
}

std::int64_t period_for_quota(const std::string& text, const std::string& cgroup, const TargetNode& target) {
  const std::int64_t period = host::parse_period(text).value_or(target.period_of(cgroup));
  return period > 0 ? period : host::usual_period;
}

}  // namespace

std::string cpus_text(double cpus) {
  const double rounded = std::round(cpus * 1000) / 1000;
  return fmt::format("{:.10g} CPU{}", rounded, rounded == 1 ? "" : "s");
}

std::string setting_name(const Location& where, const TargetNode& target) {
  if (const auto file = target.cgroup_file_at(where)) return std::string(name_of_setting(*file, target.tree.version()));
  if (where.kind == Location::Kind::cookies) return "core-scheduling cookie";
  if (where.kind == Location::Kind::oom_scores) return "OOM score adjustment";
  return where.file;
}

std::string raw_value(const Location& where, const Content& content) {
  const bool is_document = where.kind == Location::Kind::terway_file;
  if (!content && where.kind == Location::Kind::directory) return "(no directory)";
  if (!content) return is_document ? "(no file)" : "?";
  if (is_document) return counted(content->size(), "byte");
  if (where.file.starts_with("memory.") && host::parse_number(CgroupFile::memory, *content) == host::unlimited) {
    return "max";
  }
  return trim(*content).empty() ? "(empty)" : std::string(trim(*content));
}

std::string readable_value(const Location& where, const Content& content, const TargetNode& target) {
  const std::optional<CgroupFile> file = target.cgroup_file_at(where);
  if (file == CgroupFile::cpus && content && trim(*content).empty()) return "all";
  const std::optional<std::int64_t> number = file && content ? host::parse_number(*file, *content) : std::nullopt;
  if (!number) return raw_value(where, content);
  const auto amount = static_cast<double>(*number);
  switch (*file) {
    case CgroupFile::quota:
      if (*number == host::unlimited) return "none";
      return cpus_text(amount / static_cast<double>(period_for_quota(*content, where.cgroup, target)));
    case CgroupFile::memory:
    case CgroupFile::memory_and_swap: return *number == host::unlimited ? "none" : approximate_bytes(*number);
    case CgroupFile::period:
    case CgroupFile::burst: return fmt::format("{:g}ms", amount / 1000);
    case CgroupFile::idle: return *number == 0 ? "no" : "yes";
    default: return raw_value(where, content);
  }
}

}  // namespace koord::hook
