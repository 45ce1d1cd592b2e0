#include <doctest/doctest.h>

#include "sim/koordinator/cpu_picker.hpp"
#include "sim/koordinator/gpu_picker.hpp"

namespace koord::sim {
namespace {

/// On two sockets of one NUMA node and four cores each. A core's two threads have consecutive numbers.
std::string picked_cpus(const CpuRequest& request, std::string_view taken = "", std::string_view by_same_policy = "") {
  koordinator::CpuTopology topology;
  for (int id = 0; id < 16; ++id)
    topology.cpus.push_back({.id = id, .core = id % 8 / 2, .socket = id / 8, .node = id / 8});
  NodeCpus node;
  node.set_topology(topology);
  const std::optional<CpuSet> cpus = pick_cpus(node, {*CpuSet::parse(taken), *CpuSet::parse(by_same_policy)}, request);
  return cpus ? cpus->text() : "none";
}

TEST_CASE("FullPCPUs takes whole cores from one NUMA node, and else a whole socket first") {
  constexpr CpuBindPolicy policy = CpuBindPolicy::full_pcpus;
  CHECK(picked_cpus({4, policy}) == "0-3");
  CHECK(picked_cpus({8, policy}, "0-1") == "8-15");
  CHECK(picked_cpus({12, policy}) == "0-11");
  CHECK(picked_cpus({10, policy}, "0-1") == "2-3,8-15");
}

TEST_CASE("the emptiest NUMA node is preferred, unless the request packs") {
  CHECK(picked_cpus({.count = 2, .policy = CpuBindPolicy::full_pcpus}, "0-1") == "8-9");
  CHECK(picked_cpus({.count = 2, .policy = CpuBindPolicy::full_pcpus, .packs = true}, "0-1") == "2-3");
}

TEST_CASE("SpreadByPCPUs takes one thread of each core") {
  CHECK(picked_cpus({4, CpuBindPolicy::spread_by_pcpus}) == "0,2,4,6");
  CHECK(picked_cpus({.count = 4, .policy = CpuBindPolicy::spread_by_pcpus, .packs = true}, "0,2") == "1,3-4,6");
}

TEST_CASE("an exclusive request keeps off the cores of others like it") {
  CpuRequest request{.count = 2, .policy = CpuBindPolicy::spread_by_pcpus, .packs = true};
  CHECK(picked_cpus(request, "0,2") == "1,3");
  request.exclusive = CpuExclusivePolicy::pcpu_level;
  CHECK(picked_cpus(request, "0,2", "0,2") == "4,6");
}

TEST_CASE("only a required policy refuses broken cores") {
  constexpr std::string_view one_thread_of_each = "0,2,4,6,8,10,12,14";
  CHECK(picked_cpus({2, CpuBindPolicy::full_pcpus, false}, one_thread_of_each) == "1,3");
  CHECK(picked_cpus({2, CpuBindPolicy::full_pcpus, true}, one_thread_of_each) == "none");
}

/// Four cards of 1,000 bytes. With a topology, each two share a PCIe switch and a NUMA node.
struct FourGpus {
  explicit FourGpus(bool has_topology) {
    std::vector<NodeGpus::Card> cards;
    for (int minor = 0; minor < 4; ++minor) {
      cards.push_back({.minor = minor, .total = {100, 1000, 100}});
      if (has_topology) cards.back().topology = {minor / 2, std::to_string(minor / 2)};
      free.push_back(cards.back().total);
    }
    node.set_cards(std::move(cards));
  }

  GpuPicker picker(const GpuRequest& request) const { return {node, free, request, strategy, weights}; }

  std::string picked(const GpuRequest& request) const {
    if (const auto [code, reason] = picker(request).verdict(); code != Code::success) return std::string(reason);
    std::string positions;
    for (const GpuShare& share : picker(request).pick()) positions += std::to_string(share.position);
    return positions;
  }

  NodeGpus node;
  std::vector<GpuAmounts> free;
  ScoringStrategy strategy;
  GpuAmounts weights{0, 1, 1};
};

GpuRequest whole_cards(std::int64_t count) { return {count, {100, 0, 100}}; }

TEST_CASE("a share goes to the emptiest card, or with MostAllocated to the fullest that has room") {
  FourGpus gpus(false);
  gpus.free[0] = {10, 100, 10};
  gpus.free[1] = {50, 500, 50};
  const GpuRequest quarter{1, {25, 0, 25}};
  CHECK(gpus.picked(quarter) == "2");
  gpus.strategy.type = ScoringStrategy::Type::most_allocated;
  CHECK(gpus.picked(quarter) == "1");
  CHECK(gpus.picked(whole_cards(3)) == "Insufficient gpu devices");
}

TEST_CASE("a share has its memory both in bytes and in percent") {
  const FourGpus gpus(false);
  CHECK(gpus.picker({1, {0, 0, 25}}).pick().front().amounts == GpuAmounts{0, 250, 25});
  CHECK(gpus.picker({1, {0, 125, 0}}).pick().front().amounts == GpuAmounts{0, 125, 12});
}

TEST_CASE("whole cards come from one PCIe switch, and a single card from a switch that is in use") {
  FourGpus gpus(true);
  gpus.free[0] = {};
  CHECK(gpus.picked(whole_cards(2)) == "23");
  CHECK(gpus.picked(whole_cards(3)) == "123");
  std::swap(gpus.free[0], gpus.free[3]);
  CHECK(gpus.picked(whole_cards(1)) == "2");
}

TEST_CASE("a node that honours its partitions gives whole cards only as one of them") {
  FourGpus gpus(false);
  gpus.node.partitions = {{0b0011, 1}, {0b1100, 1}};
  gpus.node.honours_partitions = true;
  gpus.free[0] = {};
  CHECK(gpus.picked(whole_cards(2)) == "23");
  CHECK(gpus.picked(whole_cards(3)) == "node(s) Unsupported number of GPU requests");
  gpus.free[3] = {};
  CHECK(gpus.picked(whole_cards(2)) == "Insufficient Partitioned GPU Devices");
}

TEST_CASE("a node's GPU score counts one card's worth of the request") {
  // Free afterwards: 4,000 of 4,000 bytes, as the request names none, and 300 of 400 percent.
  CHECK(FourGpus(false).picker(whole_cards(2)).node_score() == (100 + 75) / 2);
}

}  // namespace
}  // namespace koord::sim
