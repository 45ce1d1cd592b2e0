"""explain, top, and the plan as people read it."""
import re

import pytest

from mocks.objects import RATIO, batch, batch_pod, cpu_limit, node, pinned_pod, pod
from testbed import wait_for

JOB = batch_pod("job", main=batch(500, 1500, "1Gi"))
WEB = pod("web", "LS", {"main": {"requests": {"cpu": "250m"}, "limits": {"cpu": "2", "memory": "64Mi"}}})


def rows(text):
    return [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]


def values_of(explanation, name):
    [cgroup] = [cgroup for cgroup in explanation["cgroups"] if cgroup["name"] == name]
    return {value["file"]: value for value in cgroup["values"]}


def suffer(tree, subject, container, throttled=0, kills=0, pressure=None):
    """It has run in 1,000 CFS periods, and lost 10 ms in each of those in which it was throttled."""
    cgroup = tree.cgroup(subject, container)
    time = f"throttled_usec {throttled * 10**4}" if tree.version == 2 else f"throttled_time {throttled * 10**7}"
    tree.write(cgroup, "cpu.stat", f"nr_periods 1000\nnr_throttled {throttled}\n{time}")
    tree.write(cgroup, "memory.events" if tree.version == 2 else "memory.oom_control",
               f"oom_kill_disable 0\noom 9\noom_kill {kills}")
    if pressure is not None:
        tree.put(f"/sys/fs/cgroup/{'' if tree.version == 2 else 'unified/'}{cgroup}/memory.pressure",
                 f"some avg10=99.00 avg60={pressure} avg300=0.00 total=1\n"
                 "full avg10=0.00 avg60=0.00 avg300=0.00 total=0")


def test_a_plan_goes_by_pod_in_peoples_units_and_has_paths_on_request(v1):
    v1.give(v1.enforce_limits(JOB, quota=-1, period=50000), v1.enforce_limits(pinned_pod("db", "2-3"), "main"))
    text = v1.run("plan").stdout
    assert [row[:3] for row in rows(text)] == [
        ["pod default/db"],
        ["whole pod", "CPU limit", "2 CPUs -> none"],
        ["container main", "CPU limit", "2 CPUs -> none"],
        ["container main", "cpuset", "0-15 -> 2-3"],
        ["sandbox", "cpuset", "0-15 -> 2-3"],
        ["pod default/job"],
        ["whole pod", "CPU shares", "1024 -> 512"],
        ["whole pod", "CPU limit", "none -> 1.5 CPUs"],
        ["whole pod", "memory limit", "none -> 1Gi"],
        ["container main", "CPU shares", "1024 -> 512"],
        ["container main", "CPU limit", "none -> 1.5 CPUs"],
        ["container main", "memory limit", "none -> 1Gi"],
        ["container main", "memory+swap limit", "none -> 1Gi"],
        ["11 changes to make."]]
    assert "kubepods" not in text
    assert "/sys/fs/cgroup/cpu/kubepods/besteffort/podjob-uid/cpu.cfs_quota_us: -1 -> 75000" in (
        v1.run("plan", "--paths").stdout)


def test_explain_follows_a_value_from_the_spec_to_the_kernel(v2):
    gates = "CPUNormalization=true"
    v2.enforce_limits(WEB, "main")
    v2.give(WEB, v2.start(JOB), node({RATIO: "2"}))

    def quota():
        value = values_of(v2.json("explain", "web", "-f", v2.input, gates=gates), "main")["cpu.max"]
        settings = [value[key] and value[key]["value"] for key in ("set", "pending")]
        return [value["asked"], value["kubelet"], *settings, value["kernel"], value["drifted"]]

    assert quota() == ["cpu limit 2", "200000 100000", None, "100000", "200000 100000", False]
    v2.run("apply", gates=gates)
    assert quota() == ["cpu limit 2", "200000 100000", "100000", None, "100000", False]
    suffer(v2, WEB, "main", throttled=125, kills=2, pressure=3.5)
    text = v2.run("explain", "default/web", "-f", v2.input, gates=gates).stdout
    assert ["CPU limit", "cpu limit 2", "2 CPUs", "1 CPU", "1 CPU",
            "CPUNormalization: the CPU limit's quota 200000 at the Node's normalization ratio 2"] in rows(text)
    assert ["container main", "throttled in 12% of CFS periods, for 1.2s in all; "
            "pressure in the last minute: CPU -, memory 3.5%, I/O -; 2 OOM kills"] in rows(text)
    assert "job" not in text

    v2.write(v2.cgroup(WEB, "main"), "cpu.max", "max 100000")
    v2.run("pause", "web")
    assert quota() == ["cpu limit 2", "200000 100000", "100000", None, "max 100000", True]


