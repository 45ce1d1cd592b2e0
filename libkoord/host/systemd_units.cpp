// The properties are those of systemd.resource-control(5), under their names in org.freedesktop.systemd1(5).

#include "host/systemd_units.hpp"

#include <systemd/sd-bus.h>

#include <vector>

namespace koord::host {
namespace {

constexpr std::uint64_t no_value = UINT64_MAX;
constexpr std::int64_t microseconds_per_second = 1'000'000;
/// A reload keeps systemd from answering for a few seconds.
constexpr std::uint64_t call_timeout_microseconds = 10 * microseconds_per_second;

std::int64_t whole_percents(std::int64_t quota, std::int64_t period) { return (quota * 100 + period - 1) / period; }

int append_number(sd_bus_message* call, const char* name, std::uint64_t number) {
  return sd_bus_message_append(call, "(sv)", name, "t", number);
}

int append_quota(sd_bus_message* call, std::int64_t quota, std::int64_t period) {
  if (quota == unlimited) return append_number(call, "CPUQuotaPerSecUSec", no_value);
  // Before version 242, systemd has only the usual period.
  const int result = period == usual_period ? 0 : append_number(call, "CPUQuotaPeriodUSec", period);
  if (result < 0) return result;
  return append_number(call, "CPUQuotaPerSecUSec", whole_percents(quota, period) * (microseconds_per_second / 100));
}

int append_cpus(sd_bus_message* call, const CpuSet& cpus) {
  std::vector<std::uint8_t> mask;
  for (const int cpu : cpus.members()) {
    mask.resize(cpu / 8 + 1);
    mask.back() |= 1 << (cpu % 8);
  }
  int result = sd_bus_message_open_container(call, 'r', "sv");
  if (result >= 0) result = sd_bus_message_append(call, "s", "AllowedCPUs");
  if (result >= 0) result = sd_bus_message_open_container(call, 'v', "ay");
  if (result >= 0) result = sd_bus_message_append_array(call, 'y', mask.data(), mask.size());
  if (result >= 0) result = sd_bus_message_close_container(call);
  return result < 0 ? result : sd_bus_message_close_container(call);
}

int append_property(sd_bus_message* call, CgroupFile file, CgroupVersion version, std::string_view text,
                    std::int64_t period) {
  if (file == CgroupFile::cpus) return append_cpus(call, CpuSet::parse(text).value_or(CpuSet()));
  const std::optional<std::int64_t> number = parse_number(file, text);
  if (!number) return -EINVAL;
  const bool is_v1 = version == CgroupVersion::v1;
  switch (file) {
    case CgroupFile::shares: return append_number(call, is_v1 ? "CPUShares" : "CPUWeight", *number);
    case CgroupFile::quota: return append_quota(call, *number, period);
    case CgroupFile::period: return append_number(call, "CPUQuotaPeriodUSec", *number);
    case CgroupFile::memory:
      return append_number(call, is_v1 ? "MemoryLimit" : "MemoryMax", *number == unlimited ? no_value : *number);
    // The weight 0 stands for "idle".
    case CgroupFile::idle: return append_number(call, "CPUWeight", *number == 1 ? 0 : no_value);
    default: return -EINVAL;
  }
}

}  // namespace

std::string_view unit_of_cgroup(std::string_view cgroup) {
  const std::string_view name = cgroup.substr(cgroup.rfind('/') + 1);
  return name.ends_with(".slice") || name.ends_with(".scope") || name.ends_with(".service") ? name : "";
}

bool has_unit_property(CgroupFile file, CgroupVersion version) {
  if (file == CgroupFile::cpus || file == CgroupFile::idle) return version == CgroupVersion::v2;
  return file == CgroupFile::shares || file == CgroupFile::quota || file == CgroupFile::memory;
}

std::int64_t quota_kept_by_systemd(std::int64_t quota, std::int64_t period) {
  return quota <= 0 || quota > most_quota || period <= 0 ? quota : whole_percents(quota, period) * period / 100;
}

Expected<Systemd> Systemd::connect(const std::string& socket) {
  sd_bus* bus = nullptr;
  int result = sd_bus_new(&bus);
  if (result < 0) return system_error(socket, -result);
  Systemd systemd;
  systemd.bus_.reset(bus, sd_bus_close_unref);
  result = sd_bus_set_address(bus, ("unix:path=" + socket).c_str());
  if (result >= 0) result = sd_bus_start(bus);
  if (result < 0) return system_error(socket, -result);
  return systemd;
}

Expected<void> Systemd::set_property(std::string_view unit, CgroupFile file, CgroupVersion version,
                                     std::string_view text, std::int64_t period) const {
  const std::string name(unit);
  const int until_the_next_boot = 1;
  sd_bus_message* call = nullptr;
  int result =
      sd_bus_message_new_method_call(bus_.get(), &call, "org.freedesktop.systemd1", "/org/freedesktop/systemd1",
                                     "org.freedesktop.systemd1.Manager", "SetUnitProperties");
  if (result >= 0) result = sd_bus_message_append(call, "sb", name.c_str(), until_the_next_boot);
  if (result >= 0) result = sd_bus_message_open_container(call, 'a', "(sv)");
  if (result >= 0) result = append_property(call, file, version, text, period);
  if (result >= 0) result = sd_bus_message_close_container(call);
  sd_bus_error error{};
  if (result >= 0) result = sd_bus_call(bus_.get(), call, call_timeout_microseconds, &error, nullptr);
  if (sd_bus_error_has_name(&error, "org.freedesktop.systemd1.NoSuchUnit")) result = -ENOENT;
  sd_bus_error_free(&error);
  sd_bus_message_unref(call);
  if (result < 0) return system_error(name, -result);
  return {};
}

}  // namespace koord::host
