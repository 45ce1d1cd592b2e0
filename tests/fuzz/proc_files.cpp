// Every parser of a file in /proc, /sys or a cgroup gets the same text.
#include "host/cgroup_files.hpp"
#include "host/device_stats.hpp"
#include "host/kernel_log.hpp"
#include "host/mount_table.hpp"
#include "host/system_stats.hpp"
#include "host/task_stat.hpp"
#include "target.hpp"

void koord::fuzz::proc_files(std::string_view bytes) {
  using namespace host;
  if (const auto load = parse_loadavg(bytes)) require(load->five >= 0, "a load is not negative");
  if (const auto times = parse_cpu_times(bytes))
    require(times->ticks.size() == CpuTimes::columns, "no column is missing");
  if (const auto memory = parse_meminfo(bytes)) require(memory->total_bytes > 0, "memory can be divided by");
  if (const auto mounts = parse_mountinfo(bytes)) {
    require(reachable_mounts(*mounts).size() <= mounts->size(), "no mount is made up");
  }
  for (const auto& record : {parse_kernel_record(bytes), parse_syslog_line(bytes)}) {
    require(!record || record->since_boot.count() >= 0, "a record is not older than the boot");
  }
  has_full_privileges(bytes);
  parse_pressure(bytes);
  parse_file_nr(bytes);
  parse_single_counter(bytes);
  parse_conntrack_entries(bytes);
  find_counter(bytes, "oom_kill");
  parse_diskstats(bytes);
  parse_net_dev(bytes);
  parse_link_speed(bytes);
  parse_task_stat(bytes);
  parse_open_files_limit(bytes);
  count_inotify_watches(bytes);
  parse_period(bytes);
  for (const std::string_view file : {"cpu.max", "cpu.weight", "memory.max", "cpuset.cpus"}) {
    const CgroupFile kind = cgroup_file_named(file, CgroupVersion::v2).value();
    parse_number(kind, bytes);
    const std::string_view half = bytes.substr(bytes.size() / 2);
    require(same_value(kind, bytes, half) == same_value(kind, half, bytes), "sameness goes both ways");
  }
}
