"""The checks of filesystems, on real mounts."""
import json
import os
import subprocess
import sys

import pytest

from health.node_tree import by_name
from sick_node.node_scenarios import DEAD_FILESYSTEM


def mount_tmpfs(jail, point, options):
    jail.run("mkdir", "-p", point)
    jail.run("mount", "-t", "tmpfs", "-o", options, "none", point)


def readings(result):
    return {reading["subject"]: (reading["status"], reading["value"]) for reading in result["readings"]}


def test_a_full_filesystem(jail, live):
    for point in ("/run/my data", "/var/lib/kubelet/pods/a/volume"):
        mount_tmpfs(jail, point, "size=400k")
        jail.path(f"{point}/filler").write_bytes(bytes(380 << 10))
    jail.run("sh", "-ec", "mkdir /run/the-same-again; mount --bind '/run/my data' /run/the-same-again")
    result = live({"mountpointStorage": True})["mountpointStorage"]
    assert readings(result)["/run/my data"] == ("critical", 95)
    assert not readings(result).keys() & {"/run/the-same-again", "/var/lib/kubelet/pods/a/volume"}

    settings = {"include": ["/run/my*", "/absent"], "overrides": [{"match": "/run/my*", "critical": 99}]}
    assert readings(live({"mountpointStorage": settings})["mountpointStorage"]) == {
        "/run/my data": ("warning", 95), "/absent": ("unknown", None)}


def test_no_inodes_left(jail, live):
    mount_tmpfs(jail, "/run/data", "nr_inodes=4")
    jail.run("touch", "/run/data/a", "/run/data/b", "/run/data/c")
    result = live({"mountpointInode": {"include": "/run/data"}})["mountpointInode"]
    assert (result["status"], result["message"]) == ("critical", "/run/data has 0 of 4 inodes free")


def test_a_filesystem_without_inodes_still_has_its_space_judged(jail, live):
    mount_tmpfs(jail, "/run/data", "size=4k,nr_inodes=0")
    jail.path("/run/data/filler").write_text("x")
    results = live(dict.fromkeys(["mountpointInode", "mountpointStorage"], {"include": "/run/data"}))
    assert results["mountpointInode"]["message"] == "/run/data (tmpfs) has no limit on inodes"
    assert results["mountpointStorage"]["status"] == "critical"


def test_a_mount_that_is_covered_is_not_judged_by_its_cover(jail, live):
    mount_tmpfs(jail, "/run/data/inner", "size=4k")
    mount_tmpfs(jail, "/run/data", "size=4k")
    assert readings(live({"mountpointStorage": {"include": "/run/data*"}})["mountpointStorage"]) == {
        "/run/data": ("ok", 0)}


def test_a_filesystem_that_turns_read_only_under_its_mount(jail, live):
    mount_tmpfs(jail, "/run/data", "size=4k")
    jail.run("sh", "-ec", "mkdir /run/handle; mount --bind /run/data /run/handle")
    config = {"readOnlyMounts": {"include": "/run/data"}}
    assert live(config)["readOnlyMounts"]["status"] == "ok"
    jail.run("mount", "-o", "remount,ro", "/run/handle")
    assert live(config)["readOnlyMounts"]["message"].endswith("was mounted writable, and is now read-only")


def test_from_a_container_with_the_node_under_root(jail, live):
    mount_tmpfs(jail, "/run/data", "size=4k")
    jail.path("/run/data/filler").write_text("x")
    # Its own processes, network and mounts, with a /run/data of its own that is empty.
    container = ["unshare", "--mount", "--net", "--pid", "--fork", "sh", "-ec", """
        mkdir /var/log/host; mount --rbind / /var/log/host; mount -t proc none /proc; mount -t tmpfs none /run/data
        exec "$@" """, "sh"]
    results = live({"mountpointStorage": {"include": "/run/data"}}, "--root", "/var/log/host", under=container)
    assert readings(results["mountpointStorage"]) == {"/run/data": ("critical", 100)}


@pytest.fixture
def swallowed_calls(jail):
    """Mounts the dead filesystem on /run/dead. Calling it ends that, and tells how many calls were blocked."""
    if not os.path.exists("/dev/fuse"):
        pytest.skip("needs /dev/fuse")
    server = jail.spawn(sys.executable, DEAD_FILESYSTEM, "/run/dead", stdout=subprocess.PIPE)
    assert server.stdout.readline() == "mounted\n"

    def count():
        server.kill()
        return server.stdout.read().count("statfs")

    return count


def test_a_hung_mount_is_named_and_runs_do_not_pile_up_on_it(swallowed_calls, live):
    for _ in range(2):
        results = live({"mountpointStorage": {"include": "/run*"}, "mountpointInode": True, "processNum": True},
                       timeout="2s")
        assert results["mountpointStorage"]["message"] == "/run/dead does not answer (fuse.dead from server)"
        assert readings(results["mountpointStorage"])["/run"][0] == results["processNum"]["status"] == "ok"
        assert readings(results["mountpointInode"])["/run/dead"] == ("unknown", None)
    assert swallowed_calls() == 1


def test_a_hung_mount_of_one_check_does_not_hold_up_the_other(swallowed_calls, live):
    results = live({"mountpointInode": {"include": "/run/dead"}, "mountpointStorage": {"include": "/run"}},
                   timeout="2s")
    assert (results["mountpointInode"]["status"], results["mountpointStorage"]["status"]) == ("unknown", "ok")


def test_a_daemon_keeps_one_probe_on_a_hung_mount_and_sees_it_return(swallowed_calls, jail, koordctl):
    watch = jail.spawn(koordctl.path, "health", "--only", "mountpointInode", "--watch", "--interval", "10ms",
                       "--timeout", "1500ms", "-o", "json", stdout=subprocess.PIPE)

    def message():
        results = by_name(json.loads(watch.stdout.readline()))
        return next(it["message"] for it in results["mountpointInode"]["readings"] if it["subject"] == "/run/dead")

    assert all("does not answer" in message() for _ in range(5))
    assert swallowed_calls() == 1
    assert any("not connected" in message() for _ in range(1000))
