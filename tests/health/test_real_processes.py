"""Checks driven to a finding by real processes."""
import ctypes
import json
import struct
import subprocess
import sys

import pytest

from health.node_tree import by_name
from testbed import wait_for

NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
# The checkout may be where only root can go.
AS_NOBODY = ["sh", "-ec", f"""mkdir -p /run/bin; cp "$1" "$1-health" "$(dirname "$1")/../libkoord/libkoord.so" /run/bin
    shift; LD_LIBRARY_PATH=/run/bin exec {' '.join(NOBODY)} /run/bin/koordctl "$@" """, "sh"]


def hold(jail, code):
    """Runs Python in a process named "culprit", which then stays."""
    process = jail.spawn(sys.executable, "-c", "import ctypes, os, resource, socket, time\nlibc = ctypes.CDLL(None)\n"
                         f"libc.prctl(15, b'culprit')\n{code}\nprint(flush=True)\ntime.sleep(600)",
                         stdout=subprocess.PIPE)
    assert process.stdout.readline() == "\n"


def test_zombies(jail, live):
    hold(jail, "for _ in range(60): os.waitid(os.P_PID, os.fork() or os._exit(0), os.WEXITED | os.WNOWAIT)")
    result = live({"zProcessNum": True})["zProcessNum"]
    assert (result["status"], result["value"]) == ("warning", 60)
    assert "60 of parent culprit (pid " in result["message"]


def test_blocked_tasks(jail, live):
    # posix_spawn sleeps uninterruptibly until its child has opened the pipe, which nobody writes to.
    hold(jail, "os.mkfifo('/run/pipe')\nfor _ in range(11):\n  os.fork() or os.posix_spawn("
               "'/bin/true', ['true'], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, '/run/pipe', os.O_RDONLY, 0)])")

    def finding():
        result = live({"dProcessNum": {"include": "culprit"}})["dProcessNum"]
        return result["status"] != "ok" and result

    result = wait_for("the tasks to block", finding)
    assert (result["status"], result["value"]) == ("warning", 11)
    assert "of culprit (pid " in result["message"]


def test_processes_that_come_and_go(jail, live):
    jail.spawn("sh", "-c", "while :; do true & true & true & wait; done")
    for _ in range(10):
        results = live({"zProcessNum": True, "dProcessNum": True, "fileDescriptor": True}, "--sample", "1ms")
        assert {result["status"] for result in results.values()} == {"ok"}


def test_a_process_near_its_limit_on_descriptors(jail, live):
    hold(jail, "resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))\nfor n in range(3, 95): os.dup2(1, n)")
    result = live({"fileDescriptor": True})["fileDescriptor"]
    assert (result["status"], result["value"]) == ("warning", 95)
    assert result["message"].startswith("culprit (pid ")


def test_inotify(jail, live):
    hold(jail, "for _ in range(5): libc.inotify_add_watch(libc.inotify_init(), b'/run', 1)\n"
               "libc.inotify_add_watch(libc.inotify_init(), b'/run', 1)\n"
               "last = libc.inotify_init(); os.dup2(last, 200); os.close(last)")
    result = live({"inotify": {"critical": 0}})["inotify"]
    assert result["status"] == "critical"
    assert "instances: 7 of culprit" in result["message"] and "watches: 6 of culprit" in result["message"]


def test_an_oom_kill(jail, live):
    v2 = jail.path("/sys/fs/cgroup/cgroup.controllers").exists()
    cgroup = "/sys/fs/cgroup/small" if v2 else "/sys/fs/cgroup/memory/small"
    jail.path(cgroup).mkdir()
    limits = {"max": "16M", "swap.max": "0"} if v2 else {"limit_in_bytes": "16M", "swappiness": "0"}
    for name, value in limits.items():
        if jail.path(f"{cgroup}/memory.{name}").exists():
            jail.path(f"{cgroup}/memory.{name}").write_text(value)
    # With no time to look back in the log, only the counter can show it.
    config = {"oomKills": {"lookback": "1ms"}}
    live(config, "--state", "/run/state", "--sample", "1ms")
    hog = jail.run("sh", "-c", f"echo 0 > {cgroup}/cgroup.procs; exec tail /dev/zero", check=False)
    assert hog.returncode == -9
    assert live(config, "--state", "/run/state")["oomKills"]["status"] == "warning"
    if jail.run("dmesg", check=False).returncode == 0:
        assert "of tail" in live({"oomKills": {"lookback": "1m"}}, "--sample", "1ms")["oomKills"]["message"]


def test_traffic_and_busy_cpus(jail, live):
    jail.run("sh", "-ec", "ip link add near type veth peer name far; ip link set near up; ip link set far up")
    hold(jail, "card = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)\ncard.bind(('near', 0))\n"
               "if not os.fork():\n  while True: card.send(bytes(1500))")
    results = live({"bandWidth": {"include": "near", "critical": 0.01}, "cpuIdleTime": {"critical": 99.9}})
    assert results["bandWidth"]["status"] == results["cpuIdleTime"]["status"] == "critical"
    assert results["bandWidth"]["message"].endswith("of 10000 Mbit/s")


def test_the_clock_agrees_with_adjtimex(koordctl):
    unsynchronised, timex = 0x40, ctypes.create_string_buffer(512)
    assert ctypes.CDLL(None).adjtimex(timex) >= 0
    result = koordctl.json("health", "--only", "clockSync")["checks"][0]
    if struct.unpack_from("illlli", timex)[-1] & unsynchronised:
        assert (result["status"], result["message"]) == ("warning", "the clock is not synchronised")
    else:
        assert result["message"].startswith("synchronised")


def test_without_root(jail, live):
    names = ["load5", "freeMemory", "zProcessNum", "dProcessNum", "fileDescriptor", "processNum", "oomKills", "inotify"]
    results = live(dict.fromkeys(names, True), "--sample", "1ms", under=AS_NOBODY)
    assert [name for name, result in results.items() if result["status"] == "unknown"] == ["inotify"]
    assert "needs root" in results["inotify"]["message"]


@pytest.mark.needs("curl")
def test_a_dead_kubelet_is_critical_without_root_too(jail, koordctl):
    jail.run("sh", "-ec", "mkdir -p /var/lib/kubelet/pods; chmod 750 /var/lib/kubelet")
    done = jail.run(*AS_NOBODY, koordctl.path, "health", "--sample", "1ms", "--timeout", "60s", "-o", "json",
                    check=False)
    assert by_name(json.loads(done.stdout))["kubelet"]["status"] == "critical"


def test_hidden_processes_are_not_counted_as_none(jail, live):
    jail.run("mount", "-t", "proc", "-o", "hidepid=2", "none", "/proc")
    result = live({"zProcessNum": True}, under=AS_NOBODY)["zProcessNum"]
    assert result["status"] == "unknown" and "hidepid" in result["message"]


def test_the_kernels_whole_log_is_read_without_its_device(jail, live):
    if jail.run("dmesg", check=False).returncode != 0:
        pytest.skip("needs CAP_SYSLOG")
    jail.run("mount", "-t", "tmpfs", "none", "/dev")
    result = live({"kernelLog": {"lookback": "87600h", "criticalTexts": ["e"]}})["kernelLog"]
    assert result["status"] == "critical"
