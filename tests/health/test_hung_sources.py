"""Whichever source never answers, a sweep ends, and the check that needs it is not ok."""
import json
import os
import shutil
import subprocess

import pytest

from health.node_tree import NodeTree, by_name

FURTHER_FILES = {
    "proc/pressure/cpu": "some avg10=0.00 avg60=0.00 avg300=0.00 total=0\n",
    "proc/sys/net/netfilter/nf_conntrack_max": "100\n", "proc/sys/net/netfilter/nf_conntrack_count": "1\n",
    "proc/sys/fs/inotify/max_user_instances": "128\n", "proc/sys/fs/inotify/max_user_watches": "8192\n",
    "sys/devices/system/edac/mc/mc0/ce_count": "0\n", "sys/devices/system/edac/mc/mc0/ue_count": "0\n",
    "sys/devices/system/cpu/cpu0/thermal_throttle/core_throttle_count": "0\n",
    "sys/block/md0/md/array_state": "clean\n", "sys/class/net/eth0/carrier_changes": "2\n",
    "etc/kubernetes/pki/none": "", "var/lib/kubelet/pki/none": "", "run/cri.sock": ""}
SOURCES = {
    "proc/loadavg": "load5", "proc/stat": "cpuIdleTime", "proc/meminfo": "freeMemory", "proc/vmstat": "oomKills",
    "proc/diskstats": "deviceIo", "proc/1/net/dev": "bandWidth", "proc/1/mountinfo": "readOnlyMounts",
    "proc/1/stat": "serviceRestarts", "proc/uptime": "linkFlaps", "proc/sys/fs/file-nr": "fileDescriptor",
    "proc/sys/kernel/pid_max": "processNum", "proc/pressure": "pressure", "proc/sys/net": "conntrack",
    "proc/sys/fs/inotify": "inotify", "dev/kmsg": "kernelLog", "sys/devices/system/edac": "memoryErrors",
    "sys/devices/system/cpu": "thermalThrottling", "sys/block": "softwareRaid", "sys/class/net": "linkFlaps",
    "etc/kubernetes": "certificateExpiry", "var/lib/kubelet": "certificateExpiry", "run": "containerRuntime"}
# Nothing ever reads the device, so every call waits until its process ends.
MOUNT_WITHOUT_SERVER = """exec 3<> /dev/fuse; mkdir /run/hung
    mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 none /run/hung; echo; exec sleep infinity"""


def test_each_source(jail, koordctl, tmp_path):
    if not os.path.exists("/dev/fuse"):
        pytest.skip("needs /dev/fuse")
    assert jail.spawn("sh", "-ec", MOUNT_WITHOUT_SERVER, stdout=subprocess.PIPE).stdout.readline() == "\n"
    sweeps = {}
    for number, source in enumerate(SOURCES):
        tree = NodeTree(tmp_path / str(number))
        for path, text in FURTHER_FILES.items():
            tree.write(path, text)
        shutil.move(tree.root / source, tree.root / "replaced")
        (tree.root / source).symlink_to("/run/hung/file")
        config = tree.configure({"containerRuntime": {"endpoint": "/run/cri.sock"}})
        sweeps[source] = jail.spawn(koordctl.path, "health", "--root", tree.root, "--config", config, "--sample", "1ms",
                                    "--timeout", "2s", "-o", "json", stdout=subprocess.PIPE)
    for source, sweep in sweeps.items():
        result = by_name(json.loads(sweep.communicate(timeout=300)[0]))[SOURCES[source]]
        assert result["status"] == "unknown", source
