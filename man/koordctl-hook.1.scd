koordctl-hook(1)

# NAME

koordctl-hook - set containers' cgroups and CPUs by Koordinator's rules, and explain them

# SYNOPSIS

*koordctl hook plan* [*--check* | *--assume* _LAYOUT_] _INPUT_ [_OPTIONS_]++
*koordctl hook apply* _INPUT_ [_OPTIONS_]++
*koordctl hook undo* [*--pod* _NAMESPACE_/_NAME_] [*--dry-run*] [_OPTIONS_]++
*koordctl hook pause* [*--for* _DURATION_] [*--force*] _NAMESPACE_/_NAME_++
*koordctl hook resume* _NAMESPACE_/_NAME_++
*koordctl hook show* [_INPUT_] [_OPTIONS_]++
*koordctl hook explain* _NAMESPACE_/_NAME_ [_INPUT_] [_OPTIONS_]++
*koordctl hook top* [*--interval* _DURATION_] [_INPUT_] [_OPTIONS_]++
*koordctl hook doctor* [_INPUT_] [_OPTIONS_]++
*koordctl hook exec* *--qos* _CLASS_ [*--cpus* _LIST_] [*--core-sched-group* _GROUP_] [_INPUT_] *--* _COMMAND_...

The daemon has its own page, *koordctl-hook-serve*(1).

# EXAMPLES

See what the hooks would change on this node, make the changes, and take them back:

; on a node
```
koordctl hook plan --kube-api
koordctl hook apply --kube-api
koordctl hook undo
```

Find the pod that suffers most, and see why:

; on a node
```
koordctl hook top --interval 5s
koordctl hook explain shop/web
```

See what manifests would get, with no node at hand:

```
koordctl hook plan -f "$(koordctl --examples)/hook/colocation.yaml" --node node1
```

Run a heavy command without disturbing the pods:

; on a node
```
koordctl hook exec --qos BE -- du -sh /var/log
```

# DESCRIPTION

Koordinator is an add-on for Kubernetes that runs services and batch work on the same nodes. Its _runtime hooks_ are the
rules by which a node keeps the two apart. They turn a pod's labels and annotations into the values of its cgroups, its
CPUs and its environment. Koordinator's own agent, _koordlet_, runs them; this command can run them in its place.

*plan*, *apply* and *undo* make one pass over the node, and *koordctl-hook-serve*(1) is the daemon. *top*, *explain* and
*show* only look, and are of use on a node without Koordinator too.

The rules go by a pod's _class_, which is its label koordinator.sh/qosClass:

*LSE*
	Latency-sensitive and exclusive: it has CPUs that no other pod uses.

*LSR*
	Latency-sensitive and reserved: it has CPUs that it shares only with batch work.

*LS*
	Latency-sensitive: a usual service, which runs on the _shared pools_ of the remaining CPUs.

*BE*
	Best effort: batch work, which requests the _batch resources_ that services have reserved and do not use.

*SYSTEM*
	A daemon of the node.

Two of Koordinator's objects bear on the rules. A node's _NodeSLO_ has its settings for each class, and its
_NodeResourceTopology_ lists its CPUs and their pools. The _journal_ is the file in which koordctl keeps each value that
it has replaced: see *koordctl-hook-state*(5).

# COMMANDS

*plan*
	Prints, pod by pod, each value that differs from what the hooks want, with the hook and the input behind it. It also
	lists the variables, mounts and devices that a container gets when it is created. It writes nothing.
	With *--check*, a difference gives exit status 1. A check that would prove nothing is refused: when the node has pods
	and the input has none, when there is no value to compare, or when every hook is off.

	With *--node* _NAME_, when none of that node's pods has a cgroup here and no *--root* is given, the plan is for a
	host that is not at hand. Pods then need no uid or container id, every value that would be set is listed, and
	every kernel feature is taken to be there. *--assume* asks for this outright, and names the layout: *v2-systemd*
	(the default), *v2-cgroupfs*, *v1-systemd* or *v1-cgroupfs*. The CPUs come from the NodeResourceTopology, or else
	from the Node's capacity.

