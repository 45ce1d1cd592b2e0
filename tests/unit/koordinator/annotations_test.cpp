#include <doctest/doctest.h>

#include "koordinator/node_annotations.hpp"
#include "koordinator/numa.hpp"
#include "koordinator/pod_annotations.hpp"

namespace koord::koordinator {
namespace {

template <typename Annotation>
std::string fault_in_annotation(std::string_view text) {
  try {
    parse_annotation<Annotation>(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

TEST_CASE("the annotations that the scheduler writes are read back unchanged") {
  const ResourceSpec spec{.required = CpuBindPolicy::full_pcpus, .exclusive = CpuExclusivePolicy::pcpu_level};
  CHECK(spec.json() == R"({"requiredCPUBindPolicy":"FullPCPUs","preferredCPUExclusivePolicy":"PCPULevel"})");
  CHECK(parse_annotation<ResourceSpec>(spec.json()) == spec);

  NumaAllocation allocation{*CpuSet::parse("8,0-3")};
  CHECK(allocation.json() == R"({"cpuset":"0-3,8"})");
  allocation.by_numa_node[1] = {{"cpu", 1500}, {"memory", 1 << 30}};
  CHECK(parse_annotation<ResourceStatus>(allocation.json()) == ResourceStatus{allocation.cpus, {1}});
  CHECK(parse_annotation<NumaAllocation>(allocation.json()).value().by_numa_node == allocation.by_numa_node);

  const DeviceAllocations devices{{{.minor = 3, .memory = 1 << 30, .memory_ratio = 25, .id = "GPU-\"3"}}};
  CHECK(parse_annotation<DeviceAllocations>(devices.json()) == devices);
}

TEST_CASE("an empty annotation is absent, and a fault names the key and the path inside it") {
  CHECK(!parse_annotation<ResourceStatus>("").has_value());
  CHECK(fault_in_annotation<ResourceStatus>(R"({"cpuset":"hunter2"})") ==
        "annotation scheduling.koordinator.sh/resource-status: cpuset: is not a CPU list such as 0-3,8");
  CHECK(fault_in_annotation<CpuTopology>(R"({"detail":[{"id":1},{"id":1}]})") ==
        "annotation node.koordinator.sh/cpu-topology: detail[1].id: is listed twice");
}

TEST_CASE("a struct's keys match in any letter case, as in Go, and a map's keys do not") {
  CHECK(parse_annotation<NodeReservation>(R"({"reservedCpus":"0-1"})").value().cpus.text() == "0-1");
  CHECK(parse_annotation<ResourceStatus>(R"({"cpuset":"1","cpuSet":"2"})").value().cpus.text() == "2");
  CHECK(parse_annotation<NodeReservation>(R"({"Resources":{"cpu":"2"}})").value().cpu_count == 2);
  CHECK(parse_annotation<NodeReservation>(R"({"resources":{"CPU":"2"}})").value().cpu_count == 0);
}

TEST_CASE("a resource-status names NUMA nodes only if it allocates CPU on one") {
  const auto numa_nodes = [](const std::string& resource) {
    const std::string text = R"({"numaNodeResources":[{"node":0},{"node":1,"resources":{")" + resource + R"(":"1"}}]})";
    return parse_annotation<ResourceStatus>(text).value().numa_nodes;
  };
  CHECK(numa_nodes("cpu") == std::vector{0, 1});
  CHECK(numa_nodes("kubernetes.io/batch-cpu") == std::vector{0, 1});
  CHECK(numa_nodes("memory").empty());
}

}  // namespace
}  // namespace koord::koordinator
