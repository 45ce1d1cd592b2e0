"""GroupIdentity and CoreSched. No kernel at hand has bvt; real cookies are in tests/system."""
import pytest

from mocks.node_tree import TIERS
from mocks.objects import cpu_qos, node, node_slo, pod

BVT = "cpu.bvt_warp_ns"
IDENTITY_SWITCH, COOKIE_SWITCH = "/proc/sys/kernel/sched_group_identity_enabled", "/proc/sys/kernel/sched_core"
GROUP, POLICY = "koordinator.sh/core-sched-group-id", "koordinator.sh/core-sched-policy"
EVERY_CLASS = ("lsr", "ls", "be")


@pytest.fixture
def anolis(make_node):
    return make_node(bvt=True)


def test_each_level_gets_its_classes_identity(anolis):
    job = pod("job", "BE")
    anolis.apply(job, cpu_qos(*EVERY_CLASS))
    assert [anolis.read(anolis.tier(tier), BVT) for tier in TIERS] == ["0", "2", "-1"]
    assert [anolis.value(job, name, BVT) for name in ("", "sandbox", "main")] == ["-1"] * 3


@pytest.mark.parametrize("subject, value", [
    (pod("p", "LSR", kube_qos="Guaranteed"), "0"),
    (pod("p", kube_qos="Guaranteed"), "2"),
    (pod("p", "LS", annotations={"koordinator.sh/cpuQOS": {"groupIdentity": -1}}), "0"),
    (pod("p", "LS", annotations={"koordinator.sh/cpuQOS": {"enable": True, "groupIdentity": -1}}), "-1"),
    (pod("p", annotations={"koordinator.sh/cpuQOS": {"enable": True, "groupIdentity": -1}}), "2")])
def test_a_pods_identity_when_only_ls_is_enabled(anolis, subject, value):
    anolis.write(anolis.cgroup(anolis.start(subject)), BVT, 1)
    anolis.apply(subject, cpu_qos("ls"))
    assert anolis.value(subject, "", BVT) == value


def test_host_applications_get_their_class(anolis):
    slo = cpu_qos(*EVERY_CLASS)
    slo["spec"]["hostApplications"] = [
        {"name": "nginx", "qos": "LS"}, {"name": "absent", "qos": "LS"},
        {"name": "yarn", "qos": "BE", "cgroupPath": {"base": "KubepodsBesteffort", "relativePath": "yarn/"}}]
    for cgroup in ("host-latency-sensitive/nginx", "kubepods/besteffort/yarn"):
        anolis.make_cgroup(cgroup)
    anolis.write("host-latency-sensitive/nginx", "cpuset.cpus", 3)
    anolis.apply(slo)
    assert [anolis.read("host-latency-sensitive/nginx", file) for file in (BVT, "cpuset.cpus")] == ["2", "0-15"]
    assert anolis.read("kubepods/besteffort/yarn", BVT) == "-1"
    assert not anolis.path("/sys/fs/cgroup/cpu/host-latency-sensitive/absent").exists()


def test_a_kernel_without_the_feature_is_reported_and_nothing_is_applied(v1):
    result = v1.apply(pod("job", "BE"), cpu_qos(*EVERY_CLASS), exit_code=1)
    assert result["changes"] == []
    assert [(note["kind"], note["gate"]) for note in result["notes"]] == [("unsupported", "GroupIdentity")]


def test_only_a_node_slo_turns_a_class_off(make_node):
    tree, job, gates = make_node(version=2, bvt=True), pod("job", "BE"), "CoreSched=true,TerwayQoS=true"
    slo = cpu_qos("be")
    slo["spec"]["resourceQOSStrategy"]["policies"]["netQOSPolicy"] = "terway-qos"
    tree.apply(job, slo, gates=gates)
    tree.write(tree.tier("BestEffort"), "cpu.idle", 1)
    assert tree.apply(job, gates=gates)["changes"] == []
    changes = tree.apply(job, node_slo({}), gates=gates)["changes"]
    assert {change["gate"] for change in changes} == {"GroupIdentity", "CoreSched", "TerwayQoS"}


def test_so_does_an_api_server_that_has_none(anolis, kubelet):
    anolis.apply(cpu_qos("be"))
    anolis.give(node())
    kubelet.pods = []
    anolis.run("apply", "--kubeconfig", kubelet.kubeconfig, "--kube-node=node1")
    assert anolis.read(anolis.tier("BestEffort"), BVT) == "0"


def test_the_two_schedulers_are_never_on_together(anolis):
    def steps(policy):
        result = anolis.apply(cpu_qos("be", policy=policy), gates="CoreSched=true")
        return [(change["path"].split("/")[-1], change["to"]) for change in result["changes"]]

    anolis.put(IDENTITY_SWITCH, "0")
    anolis.put(COOKIE_SWITCH, "1")
    assert steps("groupIdentity") == [("sched_core", "0"), ("sched_group_identity_enabled", "1"), (BVT, "-1")]
    assert steps("coreSched") == [(BVT, "0"), ("sched_group_identity_enabled", "0"), ("sched_core", "1")]


def test_core_scheduling_stays_off_if_group_identity_will_not_go(anolis):
    anolis.put(COOKIE_SWITCH, "0")
    anolis.write(anolis.tier("BestEffort"), BVT, -1)
    anolis.refuse_writes(anolis.tier("BestEffort"), BVT)
    anolis.apply(cpu_qos("be", policy="coreSched"), gates="CoreSched=true", exit_code=1)
    assert anolis.path(COOKIE_SWITCH).read_text().strip() == "0"


def test_nothing_is_written_while_no_class_is_enabled_and_the_switch_is_off(anolis):
    anolis.put(IDENTITY_SWITCH, "0")
    anolis.write(anolis.tier("Burstable"), BVT, 2)
    assert anolis.apply(node_slo({}))["changes"] == []


def test_idle_classes_need_the_core_sched_policy(v2):
    def idle(policy):
        v2.apply(cpu_qos("be", policy=policy, schedIdle=1), gates="CoreSched=true,GroupIdentity=false")
        return [v2.read(v2.tier(tier), "cpu.idle") for tier in TIERS]

    assert idle("coreSched") == ["0", "0", "1"]
    assert idle("groupIdentity") == ["0", "0", "0"]


def test_cookie_groups(koordctl, v2):
    v2.give(pod("a", "LS", labels={GROUP: "web"}), pod("b", "LS"), pod("c", "BE", labels={POLICY: "exclusive"}),
            pod("d", "LS", labels={POLICY: "none"}), pod("e", "SYSTEM"), cpu_qos(*EVERY_CLASS, policy="coreSched"))
    plan = koordctl.json("hook", "plan", "-f", v2.input, "--assume", "v2-systemd", "--feature-gates=CoreSched=true")
    assert {change["subject"]: change["to"].split('"')[1] for change in plan["changes"]
            if change["gate"] == "CoreSched" and "container" in change["subject"]} == {
        "pod default/a, container main": "web-expeller", "pod default/b, container main": "-expeller",
        "pod default/c, container main": "c-uid"}


def test_a_plain_trees_process_ids_get_no_cookie(v2):
    result = v2.apply(pod("job", "BE"), cpu_qos("be", policy="coreSched"), gates="CoreSched=true", exit_code=1)
    assert result["changes"] == []
    assert [note["kind"] for note in result["notes"]] == ["unsupported"]