*apply*
	Makes those changes. The old values are in the journal, and on disk, before the first write; if they cannot be put
	there, nothing is changed. After any interruption, *apply* or *undo* ends in the right state. Runs at once take
	turns. A write that is refused does not stop the rest. Only *hook serve* can give variables, mounts and devices.

*undo*
	Puts back the journal's values. It leaves alone what someone else has changed since, and forgets cgroups that have
	gone. *--pod* limits it to one pod, and *--dry-run* only shows the changes. While *hook serve* runs, *--pod* also
	pauses the pod, and *undo* without it exits with 3.

	Some values cannot simply be put back. A core-scheduling cookie is cleared, as an earlier one cannot be made again. A
	cpuset that was empty gets all CPUs, as the kernel will not empty one that is in use. Under the kubelet's static
	policy, a container that is not pinned gets the CPUs that are shared now. A container's HAMi-core cache is removed
	once its pod has gone.

	A runtime keeps its own record of the values that *hook serve* gave it for a container, which *undo* cannot change.
	If the kubelet later updates that container, those that the update leaves out come back, until the container restarts.

*pause*, *resume*
	While a pod is paused, *apply* and *serve* leave its cgroups alone, so a value set by hand stays. The pause goes by
	name, and lasts until *resume*, also if the pod is made again. With *--for* _DURATION_, such as 30m, it ends by
	itself. A new pause replaces the pod's earlier one.

	These two and *undo --pod* refuse a name that the node does not know: the pod must have a directory in
	/var/log/pods, be in the daemon's list or in the journal, or be paused. *pause --force* takes any name, for a pod
	that has yet to come. A name without a namespace is in default.

*show*
	Prints the tree of pods with their live shares, quota, memory limit, cpuset, bvt value (see GroupIdentity) and cookie
	(see CoreSched). Without input, pods go by their directories' names.

*explain*
	For each value of the pod and of its containers, prints what the pod asked for, what the kubelet gave, what a hook
	set and why, what the kernel has now, and what the next pass would change. What the kubelet gave is the journal's
	value from before the hooks, so it may be koordlet's on a node that had one. Then come the pod's throttling, pressure
	and OOM kills, as for *top*.

*top*
	Ranks the pods: first by OOM kills, and then by the largest of their throttling and their pressures. Throttling is
	the share of CFS periods in which the quota was reached, in whichever of the pod's cgroups has most. Pressure is the
	share of the last minute in which some task waited for CPU, memory or I/O. The kernel tells it under cgroup v2, and
	on a hybrid node. Kills and throttling count from the start of each cgroup, or with *--interval* _DURATION_, only
	while the command watches. Under cgroup v1, a kill that ended a container shows only through the pod's status.

*doctor*
	Says what this node supports, and how to fix what it does not. It connects to the socket of NRI, and gives the
	runtime ten seconds to list its pods. It looks for a koordlet among the processes and the pods, and names the hooks
	that both run, and each feature that is left to koordlet. It exits with 1 if the hooks cannot work: there are no
	usable cgroups, the runtime is down or hangs, the state is damaged, or *hook serve* and koordlet both run one hook.
	*--runtime-hooks-nri-socket-path* is as for *hook serve*.

	Without _INPUT_, *explain*, *top* and *doctor* take what *hook serve* last read, and without *--feature-gates* they
	take its gates. Pods that no input has are named after the kubelet's log files.

*exec*
	Runs a command in a cgroup of its own, beside kubepods, and removes the cgroup afterwards. _CLASS_ is *LSE* or
	*LSR* (which need *--cpus*), *LS*, *BE* or *SYSTEM*. BE gets the least CPU weight. The class's bvt value or
	cpu.idle comes from the NodeSLO. Given the Node or pods, LS gets the shared pools and SYSTEM the system's CPUs.
	With *--core-sched-group*, the command shares the cookie of that group's commands, and of its pods among the input.
	Signals are passed on, and the exit status is the command's. It works on this machine's own cgroups, so of *OPTIONS*
	it takes only *--state-dir* and *--kubelet-cgroup-root*.

# INPUT

*-f*, *--file* _PATH_
	Pods, and optionally the Node, NodeSLO and NodeResourceTopology. Other kinds are passed over, but an
	empty file, or input with nothing but other kinds, is refused.

