"""plan, show, doctor and pause, and what they make of bad input."""
import json
import os
import subprocess

import pytest

from mocks.objects import (BATCH_SPEC, RATIO, RESOURCE_STATUS, batch, batch_pod, cpu_qos, node, node_slo, pinned_pod,
                           pod)

JOB = batch_pod("job", main=batch(500, 1000, "1Gi"))


def test_plan_explains_and_writes_nothing(v1):
    v1.give(v1.start(JOB))
    before = v1.snapshot()
    change = v1.json("plan")["changes"][0]
    assert {key: change[key] for key in ("path", "from", "to", "gate", "reason")} == {
        "path": "/sys/fs/cgroup/cpu/kubepods/besteffort/podjob-uid/cpu.shares", "from": "1024", "to": "512",
        "gate": "BatchResource", "reason": "batch-cpu request 500 in all"}
    assert "7 changes to make." in v1.run("plan").stdout
    assert v1.snapshot() == before and not v1.journal.parent.exists()


def test_check_exits_1_on_drift(v1):
    v1.apply(JOB)
    v1.run("plan", "--check")
    v1.write(v1.cgroup(JOB), "cpu.shares", 2)
    v1.run("plan", "--check", exit_code=1)


def test_a_refused_write_is_a_bad_verdict_and_the_rest_are_made(v1):
    target = v1.refuse_writes(v1.cgroup(v1.start(JOB)), "cpu.shares")
    statuses = [change["status"] for change in v1.apply(JOB, exit_code=1)["changes"]]
    assert sorted(statuses) == ["applied"] * 6 + ["refused"]
    assert target.read_text() == "1024\n"


def test_a_paused_pod_keeps_what_the_operator_gave_it(v1):
    v1.apply(JOB)
    v1.run("pause", "default/job")
    v1.write(v1.cgroup(JOB), "cpu.cfs_quota_us", 900000)
    assert v1.apply(JOB)["changes"] == []
    assert "default/job (paused)" in v1.run("show").stdout
    v1.run("resume", "job")
    assert [change["to"] for change in v1.apply(JOB)["changes"]] == ["100000"]


@pytest.mark.parametrize("text", ["{", "[]", '{"cpuset": 3}', '{"cpuset": "3-1"}', '{"cpuset": "0-99999999999"}',
                                  "[" * 100000], ids=lambda text: text[:30])
def test_a_malformed_annotation_affects_only_its_pod(v1, text):
    result = v1.apply(pod("odd", "LSR", annotations={RESOURCE_STATUS: text}), JOB, exit_code=1)
    assert {(note["kind"], note["subject"]) for note in result["notes"]} == {("problem", "pod default/odd")}
    assert v1.value(JOB, "main", "cpu.shares") == "512"


@pytest.mark.parametrize("where", ["uid", "container", "application"])
def test_no_name_leads_a_write_out_of_the_cgroups(v1, where):
    v1.make_cgroup("../../outside")
    job, slo = json.loads(json.dumps(v1.start(JOB))), node_slo({})
    if where == "uid":
        job["metadata"]["uid"] += "/../../../../../outside"
    elif where == "container":
        job["status"]["containerStatuses"][0]["containerID"] = "containerd://../../../../../outside"
    else:
        v1.write("../../outside", "cpuset.cpus", 1)
        slo["spec"]["hostApplications"] = [{"name": "x", "qos": "LS", "cgroupPath": {"parentDir": "../../outside"}}]
    before = v1.snapshot()
    v1.give(job, slo)
    v1.run("apply", exit_code=1)
    assert all(path.startswith("/sys/fs/cgroup/") for path, text in v1.snapshot().items() if before[path] != text)


