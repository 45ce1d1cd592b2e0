#include "hook/gates/hooks.hpp"

#include <doctest/doctest.h>

namespace koord::hook {
namespace {

namespace annotation = koordinator::annotation;

CpuSet cpu_list(std::string_view text) { return CpuSet::parse(text).value(); }

/// A node whose kernel can do everything, with CPUs 0-3 on NUMA node 0 and 4-7 on node 1.
struct HookFixture {
  NodeState node{.kernel = {.bvt = true, .cpu_idle = true, .cookies = host::CookieSupport::works}};
  Inputs inputs;
  Pod pod{.ns = "shop", .name = "web", .uid = "u", .kube_qos = KubeQos::burstable, .containers = {{.name = "main"}}};
  Diagnostics diagnostics;

  void enable(const std::string& gates) { node.settings.feature_gates = parse_feature_gates({"AllBeta=false", gates}); }

  void enable_classes(CpuPolicy policy) {
    node.slo.cpu_policy = policy;
    node.slo.ls.cpu = default_cpu_qos(QosClass::ls);
    node.slo.be.cpu = default_cpu_qos(QosClass::be);
  }

  void add_neighbour(QosClass qos, const std::string& cpus) {
    Pod& neighbour = inputs.pods.emplace_back(Pod{.name = cpus, .uid = cpus, .qos = qos});
    neighbour.take_annotation(annotation::resource_status, R"({"cpuset": ")" + cpus + "\"}");
  }

  Desired run(Level level, Trigger trigger = Trigger::reconcile) {
    CpuFacts facts;
    for (int id = 0; id < 8; ++id) facts.cpus.push_back({.id = id, .core = id, .node = id / 4});
    node.pools = work_out_pools(inputs, list_of(inputs.pods), facts, diagnostics);
    const Container* container = level == Level::container ? &pod.containers.front() : nullptr;
    return run_hooks({.node = node, .level = level, .trigger = trigger, .pod = &pod, .container = container},
                     diagnostics);
  }