*--kubelet-url* _URL_
	Takes pods from the kubelet.

*--kube-api*, *--kubeconfig* _FILE_
	Takes the Node and NodeSLO from the API server, and pods too if no kubelet is given. This needs *get* on nodes and
	nodeslos, and *list* on pods. *koordctl-kubernetes*(7) has the other flags for both servers.

*--node* _NAME_
	Takes only this node's objects, from files that hold a cluster. A name that the files or the kubelet's pods do not
	have is refused.

An object in a file counts before a server's. Files that have Nodes must have this one. If the API server has no
NodeSLO, koordlet's defaults apply, which turn every class off. With no NodeSLO and no API server, the values that a
NodeSLO governs are left alone. A misspelt field or kind in a file's NodeSLO is refused.

A NodeSLO may enable suppression, eviction, CPU burst, memory QoS, block I/O, resctrl or tc, or set sysctls. Only
koordlet enforces those, so each is reported as unsupported unless a koordlet runs with the feature gate for it.

A koordlet is a process or a running container of that name, and its gates are read from its arguments. So that no
tenant can pass for one, the process must be root's, with CAP_SYS_ADMIN, in the host's PID namespace. The container must
be privileged, in a pod with hostPID, and its gates must not come through a shell or a variable.

Pods and Nodes are checked as *koordctl-simulate*(1) checks them, apart from the pods' fields that only the scheduler
reads. If the input has pods and none of them has a cgroup on this node, *plan* and *apply* refuse it.

A malformed annotation, or a pod in a server's list that cannot be read, is a _problem_ of that pod alone: the others are
handled, and the exit status is 1. No report, log or file has a pod's environment, its arguments or an annotation's
text.

# OPTIONS

*--feature-gates* _NAME_=_BOOL_,...
	Turns *HOOKS* on or off. *AllBeta* stands for the three that are on by default, and *AllAlpha* for the rest. The
	whole line of a koordlet may be given. The gates of its other parts are passed over. Its hooks Resctrl and
	TCNetworkQoS, which koordctl lacks, get a warning if they are on.

*--disable-unset-cpu-quota*
	Keeps the quota of a pod that has CPUs of its own.

*--hami-core-library-directory-path* _FILE_
	HAMi-core's library. The default is /usr/local/vgpu/libvgpu.so.

*-o*, *--output* *text* | *json*
	See *OUTPUT*.

*--paths*
	For *plan*, *apply*, *undo* and *explain*: the text also has each file, and for a change the kernel's own values.

*--root* _DIR_
	Goes before each of the host's usual paths.

*--cgroup-root-dir*, *--proc-root-dir*, *--sys-root-dir*, *--var-run-root-dir*, *--var-lib-kubelet-dir*,
*--terway-qos-dir*, *--state-dir* _DIR_
	Where /sys/fs/cgroup, /proc, /sys, /var/run, /var/lib/kubelet, /var/lib/terway/qos and /var/lib/koordctl are. These
	are used as given.

*--kubelet-cgroup-root* _CGROUP_
	The kubelet's cgroupRoot. It is needed only if there are several, or kubepods is over three levels down.

cgroup v1, hybrid and v2 are told apart, as are the cgroupfs and systemd layouts of containerd, Docker and CRI-O.
Where crun has made a cgroup inside a container's, both are written.

Under the systemd driver, each weight, quota and memory limit also becomes a property of the cgroup's unit, as do a
cpuset and cpu.idle on cgroup v2. So it survives *systemctl daemon-reload*. That needs the socket
/var/run/systemd/private, without which there is a warning. systemd keeps a quota as a whole percentage of a CPU, so a
reload may round it up, as it does the kubelet's. The next pass makes it exact again, and that is no drift. On cgroup v1,
a pod's own quota stays rounded up, as the kernel would otherwise refuse the rounded quota of a container that starts.

# HOOKS

The feature gate of a hook's name turns it on, and its default is in brackets. Hooks run in this order, and the last to
set a value has its way. Each quota is worked out for the CFS period of its own cgroup.

## BatchResource (on)

The kubelet sets no limits for batch resources, so this hook does.

