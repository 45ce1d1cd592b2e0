// The expected values are those of Koordinator's TestAllocateDistributeEvenly and TestResourceManagerGetTopologyHint.
#include "sim/koordinator/numa_picker.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

namespace koord::sim {
namespace {

constexpr NumaSet first_only = 1, both = 3;

/// Two NUMA nodes of 26 cores, each with two threads, and one pod that runs there.
class TwoSockets {
 public:
  TwoSockets(std::string_view cpus = "", std::int64_t in_first = 0, std::int64_t in_second = 0, double ratio = 1) {
    koordinator::CpuTopology topology;
    for (int id = 0; id < 104; ++id)
      topology.cpus.push_back({.id = id, .core = id / 2, .socket = id / 52, .node = id / 52});
    node_.set_topology(topology);
    node_.amplification = ratio;
    for (int id = 0; id < 2; ++id)
      node_.zones[id] = {{"cpu", node_.amplified(52'000)}, {"hugepages-1Gi", 4}, {"memory", 128}};
    taken_.all = *CpuSet::parse(cpus);
    taken_.by_numa_node = {{0, {{"cpu", in_first * 1000}}}, {1, {{"cpu", in_second * 1000}}}};
  }

  void use(const std::string& resource, std::int64_t in_each) {
    for (auto& [id, amounts] : taken_.by_numa_node) amounts[resource] = in_each;
  }

  /// The cpuset, and the millicores from each NUMA node.
  std::string allocated(const CpuRequest& cpus, const NumaAmounts& request, NumaSet among) const {
    const auto allocation = NumaPicker(node_, taken_, cpus, request).allocate(among);
    if (!allocation) return "none";
    std::string text = allocation->cpus.text();
    for (const auto& [id, amounts] : allocation->by_numa_node) text += fmt::format(" {}:{}", id, amounts.at("cpu"));
    return text;
  }

  std::vector<NumaSet> hints(const CpuRequest& cpus, const NumaAmounts& request) const {
    return NumaPicker(node_, taken_, cpus, request).hints();
  }

 private:
  NodeCpus node_;
  TakenCpus taken_;
};

constexpr CpuRequest four_of_cores{4, CpuBindPolicy::full_pcpus, true};
constexpr CpuRequest four_threads{4, CpuBindPolicy::spread_by_pcpus, true};

NumaAmounts millicores(std::int64_t count) { return {{"cpu", count}}; }

TEST_CASE("a request is spread evenly over its NUMA nodes") {
  const NumaAmounts four = millicores(4000);
  CHECK(TwoSockets().allocated({}, {{"cpu", 4000}, {"koordinator.sh/gpu-memory", 10}}, both) == " 0:2000 1:2000");
  CHECK(TwoSockets().allocated({}, millicores(108'000), both) == "none");
  CHECK(TwoSockets().allocated(four_of_cores, four, both) == "0-1,52-53 0:2000 1:2000");
  CHECK(TwoSockets("4-101", 48, 50).allocated(four_of_cores, four, both) == "0-1,102-103 0:2000 1:2000");
  CHECK(TwoSockets("1,3,5,7-104", 48, 52).allocated(four_of_cores, four, first_only) == "none");
  CHECK(TwoSockets().allocated(four_threads, four, both) == "0,2,52,54 0:2000 1:2000");
  CHECK(TwoSockets("1,3,5,7-101,103", 48, 50).allocated(four_threads, four, both) == "0,2,4,102 0:3000 1:1000");
  CHECK(TwoSockets("4-100", 48, 49).allocated(four_threads, four, both) == "0,2,101-102 0:2000 1:2000");
  CHECK(TwoSockets("1,3,5,7-97,103", 48, 47)
            .allocated({5, CpuBindPolicy::spread_by_pcpus, true}, millicores(5000), both) ==
        "0,2,4,98,100 0:3000 1:2000");
  CHECK(TwoSockets("4-104", 48, 52).allocated(four_threads, four, both) == "none");
  CHECK(TwoSockets("", 0, 0, 1.5).allocated(four_threads, four, both) == "0,2,52,54 0:2000 1:2000");
  CHECK(TwoSockets("1,3,5,7-101", 48, 50, 1.5).allocated(four_threads, four, both) == "0,2,4,102 0:3000 1:1000");
  CHECK(TwoSockets("0-49,52-101", 50, 50, 1.5).allocated({}, millicores(3500), both) == " 0:1750 1:1750");
}

TEST_CASE("a hint is a set of NUMA nodes in which the request can be met") {
  using Sets = std::vector<NumaSet>;
  const NumaAmounts four = millicores(4000);
  CHECK(TwoSockets().hints(four_of_cores, four) == Sets{1, 2, 3});
  CHECK(TwoSockets("4-104", 48, 52).hints(four_of_cores, four) == Sets{1});
  CHECK(TwoSockets("1,3,5,7-104", 48, 52).hints(four_of_cores, four).empty());
  CHECK(TwoSockets().hints(four_threads, four) == Sets{1, 2, 3});
  CHECK(TwoSockets("1,3,5,7-104", 48, 52).hints(four_threads, four) == Sets{1});
  CHECK(TwoSockets("4-104", 48, 52).hints(four_threads, four).empty());
  CHECK(TwoSockets("0-49,52-101", 50, 50, 1.5).hints({}, four) == Sets{3});
  TwoSockets without_pages("", 4, 4);
  without_pages.use("memory", 120);
  without_pages.use("hugepages-1Gi", 4);
  CHECK(without_pages.hints({}, {{"cpu", 4000}, {"hugepages-1Gi", 4}, {"memory", 4}}).empty());
}

}  // namespace
}  // namespace koord::sim
