#include <doctest/doctest.h>

#include "host/device_stats.hpp"
#include "host/mount_table.hpp"
#include "host/system_stats.hpp"
#include "host/task_stat.hpp"

namespace koord::host {

TEST_CASE("a task's name cannot shift the fields after it") {
  const auto stat = parse_task_stat("7 (a) Z 9 (b\n) D 3 7 7 0 -1 2097216 0 0 0 0 0 0 0 0 20 0 5 0 1234 4096 88 0\n");
  REQUIRE(stat);
  CHECK(stat->name == "a) Z 9 (b\n");
  CHECK(stat->state == 'D');
  CHECK(stat->parent == 3);
  CHECK(stat->is_kernel_thread);
  CHECK(stat->threads == 5);
  CHECK(stat->start_ticks == 1234);
  CHECK(stat->resident_pages == 88);
  CHECK(!parse_task_stat("7 (cut) S 1 7"));
}

TEST_CASE("a disk's completed requests include discards and flushes") {
  const auto disks = parse_diskstats("   8       0 sda 1 9 20 9 2 9 40 9 5 600 700 4 9 9 9 8 9\n");
  REQUIRE(disks);
  const DiskStats& disk = disks->at(0);
  CHECK(disk.completed == 1 + 2 + 4 + 8);
  CHECK(disk.sectors == 20 + 40);
  CHECK(disk.in_flight == 5);
  CHECK(disk.busy_ms == 600);
  CHECK(disk.weighted_ms == 700);
  CHECK(!parse_diskstats("8 0 sda 1 2 3\n"));
}

TEST_CASE("an interface's counter may touch its name") {
  const auto links = parse_net_dev("Inter-| x\n face |y\n  eth0:123456789 1 0 0 0 0 0 0 42 1 0 0 0 0 0 0\n");
  REQUIRE(links);
  CHECK(links->at(0).name == "eth0");
  CHECK(links->at(0).received_bytes == 123456789);
  CHECK(links->at(0).sent_bytes == 42);
}

TEST_CASE("the files about the whole machine") {
  CHECK(parse_meminfo("MemTotal: 8 kB\nMemAvailable: 2 kB\n").value().available_bytes == 2048);
  CHECK(!parse_meminfo("MemTotal: 8 kB\nMemFree: 2 kB\n"));
  CHECK(parse_loadavg("0.10 2.50 0.30 3/456 789\n").value().five == 2.5);
  CHECK(parse_loadavg("0.10 2.50 0.30 3/456 789\n").value().threads == 456);
  CHECK(parse_cpu_times("cpu  1 2 3 4 5 6 7 8 9 10\ncpu0 1\ncpu3 1\nintr 5\n").value().online_cpus == 2);
  CHECK(parse_file_nr("1000\t200\t5000\n").value().used == 800);
  CHECK(parse_conntrack_entries("entries  clashres found\n000001ff  00000000 0\n000001ff  00000000 0\n") == 511);
  CHECK(find_counter("oom_kill_other 1\noom_kill 2\n", "oom_kill") == 2);
  const Pressure pressure =
      parse_pressure("some avg10=1.00 avg60=2.00 avg300=3.00 total=4\nfull avg10=5.00 avg60=6.00 avg300=7 total=8\n")
          .value();
  CHECK(pressure.some == 2);
  CHECK(pressure.full == 6);
  CHECK(parse_open_files_limit("Max open files            1024                 524288     files\n") == 1024);
}

TEST_CASE("a mount that another covers is not reachable") {
  const auto mounts = parse_mountinfo(
      "1 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
      "2 1 8:2 / /data/inner rw - ext4 /dev/sda2 rw\n"
      "3 1 8:3 / /data rw shared:1 - ext4 /dev/sda3 rw\n"
      "4 1 8:4 / /my\\040disk rw - ext4  rw\n"
      "5 4 0:5 / /my\\040disk rw - tmpfs none rw\n");
  REQUIRE(mounts);
  std::vector<std::uint64_t> ids;
  for (const Mount& mount : reachable_mounts(*mounts)) ids.push_back(mount.id);
  CHECK(ids == std::vector<std::uint64_t>{1, 3, 5});
  CHECK(mounts->at(3).point == "/my disk");
  CHECK(mounts->at(3).super_options == "rw");
}

TEST_CASE("options and paths match whole") {
  CHECK(has_option("rw,errors=remount-ro,ro", "ro"));
  CHECK(!has_option("rw,errors=remount-ro,root", "ro"));
  CHECK(is_within("/data/a", "/data"));
  CHECK(is_within("/data", "/"));
  CHECK(!is_within("/database", "/data"));
}

}  // namespace koord::host
