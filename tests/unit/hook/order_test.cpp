#include <doctest/doctest.h>

#include <map>
#include <random>

#include "base/text.hpp"
#include "hook/plan/plan.hpp"

namespace koord::hook {
namespace {

Change file_change(std::string cgroup, std::string file, std::string from, std::string to) {
  return {{Location::Kind::cgroup_file, std::move(cgroup), std::move(file)}, std::move(from), std::move(to)};
}

Change switch_change(host::Switch which, bool on) {
  return {{Location::Kind::kernel_switch, "", std::string(host::switch_name(which))},
          std::string(host::switch_text(which, !on)),
          std::string(host::switch_text(which, on))};
}

Change cookie_change(std::optional<std::string> group) {
  return {.where = {Location::Kind::cookies, "pod", "cgroup.procs"}, .cookies = {.group = std::move(group)}};
}

std::vector<Change> ordered_for_v1(std::vector<Change> changes) {
  put_in_order(changes, TargetNode(host::CgroupVersion::v1, false));
  return changes;
}

std::string files_in_order(std::vector<Change> changes) {
  std::vector<std::string> files;
  for (const Change& change : ordered_for_v1(std::move(changes))) files.push_back(change.where.file);
  return join(files, " ");
}

TEST_CASE("no write leaves a quota above its parent's, whichever way each moves") {
  const std::string chain[] = {"k", "k/pod", "k/pod/container"};
  std::mt19937 random(7);
  const auto valid_quotas = [&] {
    std::vector<int> quotas(3);
    for (int& quota : quotas) quota = 1000 * static_cast<int>(1 + random() % 5);
    std::ranges::sort(quotas, std::greater<>());
    return quotas;
  };
  for (int turn = 0; turn < 500; ++turn) {
    const std::vector<int> from = valid_quotas();
    const std::vector<int> to = valid_quotas();
    std::map<std::string, int> kernel;
    std::vector<Change> changes;
    for (int level = 0; level < 3; ++level) {
      kernel[chain[level]] = from[level];
      changes.push_back(
          file_change(chain[level], "cpu.cfs_quota_us", std::to_string(from[level]), std::to_string(to[level])));
    }
    std::ranges::shuffle(changes, random);
    for (const Change& change : ordered_for_v1(changes)) {
      kernel[change.where.cgroup] = std::stoi(*change.to);
      REQUIRE(kernel[chain[0]] >= kernel[chain[1]]);
      REQUIRE(kernel[chain[1]] >= kernel[chain[2]]);
    }
  }
}

TEST_CASE("a first limit is set from the bottom up, and lifted from the top down") {
  const auto first_cgroup = [](const char* from, const char* to) {
    const Change pod = file_change("pod", "cpu.cfs_quota_us", from, to);
    const Change container = file_change("pod/c", "cpu.cfs_quota_us", from, to);
    CHECK(ordered_for_v1({pod, container})[0].where == ordered_for_v1({container, pod})[0].where);
    return ordered_for_v1({pod, container})[0].where.cgroup;
  };
  CHECK(first_cgroup("-1", "5000") == "pod/c");
  CHECK(first_cgroup("5000", "-1") == "pod");
}

TEST_CASE("the limit of memory and swap is raised before the memory limit, and lowered after it") {
  const std::string memory = "memory.limit_in_bytes";
  const std::string swap = "memory.memsw.limit_in_bytes";
  CHECK(files_in_order({file_change("c", memory, "4096", "8192"), file_change("c", swap, "4096", "8192")}) ==
        swap + " " + memory);
  CHECK(files_in_order({file_change("c", swap, "8192", "4096"), file_change("c", memory, "8192", "4096")}) ==
        memory + " " + swap);
}

TEST_CASE("a burst never exceeds its quota") {
  const std::string quota = "cpu.cfs_quota_us";
  const std::string burst = "cpu.cfs_burst_us";
  CHECK(files_in_order({file_change("c", quota, "9000", "2000"), file_change("c", burst, "9000", "2000")}) ==
        burst + " " + quota);
  CHECK(files_in_order({file_change("c", burst, "2000", "9000"), file_change("c", quota, "2000", "9000")}) ==
        quota + " " + burst);
}

TEST_CASE("cookies and bvt values are never in use together") {
  using host::Switch;
  CHECK(files_in_order({file_change("pod", "cpu.bvt_warp_ns", "0", "2"), switch_change(Switch::group_identity, true),
                        switch_change(Switch::core_sched, false), cookie_change(std::nullopt)}) ==
        "cgroup.procs sched_core sched_group_identity_enabled cpu.bvt_warp_ns");
  CHECK(
      files_in_order({cookie_change("group"), switch_change(Switch::core_sched, true),
                      switch_change(Switch::group_identity, false), file_change("pod", "cpu.bvt_warp_ns", "2", "0")}) ==
      "cpu.bvt_warp_ns sched_group_identity_enabled sched_core cgroup.procs");
}

TEST_CASE("nested cpusets that both move pass through their unions, and others do not") {
  const std::vector<Change> changes =
      ordered_for_v1({file_change("a", "cpuset.cpus", "0-1", "4-5"), file_change("a/b", "cpuset.cpus", "0", "5"),
                      file_change("ab", "cpuset.cpus", "0", "5")});
  std::map<std::string, Content> intermediates;
  for (const Change& change : changes) intermediates[change.where.cgroup] = change.intermediate;
  CHECK(intermediates["a"] == "0-1,4-5");
  CHECK(intermediates["a/b"] == "0,5");
  CHECK(intermediates["ab"] == std::nullopt);
  CHECK(changes[0].where.cgroup == "a/b");
}

}  // namespace
}  // namespace koord::hook