@pytest.mark.parametrize("item, message", [
    (node({RATIO: "1,5"}), "cpu-normalization-ratio"),
    (cpu_qos("ls", groupIdentity=3), "lsClass.cpuQOS.groupIdentity"),
    (cpu_qos("ls", policy="coresched"), 'did you mean "coreSched"'),
    (node_slo({}) | {"kind": "nodeslo"}, 'did you mean "NodeSLO"'),
    (node_slo({}) | {"kind": "NodeSLOs"}, 'did you mean "NodeSLO"'),
    (node_slo({"resourceQOSStrategy": {"beClass": {"cpuQos": {}}}}), 'did you mean "cpuQOS"'),
    (node_slo({"resourceQOSStrategy": {"lsClass": {"cpuQOS": {"enabled": True}}}}), 'did you mean "enable"'),
    (pod("p") | {"kind": "Pod "}, "is not a kind"),
    (pod("p") | {"apiVersion": "apps/v1"}, "must be v1"),
    (pod("p", "BE", {"a": {"limit": {}}}), 'did you mean "limits"'),
    (node() | {"status": {"capacty": {}}}, 'did you mean "capacity"'),
    (pod("p", "BE", {"a": batch("1 core")}), "Pod default/p")])
def test_bad_input_is_named_and_changes_nothing(v1, item, message):
    v1.give(v1.start(JOB), item)
    before = v1.snapshot()
    assert message in v1.run("apply", exit_code=2).stderr
    assert v1.snapshot() == before


def test_the_node_slos_other_fields_are_no_slips(v1):
    v1.apply(node_slo({"extensions": {"enabled": True}, "newerStrategy": {},
                       "resourceUsedThresholdWithBE": {"cpuEvictPolicy": "x", "cpuSuppressMinPercent": 5},
                       "resourceQOSStrategy": {"systemClass": {}, "beClass": {"memoryQOS": {}, "blkioQOS": {}}}}),
             {"apiVersion": "example.com/v1", "kind": "Mode", "metadata": {"name": "m"}})


DEPLOYMENT = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}}


@pytest.mark.parametrize("verb", ["plan", "apply", "show"])
def test_input_with_nothing_for_the_hooks_is_refused(v1, verb):
    v1.give(DEPLOYMENT)
    assert "Deployment" in v1.run(verb, exit_code=2).stderr
    v1.input.write_text("")
    assert "input.json" in v1.run(verb, exit_code=2).stderr


@pytest.mark.parametrize("words", [["plan"], ["plan", "--check"], ["apply"]])
def test_pods_of_which_none_is_here_are_refused_and_one_that_has_gone_is_not(v1, words):
    v1.apply(JOB)
    v1.give(pod("elsewhere", "LS"))
    assert "none of the input's pods" in v1.run(*words, exit_code=2).stderr
    v1.give(JOB, pod("gone", "LS"))
    v1.run(*words)


def test_a_check_of_nothing_fails(v1):
    v1.give()
    assert "no other value" in v1.run("plan", "--check", exit_code=2).stderr
    v1.apply(JOB)
    assert "every hook off" in v1.run("plan", "--check", gates="AllBeta=false", exit_code=2).stderr
    v1.give(node())
    assert "this node has 1 pod" in v1.run("plan", "--check", exit_code=2).stderr


def test_a_node_name_that_selects_nothing_is_refused(v1):
    v1.give({key: JOB[key] for key in ("apiVersion", "kind", "metadata", "spec")})
    assert 'nothing about the node "n1"' in v1.run("plan", "--node=n1", exit_code=2).stderr


def test_an_add_ons_kind_node_is_not_the_node(v1):
    v1.apply(JOB, node({RATIO: "2"}), node() | {"apiVersion": "longhorn.io/v1beta2", "spec": {"disks": {}}})
    assert v1.value(JOB, "main", "cpu.cfs_quota_us") == "50000"


def test_a_pause_needs_a_pod_that_the_node_knows(v1):
    v1.put("/var/log/pods/shop_checkout_1f0c/main/0.log", "")
    for verb in ("pause", "resume"):
        assert 'did you mean "shop/checkout"' in v1.run(verb, "shop/chekout", exit_code=2).stderr
    assert not v1.journal.parent.exists()
    assert "was not paused" in v1.run("resume", "shop/checkout").stderr
    v1.run("pause", "shop/checkout")
    v1.run("pause", "shop/later", "--force")
    assert "paused: shop/checkout, shop/later" in v1.run("doctor").stdout
    v1.run("resume", "shop/later")


