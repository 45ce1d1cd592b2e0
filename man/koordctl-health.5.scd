koordctl-health(5)

# NAME

koordctl-health - the health checks, and the file that sets them up

# EXAMPLES

Only these two checks, on their default thresholds:

; file: two.json
```
{"load5": true, "freeMemory": true, "bandWidth": false}
```

Every check but one, some with settings, and a command:

; file: health.yaml
```
clockSync: false
freeMemory: {warning: 15%, critical: 3%}
mountpointStorage:
  exclude: [/mnt/scratch*]
  overrides:
  - {match: /var/lib/containerd, warning: 75%, critical: 85%}
commands:
  raid:
    command: [/usr/lib/nagios/plugins/check_raid]
    timeout: 3s
```

*health list* shows what a file comes to:

```
koordctl health list --config two.json
koordctl health list --config health.yaml
```

# DESCRIPTION

The file of *koordctl health --config* is JSON or YAML. Each key names a check, and its value is *true*, *false* or an
object. *apiVersion* is optional, and must be *koordctl/v1*. An unknown or repeated key, or a bad value, is an error.

*In a file of only booleans, a check that is left out is off*, provided that the file turns at least one on. In any
other file it runs on its defaults. A file that leaves no check on is an error.

# KEEPING PODS AWAY

While a check is critical, the device plugin's devices are Unhealthy and *--taint* keeps its taint on the Node, so that
new pods go elsewhere. *health list* shows this role as CLOSES NODE, and as *closesNode* in JSON.

The checks marked "load" below do not have that role, because one busy hour would keep pods off every node at once. Nor
do those marked "alerts only", whose faults may strike many nodes together, or are already heeded by the scheduler.
*closesNode* gives the role or takes it away. In a file of only booleans, every check that is on has it. No threshold
changes it.

# KEYS OF A CHECK

*enabled*
	*false* turns the check off.

*closesNode*
	Whether the check keeps pods away while it is critical.

*silence*
	{*until*: 2030-01-31T08:00:00Z, *reason*: _TEXT_}. Until then, the check alerts nobody: see *koordctl-health*(1).
	With *reopensNode*: true, it keeps no pods away either. A silence that has run out may stay in the file.

*warning*, *critical*
	A number, with or without its unit, or *none*. A value must pass it, not just reach it. If *critical* is set to less
	than it takes for the default warning, the warning moves with it.

*include*, *exclude*
	A shell pattern or a list of them, in which \* also matches /. *include* replaces the check's own choice. The check
	is unknown if nothing is selected, or if a path without wildcards is no mount point.

*overrides*
	A list of {*match*, *warning*, *critical*}: thresholds for the subjects that match. The first wins. If *match*
	is a directory that is no mount point, they hold for its filesystem, beside that filesystem's own.

# CHECKS

Default thresholds are given as warning / critical. A check is "named" if the config or *--only* has its name.
"Filters" names what *include* and *exclude* match.

*bandWidth* (load), above 80% / 95%
	The busier direction of each network card, against its speed. A card of unknown speed shows only its rate. Bonds,
	bridges and veth pairs are left out. Filters and overrides: interfaces.

*cpuIdleTime* (load), below 10% / 2%
	Idle and iowait time. Stolen time is not idle.

*cpuRequest*, *memRequest*, *podNum* (load), above 90% / none
	The requests, and the number, of the pods that have not finished, against the Node's allocatable. Requests are counted
	as *koordctl simulate* counts them.

*dProcessNum*, above 10 / 50
	The threads that are in uninterruptible sleep at two looks, a quarter of a second apart. One pod alone cannot make it
	critical: for that, the pod that has the most of them is not counted. Filters: process names.

*deviceIo* (load), above 10 / none
	The mean length of each whole disk's queue. A disk that has requests in flight and completes none is a warning.
	Filters and overrides: devices.

*fileDescriptor*, above 70% / 90%
	Open files against fs.file-max. A process that comes as near to its own limit is a warning. Filters: process names.

*freeMemory*, below 10% / 5%
	MemAvailable against MemTotal, less what is set aside as huge pages. The part of its cache that ZFS would give up
	counts as available.