def test_explain_and_top_take_the_daemons_inputs_and_gates(v1, kubelet):
    kubelet.pods = [v1.enforce_limits(WEB, "main"), v1.start(JOB)]
    v1.give(node({RATIO: "2"}))
    v1.serve(kubelet.flag, gates="CPUNormalization=true").wait_for_passes()
    wait_for("the daemon's inputs", v1.journal.with_name("hook-inputs.json").exists)
    value = values_of(v1.json("explain", "web"), "main")["cpu.cfs_quota_us"]
    assert (value["asked"], value["pending"]) == ("cpu limit 2", None) and "ratio 2" in value["set"]["reason"]
    assert values_of(v1.json("explain", "job"), "main")["memory.limit_in_bytes"]["asked"] == "batch-memory limit 1Gi"
    assert [(item["name"], item["qos"], item["gates"]) for item in v1.json("top")["pods"]] == [
        ("default/job", "BE", ["BatchResource"]), ("default/web", "LS", ["CPUNormalization"])]


def test_without_any_list_the_names_come_from_the_kubelets_logs(v2):
    item = v2.start(pod("cache", containers={"main": cpu_limit(1)}))
    cgroup = v2.path(v2.host_path(v2.cgroup(item, "main"), "cpu.max")).parent
    cgroup.rename(cgroup.with_name("cri-containerd-0a1b.scope"))
    v2.put("/var/log/pods/default_cache_cache-uid/my-app/0.log", "")
    v2.put("/var/log/pods/default_ended_ended-uid/main/0.log", "")
    v2.put("/var/log/containers/cache_default_my-app-0a1b.log", "")
    assert [item["name"] for item in v2.json("top")["pods"]] == ["default/cache"]
    assert values_of(v2.json("explain", "cache"), "my-app")["cpu.max"]["kernel"] == "max 100000"
    assert 'did you mean "default/cache"' in v2.run("explain", "cahce", exit_code=2).stderr
    v2.run("explain", "ended", exit_code=2)


@pytest.mark.parametrize("version", [1, 2])
def test_top_puts_kills_first_and_then_the_worst_of_throttling_and_pressure(make_node, version):
    tree = make_node(version=version)
    pods = {name: tree.start(pod(name, containers={"a": {}, "b": {}}))
            for name in ("calm", "throttled", "pressed", "killed", "restarted", "unlisted")}
    for item in pods.values():
        for container in ("", "a", "b"):
            suffer(tree, item, container)
    suffer(tree, pods["throttled"], "a", throttled=100)
    suffer(tree, pods["throttled"], "b", throttled=600)
    suffer(tree, pods["pressed"], "", pressure=30)
    suffer(tree, pods["unlisted"], "", throttled=5)
    for container in ("a", "b"):
        suffer(tree, pods["killed"], container, kills=1)
    if version == 2:
        suffer(tree, pods["killed"], "", kills=2)
    pods["restarted"]["status"]["containerStatuses"][0]["lastState"] = {"terminated": {"reason": "OOMKilled"}}
    tree.give(*list(pods.values())[:-1])

    assert [row[:1] + row[2:5] + row[6:7] for row in rows(tree.run("top", "-f", tree.input).stdout)[1:]] == [
        ["default/killed", "2", "0%", "0s", "-"],
        ["default/restarted", "1", "0%", "0s", "-"],
        ["default/throttled", "0", "60%", "6s", "-"],
        ["default/pressed", "0", "0%", "0s", "30%"],
        ["podunlisted-uid", "0", "0.5%", "50ms", "-"],
        ["default/calm", "0", "0%", "0s", "-"]]
    recent = tree.json("top", "-f", tree.input, "--interval=1ms")["pods"]
    assert recent[0]["name"] == "default/pressed"
    assert {(item["oomKills"], item["throttling"]["throttledPeriods"]) for item in recent} == {(0, 0)}