It turns a BE pod's kubernetes.io/batch-cpu, which counts millicores, and kubernetes.io/batch-memory into shares, a quota
and a memory limit, for each container and for the pod. They come from the pod's spec, or else from its annotation
node.koordinator.sh/extended-resource-spec. The pod gets the most that can run at once, counting init containers and
sidecars as the kubelet does, and its overhead. The quota is divided by the Node's normalization ratio, and is lifted
while the NodeSLO suppresses BE pods by cfsQuota and a koordlet performs that. On cgroup v1, a container's limit of
memory and swap together is that of its memory.

Where a container has no batch request or limit, its usual one stays and counts towards the pod's. A container with
batch resources and neither kind of limit makes the pod unlimited. One with no resources at all shares the others'.
Pod-level limits are never exceeded.

## CPUNormalization (off)

This makes a CPU limit buy the same work on fast and on slow nodes.

It divides the quota of LS pods, and of unlabelled pods without a cpuset, by the Node's annotation
node.koordinator.sh/cpu-normalization-ratio, if that is above 1. To go back, set the ratio to 1, or use *undo*.
It sets no quota where the kubelet enforces none. After a resize it goes by what the kubelet has granted, in its file
allocated_pods_state, once its actuated_pods_state agrees. Without the first, it leaves the quotas alone while the
resize is pending.

On cgroup v1, no container can get a quota above its pod's, so a pod is given room while a container starts or is
resized. While no *hook serve* runs, a container of a scaled pod can do neither until the next *apply*.

## CPUSetAllocator (on)

This keeps each pod on the CPUs that Koordinator's scheduler gave it, and other pods off them.

It gives sandboxes and containers, ephemeral ones too, the first of these that applies:

. The cpuset in the annotation scheduling.koordinator.sh/resource-status. The quota is lifted, except for a BE pod.
. The shared pools of the NUMA nodes in that annotation. A BE pod gets the BE pools if *BECPUManager* is on.
. For a SYSTEM pod, the cpuset in the Node's annotation node.koordinator.sh/system-qos-resource.
. For an LS pod or host application, all shared pools.
. For a BestEffort pod, the CPUs that it has, less those of LSE pods. This is left to a koordlet that suppresses BE pods.
. Under the kubelet's static policy, the CPUs that it has, less those in any pod's annotation.
. All shared pools.

The pools are the NodeResourceTopology's, if a file has one. Otherwise they are the online CPUs, less the Node's
annotation node.koordinator.sh/reservation and an exclusive system cpuset. Either way they lose what the kubelet has
pinned or strictly reserved. The shared pools also lose the cpuset of each pod that has not finished, and the BE pools
those of LSE pods.

No cpuset is widened on missing facts. It gains no CPU to which a pod that the input lacks is confined, and none at all
while the kubelet's cpu_manager_state cannot be read. That last case is a problem, as is a pod's cpuset that reaches
beyond the node's CPUs or leaves a pool empty.

## GroupIdentity (on)

This has the kernel run services ahead of batch work, by a priority of their cgroups that is called the _bvt value_.

It writes each class's groupIdentity from the NodeSLO to cpu.bvt_warp_ns of the kube-QoS cgroups, pods, containers and
host applications. An LS pod can override it with the annotation koordinator.sh/cpuQOS. Only Anolis and Alibaba Cloud
Linux kernels have that file.

## GPUEnvInject (off)

This shows a container only the GPUs that Koordinator's scheduler gave it. HAMi-core is a library that holds a container
to its part of a shared GPU.

It sets NVIDIA_VISIBLE_DEVICES from the annotation scheduling.koordinator.sh/device-allocated. A pod labelled
koordinator.sh/gpu-isolation-provider=HAMi-core that shares a GPU also gets HAMi-core's limits and library, and
/tmp/vgpulock, which must exist. *HamiCoreVGPUMonitor* adds a cache directory for each container, which is emptied
whenever that container is created.

## RDMADeviceInject (off)

Gives each container the RDMA devices in the annotation scheduling.koordinator.sh/device-allocated: the uverbs device of
each virtual function, or of the card if the pod has none of its functions, and /dev/infiniband/rdma_cm. If the node
lacks one, that is a problem, and the pod gets none. It needs NRI. In a pod, the daemon needs /dev/infiniband under its
*--root*.

