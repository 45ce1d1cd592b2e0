"""A directory tree for --root that describes a healthy node, for tests to spoil."""
import json
import os

FOURTEEN = ["bandWidth", "cpuIdleTime", "cpuRequest", "dProcessNum", "deviceIo", "fileDescriptor", "freeMemory",
            "load5", "memRequest", "mountpointInode", "mountpointStorage", "podNum", "processNum", "zProcessNum"]
UPTIME = 10000
HEALTHY = {
    "proc/loadavg": "0.50 1.00 0.25 2/300 4321\n",
    "proc/stat": "cpu  100 0 100 1000 1000 0 0 0 0 0\n" + "".join(f"cpu{n} 1 0 1 1 1 0 0 0 0 0\n" for n in range(4)),
    "proc/meminfo": "MemTotal: 8388608 kB\nMemFree: 1024 kB\nMemAvailable: 4194304 kB\n",
    "proc/vmstat": "pgfault 7\noom_kill 2\n",
    "proc/uptime": f"{UPTIME}.00 0.00\n",
    "proc/diskstats": "8 0 sda 0 0 0 0 0 0 0 0 0 0 0\n",
    "proc/1/net/dev": "Inter-| Receive | Transmit\n face |bytes|bytes\n eth0:" + " 0" * 16 + "\n",
    # The tree itself lies on a real disk, of unknown fullness, so no mount here is probed.
    "proc/1/mountinfo": "20 1 8:1 / / ro - ext4 /dev/sda1 ro\n",
    "proc/sys/fs/file-nr": "1000\t0\t100000\n",
    "proc/sys/kernel/pid_max": "32768\n",
    "proc/sys/kernel/threads-max": "60000\n",
    "proc/sys/kernel/random/boot_id": "first-boot\n",
    "sys/class/net/eth0/speed": "1000\n",
    "dev/kmsg": "",
}


def stat_line(pid, name, state="S", parent=1, threads=1, pages=10):
    return f"{pid} ({name}) {state} {parent} 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 {threads} 0 {pid} 4096 {pages} 0\n"


class NodeTree:
    def __init__(self, directory):
        self.root = directory / "root"
        self.config = directory / "config.json"
        self.state = directory / "state.json"
        for path, text in HEALTHY.items():
            self.write(path, text)
        self.add_process(1, "init", parent=0)

    def write(self, path, text):
        """At once, as a daemon may be reading."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        (self.root / "partial").write_bytes(os.fsencode(text))
        (self.root / "partial").rename(file)

    def add_process(self, pid, name, **fields):
        self.write(f"proc/{pid}/stat", stat_line(pid, name, **fields))

    def set_free_memory(self, percent):
        self.write("proc/meminfo", f"MemTotal: 1000000 kB\nMemAvailable: {percent * 10000} kB\n")

    def set_load(self, five):
        self.write("proc/loadavg", f"0.50 {five} 0.25 2/300 4321\n")

    def configure(self, config):
        partial = self.config.with_suffix(".partial")
        partial.write_text(config if isinstance(config, str) else json.dumps(config))
        return partial.rename(self.config)

    def options(self):
        return ["--root", self.root, "--sample", "1ms", "--timeout", "60s"]


def by_name(report):
    return {check["name"]: check for check in report["checks"]}