*load5* (load), above 2 / 4
	The five-minute load average for each online CPU.

*mountpointInode*, above 85% / 95%; *mountpointStorage*, above 87% / 90%
	The inodes and the space that are used on each filesystem, as *df* counts them. The kubelet lets images fill a disk to
	85%, so the warning lies above that. Filters and overrides: mount points.

	It leaves out the kernel's filesystems, images, read-only filesystems, the mounts of single pods, containers and
	users, and a disk that a pod has as its local volume. A mount that does not answer is unknown, so a dead file server
	closes no node. A file server's share, /boot and the disks in /mnt/disks are at most a warning, unless they hold the
	files of the kubelet or the runtime, or *include* or an override matches them.

	When space is short, the message names the pod that takes the most. For that, it measures the first 1,000 files of a
	pod's emptyDirs, of its logs, and with containerd of what each container has written.

*processNum*, above 80% / 90%
	All threads, against the lower of kernel.pid_max and kernel.threads-max. From Linux 6.14, a pod needs *hostPID*
	to see the first, and without it the check is unknown.

*zProcessNum*, above 50 / 500
	Zombies. Those in pods are at most a warning, as they only take up pids. Filters: their parents' names.

*clockSync*, above 50ms / none
	The offset that the kernel reports. A clock that is not synchronised is a warning.

*conntrack*, above 75% / 90%
	The connection tracking table.

*inotify*, above 80% / 95%
	Each user's instances and watches, against the limits. Only root's can be critical.

*kernelLog*
	Faults in the kernel's log: see THE KERNEL'S LOG.

*kubelet* (alerts only)
	Critical unless *url* answers 200. By default that is the health endpoint which /var/lib/kubelet/config.yaml sets, or
	else http://127.0.0.1:10248/healthz. Unless named, it is skipped where no kubelet has ever run. It needs libcurl.

*oomKills*, above 0 / none
	Kills since the last sample, or in the kernel's log within *lookback* (default 5m), whichever are more. Pods that hit
	their own limit count too. The log gives the names of the processes and of their pods.

*pressure* (load)
	The share of the last minute spent stalled (PSI): by some task for *cpu*, above 80% / none; by all for *io*, above
	20% / 60%; by all for *memory*, above 5% / 20%. *warning* or *critical* sets one pair for all three, starting from
	memory's. Filters and overrides: those three names.

*readOnlyMounts*
	Critical for a filesystem that has turned read-only, or been shut down, under a writable mount. A path that *include*
	spells out must be writable in any case. Before Linux 6.15, a failed ext4 may still show as writable. There, an error
	since the boot is critical with errors=remount-ro, and otherwise a warning, until *e2fsck* has run. Filters: mount points.

*containerRuntime*
	Asks the runtime for its status and for a list of pods, through the CRI. It is critical if the runtime fails either
	call, does not answer by the deadline, or is not ready. A network that is not ready is a warning. *endpoint* is the
	socket, as in unix:///run/crio/crio.sock. By default it is the one that kubeadm-flags.env or config.yaml in
	/var/lib/kubelet names, or else that of k3s, RKE2, k0s, MicroK8s, CRI-O, cri-dockerd or containerd. It needs root.
	Unless named, it is skipped where no kubelet has ever run.

*nodeReady* (alerts only)
	Critical unless the Node is Ready. MemoryPressure, DiskPressure, PIDPressure and NetworkUnavailable are warnings. It
	needs the Node, from *--kube-api* or *-f*. A daemon sees a change within *--kube-refresh*, and asks every 20s while
	the Node is not Ready.

*serviceRestarts*, above 2 / 4
	The restarts within *lookback* (default 20m) of the kubelet, containerd, CRI-O, Docker, cri-dockerd, k3s and MicroK8s.
	*services* replaces that list with your own names, each that of a process and of its unit. A service that has since
	run for two minutes is at most a warning. Processes in pods never count. Unless named, the check is skipped where no
	kubelet has ever run.

	With a state, or in a daemon, each sweep that finds a new process counts one restart. So that a single run finds a
	restart loop too, *journalctl* is asked for the restarts that systemd made. That happens after a recent start, and
	while no kubelet or no runtime runs, but not under *--root*. If it fails, the first look at a service that has just
	started is unknown.