## OOMScoreAdj (off)

Sets oom_score_adj of each process of a container, from -1000 to 1000. The annotation koordinator.sh/oom-score-adj-spec
has scores by container, as in {"app": -500}, and koordinator.sh/oom-score-adj has one for the rest. The sandbox is left
alone. A score stays when its annotation is removed, until *undo*. It needs the host's PID namespace, CAP_SYS_RESOURCE
and CAP_DAC_OVERRIDE. Whoever may create a pod can then shield it from the OOM killer.

## CoreSched (off)

This keeps batch work off the other hyperthread of a core on which a service runs. The kernel lets only processes with
the same tag, or _cookie_, share a core.

Under the NodeSLO's cpuPolicy coreSched, it gives the processes of pods with one koordinator.sh/core-sched-group-id label
one cookie, so that only they share a core. The label koordinator.sh/core-sched-policy may be exclusive or none. A
class with schedIdle gets cpu.idle. It needs Linux 5.14 with CONFIG_SCHED_CORE, SMT, and the host's PID namespace.
While a kube-QoS cgroup is idle, the kernel refuses its weight, and the kubelet logs that.

Some kernels lock up under cookies and bvt values together, so one is always taken away before the other is set.

## TerwayQoS (off)

This passes limits on bandwidth to Terway, Alibaba Cloud's network plugin.

Under the NodeSLO's netQOSPolicy terway-qos, it writes global_bps_config and pod.json for Terway's agent, from the NodeSLO
and the pods' koordinator.sh/networkQOS annotations. Under another policy it removes them.

# OUTPUT

The JSON of *plan*, *apply* and *undo* has:

*changes*
	In the order of writing: *path* (as the host names it), *from*, *to*, *gate* (the hook), *reason*, *subject*, and
	*status* (planned, applied, gone or refused, the last with *error*). A file that is absent or not at hand is null.

*environment*
	The variables that *hook serve* would set: *subject*, *name*, *value*, *gate*, *reason*.

*mounts*
	Only if *hook serve* would add any: *subject*, *source*, *destination*, *emptied*, *gate*, *reason*.

*devices*
	Likewise: *subject*, *path*, *gate*, *reason*.

*notes*
	*kind* (problem, unsupported, warning, skipped or assumed), *subject*, *gate*, *message*. They are logged too.

*host*
	*cgroups* (v1, hybrid or v2), *driver*, and *assumed*.

That of *show* has *cgroups*, a tree through *children*. That of *doctor* has *checks*, each with *name*, *status* (ok,
unsupported or failed), *message* and *fix*.

That of *explain* has *pod*, *qosClass*, *qos*, *paused*, *pausedUntil*, the pod's part of *environment*, *mounts*,
*devices* and *notes*, and *cgroups*. Each of those has *type* (pod, container or sandbox), *name*, *cgroup* (null if it
is not running), an effect, and *values*. A value has *file*, *path*, *asked*, *kubelet*, *set*, *kernel*, *drifted* and
*pending*, in the kernel's spelling. *set* and *pending* are null, or have *value*, *gate* and *reason*.

That of *top* has *pods*, each with *name*, *cgroup*, *qos*, *paused*, *gates* and an effect. An effect is *throttling*
(*periods*, *throttledPeriods*, *percent*, *seconds*), *pressure* (*cpu*, *memory* and *io*, in percent) and *oomKills*.
What the kernel does not tell is null.

# EXIT STATUS

*0*
	Done. Warnings and what is skipped do not count against it.

*1*
	A write was refused, there is a problem, a pod or the NodeSLO asks for what is unsupported here, or *--check* found
	a difference.

*2*
	Bad usage or input, or a damaged journal. Nothing was changed.

*3*
	The cgroups, a server or the state directory could not be used, the result could not be written, or the command
	was refused as described above.

# SEE ALSO

*koordctl-hook-serve*(1), *koordctl-hook-state*(5), *koordctl-kubernetes*(7). The differences from koordlet are in
the guide _docs/replace-koordlet.md_.