def test_the_example(koordctl):
    plan = koordctl.json("hook", "plan", "-f", koordctl.project / "examples/hook", "--node", "node1",
                         "--feature-gates=CoreSched=true")
    assert {"6-15", "2-5", "200000", 'the cookie of group ""'} <= {change["to"] for change in plan["changes"]}


def test_feature_gates(v1):
    assert v1.apply(JOB, gates="AllBeta=false")["changes"] == []
    assert len(v1.apply(JOB, gates="AllBeta=false,BatchResource=true")["changes"]) == 7
    assert 'did you mean "CoreSched"' in v1.run("plan", gates="CoreShed=true", exit_code=2).stderr
    v1.run("plan", "--check", gates="BECPUEvict=true,CPUBurst=false,Resctrl=false")


def test_a_root_without_cgroups_cannot_be_planned_for(koordctl, v1):
    v1.give(JOB)
    assert "no cgroups" in koordctl("hook", "plan", "-f", v1.input, "--root", v1.root / "sys", exit_code=3).stderr


def test_a_node_that_is_not_at_hand_is_planned_from_manifests(koordctl, v1):
    def placed(item, on):
        del item["status"], item["metadata"]["uid"]
        item["spec"]["nodeName"] = on
        return item

    v1.give(node(name="a") | {"status": {"capacity": {"cpu": "8"}}}, node(name="b"), placed(pod("web", "LS"), "a"),
            placed(pinned_pod("db", "0-1"), "a"), placed(pinned_pod("elsewhere", "2-3"), "b"),
            placed(pod("job", "BE", annotations={BATCH_SPEC: {"containers": {"main": batch(limit=500)}}}), "a"))
    plan = koordctl.json("hook", "plan", "-f", v1.input, "--node", "a")
    values = {(change["subject"], change["path"].split("/")[-1]): change["to"] for change in plan["changes"]}
    assert plan["host"]["assumed"]
    assert values["pod default/web, container main", "cpuset.cpus"] == "2-7"
    assert values["pod default/db, container main", "cpuset.cpus"] == "0-1"
    assert values["pod default/job", "cpu.max"] == "50000"
    assert not any("elsewhere" in subject for subject, _ in values)
    assert "choose one with --node" in v1.run("plan", exit_code=2).stderr
    assert 'the node "c"' in v1.run("plan", "--node", "c", exit_code=2).stderr


def test_show_has_the_live_values(make_node):
    tree = make_node(version=2, bvt=True)
    tree.apply(JOB, cpu_qos("be"))
    job = tree.json("show")["cgroups"][2]["children"][0]
    assert [job[key] for key in ("name", "qos", "weight", "quota", "memory", "bvt")] == [
        "default/job", "BE", "20", "100000", "1073741824", "-1"]
    assert [child["name"] for child in job["children"]] == ["main", "sandbox"]


def test_doctor_says_how_to_fix_what_is_missing(koordctl, v1):
    checks = {check["name"]: check for check in v1.json("doctor")["checks"]}
    assert (checks["cgroups"]["status"], checks["group identity"]["status"]) == ("ok", "unsupported")
    assert all(check["fix"] for check in checks.values() if check["status"] != "ok")
    koordctl("hook", "doctor", "--root", v1.root / "sys", exit_code=1)


@pytest.mark.parametrize("sink", ["closed pipe", "full disk"])
def test_lost_output_is_exit_3_and_what_was_applied_can_be_undone(koordctl, v1, sink):
    v1.give(v1.start(JOB))
    before = v1.snapshot()
    if sink == "closed pipe":
        reader, output = os.pipe()
        os.close(reader)
    else:
        output = os.open("/dev/full", os.O_WRONLY)
    done = subprocess.run([koordctl.path, *v1.arguments("apply")], stdout=output, stderr=subprocess.PIPE, text=True)
    os.close(output)
    assert (done.returncode, "cannot write standard output" in done.stderr) == (3, True)
    v1.run("undo")
    assert v1.snapshot() == before


@pytest.mark.needs("no-sanitizer")
def test_the_one_shot_commands_load_no_network_library(koordctl):
    libraries = subprocess.check_output(["ldd", koordctl.build / "tools/koordctl-hook"], text=True)
    assert "libkoord" in libraries
    assert [name for name in ("grpc", "protobuf", "curl") if name in libraries] == []