*certificateExpiry* (alerts only), below 30 / 7
	The days left of the kubelet's current certificates, of kubeadm's in /etc/kubernetes, and of those of the agents of
	k3s and RKE2. On the default thresholds, a certificate is reported only in the last tenth of its life, as the kubelet
	renews its own by then. One that has expired, or is not yet valid, is critical. Filters: PEM files and kubeconfig
	files, with wildcards only in the file's name.

*memoryErrors*, above 100 / none
	The errors that each memory controller has corrected within *lookback* (default 24h), from EDAC. One that it could
	not correct is critical until a reboot, or until *koordctl health ack*.

*softwareRaid*, above 0 / none
	The disks that each md array lacks. An array that has failed is critical, unless the node keeps no data on it.
	Filters: arrays.

*linkFlaps* (alerts only), above 3 / none
	How often each network card's link went down and up within *lookback* (default 10m). The virtual functions of SR-IOV
	are left out. Filters and overrides: interfaces.

*thermalThrottling* (alerts only), above 10 / none
	How often heat slowed the worst CPU down within *lookback* (default 10m). Only Intel's CPUs count this.

The kernel counts memory errors, flaps and throttling from the boot, so it takes a state, or a daemon, to know when they
happened. A first run takes them to be spread evenly since the boot.

# THE KERNEL'S LOG

*kernelLog* judges the messages within *lookback* (default 5m). With a state, or in a daemon, it also judges all that
have come since the last sweep, however long ago that was and whatever the log's clock says. A logged fault needs no
confirming, so *--unhealthy-after* does not delay it. If the log has dropped messages that no sweep had read, the check is
unknown for that sweep.

Critical until a reboot, or until *koordctl health ack*
	Oopses and hard lockups. Errors and shutdowns of ext4, XFS and btrfs, and other filesystems that turn read-only.
	Uncorrected memory errors, and fatal ones that the firmware reports. A GPU that is lost, that its driver cannot reset,
	or whose Xid calls for a reset. A state, or a daemon, remembers these after the log has dropped them. A first run, or
	one without a state, looks for them in the whole log, unless *lookback* is set.

Critical
	I/O errors of block devices, and the firmware's record of a fatal error before this boot. Loop devices and optical
	and floppy drives count only while they hold the node's data.

Warning
	Hung tasks, soft lockups, RCU stalls and bad pages. Stuck network devices, a bond without a link, full conntrack and
	neighbour tables, and an NFS server that does not answer. Corrected hardware errors, uncorrected ones of PCIe, resets
	of disks and GPUs, failed members of a RAID, and ext4's warnings. Xids for which NVIDIA's catalog asks at most for a
	restart of the program, except those that only blame it (13, 31, 43, 45, 68, 109).

An I/O or filesystem error is only a warning if its device holds none of the node's own data or swap: it is a pod's
volume, raw or mounted, or nothing uses it. Where sysfs does not show all the disks under the node's filesystems, as with
ZFS, any device but a pod's counts as the node's.

*criticalTexts* and *warningTexts* add texts to look for, anywhere in a message. A message that holds a text of *ignore*
is passed over. The built-in rules match only from the start of a message, so a path that the kernel quotes cannot set
them off.

# COMMANDS

Under *commands*, each key names a check of your own, in letters, digits, - and \_.

*command*
	The program and its arguments, run without a shell, where koordctl runs (not under *--root*). Exit statuses 0, 1, 2 and
	3 mean ok, warning, critical and unknown. The first line of output is the message, and the first figure after its | is
	the value, which keeps its digits and its unit. Standard error is dropped, and no message shows the arguments.

*timeout*
	After this, or at the deadline of *--timeout* if that comes first, its process group is killed and the check is unknown.

Whoever can write the config can therefore run programs as koordctl's user.

# SEE ALSO

*koordctl-health*(1), *koordctl-device-plugin*(1)
