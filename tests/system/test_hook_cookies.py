"""Real core-scheduling cookies, read with prctl and not through koordctl."""
import ctypes
import json
import subprocess

import pytest

from mocks.objects import QOS, cpu_qos
from testbed import pod_manifest, wait_for

pytestmark = pytest.mark.vm

GROUP, POLICY = "koordinator.sh/core-sched-group-id", "koordinator.sh/core-sched-policy"
FLAGS = ["--kubelet-url=http://127.0.0.1:10255", "-f", "/run/slo.json"]
GATE = "--feature-gates=CoreSched=true"
READ_COOKIES = ["/usr/bin/python3", "-Sc", """
import ctypes, sys
for pid in sys.argv[1:]:
    cookie = ctypes.c_uint64()
    assert ctypes.CDLL(None).prctl(62, 0, int(pid), 0, ctypes.byref(cookie)) == 0
    print(cookie.value)
"""]


@pytest.fixture(autouse=True)
def core_scheduling():
    if ctypes.CDLL(None).prctl(62, 0, 0, 0, ctypes.byref(ctypes.c_uint64())) != 0:
        pytest.skip("needs a kernel with CONFIG_SCHED_CORE: set KOORD_GUEST_KERNEL")


def test_cookies_are_created_shared_within_a_group_and_cleared(start_testbed, koordctl):
    bed, pids = start_testbed(), {}

    def start(name, qos, **labels):
        bed.create_pod(pod_manifest(name, {QOS: qos} | labels))
        pids[name] = str(bed.container_pid(name))

    def cookies():
        return dict(zip(pids, map(int, bed.run(*READ_COOKIES, *pids.values()).stdout.split())))

    def set_slo(slo):
        bed.path("/run/slo.json").write_text(json.dumps(slo))

    def hook(*arguments):
        return bed.run(koordctl.path, "hook", *arguments).stdout

    slo = cpu_qos("ls", "be", policy="coreSched")
    slo["spec"]["resourceQOSStrategy"]["beClass"]["cpuQOS"]["schedIdle"] = 1
    idle = bed.path("/sys/fs/cgroup/kubepods/besteffort/cpu.idle")
    set_slo(slo)
    start("web1", "LS", **{GROUP: "web"})
    start("web2", "LS", **{GROUP: "web"})
    start("job", "BE", **{POLICY: "exclusive"})
    start("free", "LS", **{POLICY: "none"})
    assert set(cookies().values()) == {0}

    hook("apply", *FLAGS, GATE)
    first = cookies()
    assert first["web1"] == first["web2"] and len({first["web1"], first["job"], 0}) == 3 and first["free"] == 0
    assert idle.read_text() == "1\n"
    assert hex(first["job"]) in hook("show", *FLAGS)
    hook("plan", "--check", *FLAGS, GATE)
    command = bed.run(koordctl.path, "hook", "exec", "--qos", "LS", "--core-sched-group", "web", *FLAGS, "--",
                      *READ_COOKIES, "0")
    assert int(command.stdout) == first["web1"]
    hook("undo")
    assert set(cookies().values()) == {0} and idle.read_text() == "0\n"

    hook("apply", *FLAGS, GATE)
    adopted = cookies()
    bed.start("hook", koordctl.path, "hook", "serve", *FLAGS, GATE, "--enable-runtime-proxy-hook=false")
    start("web3", "LS", **{GROUP: "web"})
    wait_for("the newcomer's cookie", lambda: cookies() == adopted | {"web3": adopted["web1"]})
    set_slo(cpu_qos("ls", "be"))
    wait_for("the cookies to go", lambda: set(cookies().values()) == {0})


def test_commands_of_one_group_share_a_cookie(start_testbed, koordctl):
    bed = start_testbed(node=False)

    def in_group(group, *command):
        return [koordctl.path, "hook", "exec", "--qos", "BE", "--core-sched-group", group, "--", *command]

    first = bed.spawn(*in_group("a", "sh", "-c", '"$@"; cat', "sh", *READ_COOKIES, "0"),
                      stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    cookie = int(first.stdout.readline())
    same, other = (int(bed.run(*in_group(group, *READ_COOKIES, "0")).stdout) for group in "ab")
    assert same == cookie and len({cookie, other, 0}) == 3
