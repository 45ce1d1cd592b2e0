#include "sim/framework/node_scan.hpp"

#include <doctest/doctest.h>

#include "base/cpu_set.hpp"
#include "sim/config/config.hpp"
#include "sim/engine/engine.hpp"
#include "small_cluster.hpp"

namespace koord::sim {
namespace {

using Scans = std::vector<std::string>;

/// For each pod in turn, the nodes that the filters were asked about, as a list such as "0-3,8".
Scans scans_of(const kube::Inventory& inventory, Path path) {
  const SettledInput input(inventory, path, {});
  kube::Notes notes;
  const Config config = decode_config({}, {}, notes);
  Engine engine(input, config, {.explains = [](PodId) { return true; }});
  engine.run();
  Scans scans;
  for (const PodId pod : engine.tried_pods()) {
    const Outcome& outcome = *engine.scheduler().outcome_of(pod);
    const AttemptRecord record = engine.scheduler().records().get(outcome.stored_attempts.front());
    CpuSet scanned;
    record.scanned.for_each([&](NodeId node) { scanned.add(static_cast<int>(node)); });
    scans.push_back(scanned.text());
  }
  return scans;
}

void check_scans(const kube::Inventory& inventory, const Scans& expected) {
  CHECK(scans_of(inventory, Path::tuned) == expected);
  CHECK(scans_of(inventory, Path::plain) == expected);
}

TEST_CASE("the share of nodes to find falls with the cluster's size, to 5% and no fewer than 100") {
  CHECK(feasible_nodes_to_find(0, 99) == 99);
  CHECK(feasible_nodes_to_find(0, 150) == 100);
  CHECK(feasible_nodes_to_find(0, 1000) == 420);  // 50 - 8 percent
  CHECK(feasible_nodes_to_find(0, 5000) == 500);  // 50 - 40 percent
  CHECK(feasible_nodes_to_find(0, 6000) == 300);
  CHECK(feasible_nodes_to_find(1, 5000) == 100);
  CHECK(feasible_nodes_to_find(100, 5000) == 5000);
}

// Of 300 nodes, 48% are to be found, which is 144.
TEST_CASE("each scan starts where the last one stopped, and wraps around") {
  check_scans(test::small_cluster(300, 4), {"0-143", "144-287", "0-131,288-299", "132-275"});
}

TEST_CASE("a scan goes past nodes that fail, up to the first feasible node that it does not need") {
  kube::Inventory inventory = test::small_cluster(300, 2);
  for (std::size_t at = 0; at < 300; at += 3) inventory.nodes[at].unschedulable = true;
  // The 144th feasible node is 215, and 216 fails. From 217 on there are 56, and the other 88 end at 131.
  check_scans(inventory, {"0-216", "0-132,217-299"});
}

TEST_CASE("an unplaced pod's message comes with its parts") {
  kube::Inventory inventory = test::small_cluster(2, 1);
  inventory.nodes[0].unschedulable = true;
  inventory.nodes[1].allocatable.set("pods", {});
  const SettledInput input(inventory, Path::tuned, {});
  kube::Notes notes;
  const Config config = decode_config({}, {}, notes);
  Engine engine(input, config, {});
  engine.run();

  const Outcome& outcome = *engine.scheduler().outcome_of(0);
  const std::string counted = "0/2 nodes are available: 1 Too many pods, 1 node(s) were unschedulable.";
  CHECK(outcome.readable_cause() == counted);
  CHECK(outcome.cause() == counted + " no new claims to deallocate,");
  CHECK(outcome.preemption().starts_with("preemption: 0/2 nodes are available: "));
  CHECK(outcome.parts.reasons ==
        std::vector<std::string_view>{"Too many pods", "node(s) were unschedulable", "no new claims to deallocate, "});
}

TEST_CASE("a scan that finds too few goes round once") {
  kube::Inventory inventory = test::small_cluster(300, 2);
  for (std::size_t at = 10; at < 300; ++at) inventory.nodes[at].unschedulable = true;
  check_scans(inventory, {"0-299", "0-299"});
}

}  // namespace
}  // namespace koord::sim