  std::string cpus() { return run(Level::container).cpus.value().value.text(); }
};

TEST_CASE("a feature gate that is named counts before its group") {
  const FeatureGates defaults = parse_feature_gates({});
  CHECK(defaults.enabled == std::vector<std::string_view>{"BatchResource", "CPUSetAllocator", "GroupIdentity"});
  const FeatureGates gates = parse_feature_gates({"CoreSched=false, AllAlpha=true", "AllBeta=0,BatchResource=T"});
  CHECK(gates.is_on("TerwayQoS"));
  CHECK(gates.is_on("BatchResource"));
  CHECK(!gates.is_on("CoreSched"));
  CHECK(!gates.is_on("GroupIdentity"));
  CHECK_THROWS_AS(parse_feature_gates({"CoreSched"}), Error);
}

TEST_CASE_FIXTURE(HookFixture, "BatchResource sums a BE pod's containers, and one without a limit lifts the pod's") {
  enable("BatchResource=true");
  pod.containers = {{.name = "a", .batch = BatchResources{500, 1000, 100}},
                    {.name = "b", .batch = BatchResources{250, 500, 0}}};
  CHECK(!run(Level::pod).concerns_cgroup());
  pod.qos = QosClass::be;
  const Desired whole = run(Level::pod);
  CHECK(whole.shares.value().value == 768);
  CHECK(whole.quota.value().value == 150000);
  CHECK(whole.memory.value().value == host::unlimited);
  CHECK(run(Level::container).memory.value().value == 100);
  node.ratio = 1.5;
  CHECK(run(Level::container).quota.value().value == 66667);
}

TEST_CASE_FIXTURE(HookFixture, "BatchResource falls back on the annotation, and keeps within the kernel's bounds") {
  enable("BatchResource=true");
  pod.qos = QosClass::be;
  pod.take_annotation(annotation::extended_resource_spec,
                      R"({"containers": {"main": {"limits": {"kubernetes.io/batch-cpu": "1"}}}})");
  const Desired desired = run(Level::container, Trigger::create_container);
  CHECK(desired.shares.value().value == 2);
  CHECK(desired.quota.value().value == 1000);
}

TEST_CASE_FIXTURE(HookFixture, "CPUNormalization only lowers quotas, and only of LS and unpinned pods") {
  enable("CPUNormalization=true");
  pod.containers[0].quota = 200000;
  CHECK(!run(Level::container).quota);
  node.ratio = 0.5;
  CHECK(run(Level::container).quota.value().value == 200000);
  node.ratio = 3;
  CHECK(run(Level::container).quota.value().value == 66667);
  pod.take_annotation(annotation::resource_status, R"({"cpuset": "1"})");
  CHECK(!run(Level::container).quota);
  pod.qos = QosClass::ls;
  CHECK(run(Level::container).quota);
  pod.qos = QosClass::lsr;
  CHECK(!run(Level::container).quota);
}

TEST_CASE_FIXTURE(HookFixture, "CPUSetAllocator keeps LS pods off all pinned CPUs, and BE pods off LSE ones only") {
  enable("CPUSetAllocator=true,BECPUManager=true");
  inputs.node = {.reservation = {.cpus = cpu_list("0")}};
  add_neighbour(QosClass::lsr, "1");
  add_neighbour(QosClass::lse, "2");
  pod.qos = QosClass::ls;
  CHECK(cpus() == "3-7");
  pod.take_annotation(annotation::resource_status, R"({"numaNodeResources": [{"node": 0, "resources": {"cpu": 1}}]})");
  CHECK(cpus() == "3");
  pod.qos = QosClass::be;
  CHECK(cpus() == "1,3");
  CHECK(!run(Level::pod).cpus);
}

TEST_CASE_FIXTURE(HookFixture, "CPUSetAllocator lifts the quota of a pod with CPUs of its own, unless told not to") {
  enable("CPUSetAllocator=true");
  pod.qos = QosClass::lsr;
  pod.take_annotation(annotation::resource_status, R"({"cpuset": "4-5"})");
  CHECK(cpus() == "4-5");
  CHECK(run(Level::pod).quota.value().value == host::unlimited);
  node.settings.keeps_quota_with_cpuset = true;
  CHECK(!run(Level::pod).quota);
}

TEST_CASE_FIXTURE(HookFixture, "a malformed annotation stops only the hook that reads it") {
  enable("CPUSetAllocator=true,GroupIdentity=true");
  enable_classes(CpuPolicy::group_identity);
  pod.take_annotation(annotation::resource_status, "{");
  const Desired desired = run(Level::container);
  CHECK(!desired.cpus);
  CHECK(desired.bvt.value().value == 2);
  REQUIRE(first_problem(diagnostics) != nullptr);
  CHECK(first_problem(diagnostics)->hook == "CPUSetAllocator");
  CHECK(first_problem(diagnostics)->subject == "pod shop/web");
}

TEST_CASE_FIXTURE(HookFixture, "GroupIdentity goes by the class, and only an LS pod may override it") {
  enable("GroupIdentity=true");
  enable_classes(CpuPolicy::group_identity);
  pod.take_annotation(annotation::cpu_qos, R"({"enable": true, "groupIdentity": 1})");
  CHECK(run(Level::pod).bvt.value().value == 2);
  pod.kube_qos = KubeQos::best_effort;
  CHECK(run(Level::pod).bvt.value().value == -1);
  pod.qos = QosClass::ls;
  CHECK(run(Level::pod).bvt.value().value == 1);
  CHECK(run(Level::container).cookie.value().value == std::nullopt);
}

TEST_CASE_FIXTURE(HookFixture, "CoreSched gives each group a cookie, and clears bvt values") {
  enable("CoreSched=true");
  enable_classes(CpuPolicy::core_sched);
  pod.core_sched_group = "team";
  CHECK(run(Level::container).cookie.value().value == "team-expeller");
  CHECK(run(Level::container).bvt.value().value == 0);
  pod.qos = QosClass::be;
  CHECK(run(Level::container).cookie.value().value == "team");
  pod.core_sched_policy = "exclusive";
  CHECK(run(Level::container).cookie.value().value == "u");
  pod.core_sched_policy = "none";
  CHECK(run(Level::container).cookie.value().value == std::nullopt);
  CHECK(!run(Level::container, Trigger::create_container).cookie);
}

TEST_CASE_FIXTURE(HookFixture, "GPUEnvInject asks for an empty cache only for a shared GPU under the monitor") {
  enable("GPUEnvInject=true,HamiCoreVGPUMonitor=true");
  pod.uses_hami = true;
  pod.devices.value = {.gpus = {{.minor = 3, .memory = 1024, .memory_ratio = 100}}};
  CHECK(run(Level::container).environment.at(0).value.value == "3");
  CHECK(run(Level::container).mounts.empty());
  pod.devices.value->gpus[0].memory_ratio = 50;
  const Mount cache = run(Level::container).mounts.at(0).value;
  CHECK(cache.source == "/usr/local/vgpu/containers/u_main");
  CHECK(cache.is_empty_dir);
  pod.containers[0].name = "../x";
  CHECK(run(Level::container).mounts.empty());
  CHECK(first_problem(diagnostics) != nullptr);
}

TEST_CASE_FIXTURE(HookFixture, "TerwayQoS turns shares of the bandwidth into bytes, and removes its files when off") {
  enable("TerwayQoS=true");
  const auto global_file = [&] {
    return run_hooks({.node = node, .level = Level::node}, diagnostics).files.at(0).value;
  };
  CHECK(global_file().content == std::nullopt);
  node.slo.uses_terway = true;
  node.slo.total_bandwidth = 8000;
  node.slo.be.network.egress_limit = {.amount = 40};
  CHECK(global_file().content.value().find("offline_l2_tx_bps_max 400\n") != std::string::npos);
}

}  // namespace
}  // namespace koord::hook
