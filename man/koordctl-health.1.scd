koordctl-health(1)

# NAME

koordctl-health - say whether a node is well, and what is wrong with it

# SYNOPSIS

*koordctl health* [_OPTIONS_]

*koordctl health list* [*--config* _FILE_] [*-o* text|json]

*koordctl health ack* *--state* _FILE_

*koordctl health history* *--state* _FILE_ [*-o* text|json]

*koordctl health silence* _CHECK_... *--state* _FILE_ *--for* _DURATION_|*--until* _TIME_ *--reason* _TEXT_ [*--reopen*]

*koordctl health unsilence* _CHECK_... *--state* _FILE_

*koordctl health fleet* [_OPTIONS_]

# EXAMPLES

```
koordctl health  # varies
koordctl health --only load5,freeMemory -o json  # varies
koordctl health --on-change --state /run/koordctl/health.json --also prometheus=koordctl.prom  # varies
koordctl health silence load5 --for 2h --reason "nightly build" --state /run/koordctl/health.json
koordctl health history --state /run/koordctl/health.json
```

In a pod that has the node's / at /host:

; not run: it needs such a pod
```
koordctl health --root /host --kube-api --watch --quiet --publish
```

# DESCRIPTION

*koordctl health* runs the checks that *koordctl-health*(5) describes, and prints a verdict. One run of all the checks is
a _sweep_. With *--state*, a sweep leaves a file, the _state_, from which the next one goes on. Some checks _close_ the
node while they are critical: with *--taint* or *koordctl-device-plugin*(1), they then keep new pods away. It needs Linux
4.18 or later.

*health list* prints the checks and thresholds that a config gives, without running them, so it also tries a config out.
For *health fleet*, see *koordctl-health-fleet*(1).

*health ack* ends the lasting faults that a state holds, such as a lost GPU or a memory error, once you have dealt
with them. A daemon that uses the state follows within a few sweeps. It prints the faults, and exits with 1 if there
were none.

Each check has one of these statuses, and the node has the worst of them:

*critical*, *warning*
	A threshold is passed, or a fault was seen. The message names the mount, the device, or the process with its pod
	or systemd unit. When CPU time, memory, pids or disks are short, it names the pod or unit that uses the most, unless
	that is 5% or less of what is used. The names come from cgroups and the kubelet's files, so they need no API server.

*unknown*
	The check could not read what it needs. It ranks between critical and warning.

*ok*
	Nothing is wrong.

*skipped*
	The check does not apply here. The message says why.

A run that checked nothing never passes. A check is *unknown*, and not *skipped*, if *--only* names it, if the
config names it and it lacks its input or a privilege, if its *include* and *exclude* select nothing, or if every other
check is skipped too. Where a kubelet has run, every check that lacks a privilege is *unknown*. Turn off those that you
choose not to give it.

## Changes

A check has _changed_ when its status has, or when one of its subjects, such as a mount or a kind of kernel fault, has
got a problem, lost it or changed its status. A figure that moves is no change, and nor is a step between *ok* and
*skipped*.

*--on-change* prints the changes since the last run that had this option. So a run by hand, without it, does not keep
cron from mailing a change. The first such run prints the problems that it finds.

*health history* lists the changes that a state has recorded, oldest first. Every run with *--state* records them, and
the start and end of a problem's silence too. It keeps 100. Past that, the check with the most changes loses its oldest,
so a check that flaps pushes out no rare fault.

## Silences

A silenced check still runs, and its row shows its status with the end and the reason of the silence. But it counts as
*ok* for the node's status, the headline, the exit status and *--quiet*, and the shipped alert rules pass over it.
*--on-change* says nothing of its problem until the silence ends, and prints it then if it is still there.

A silence does not reopen a node: a critical check that keeps pods away goes on doing so, and the Node's condition says
why. *--reopen* takes that role away until the silence ends.

*health silence* stores a silence in the state of one job or daemon, for checks that it has run. It takes *--for*, or
*--until* with a time such as 2030-01-31T08:00:00+01:00, and may last a year. *--reason* may have 200 bytes. A daemon
follows within two sweeps. *health unsilence* ends it early, and exits with 1 if there was none. To silence a check on
many nodes, or without a state, use the config: see *koordctl-health*(5). If a check has both, the state's counts.

## On a sick node

All checks share one deadline. One that has not answered by then is *unknown*, and the others are reported as usual.

/proc is scanned once, and a process's _cmdline_ and _environ_ are never opened, as they block on a stuck process and
hold secrets. No program is run, except the commands in your config, and *journalctl* if a service has just started or
is down. No server is asked unless an option names it, except the node's own kubelet and container runtime.

A call to a dead NFS or FUSE server can resist SIGKILL, and a process with such a thread cannot end. So for these mounts
alone, a fork named *koordctl-probe* makes the call. At most one is left blocked on each mount, however often you run.
Runs agree on that through a lock file: see FILES.

## Rates

CPU time, disk queues, traffic and OOM kills come from two samples, *--sample* apart. With *--state*, the first sample is
the last run's, so there is no wait, and the figure covers the whole time between the runs.

## Containers, and users other than root

Mount the node's / in the container, with *HostToContainer* propagation, and name it with *--root*. Processes, mounts
and network cards are then the node's. *kubelet* also needs the node's network namespace, *kernelLog* needs
CAP_SYSLOG or /dev/kmsg, *processNum* may need the node's PID namespace, and *inotify* needs root with CAP_SYS_PTRACE.
*containerRuntime* and *certificateExpiry* need root. Without those they are *unknown*, or *skipped* on a machine that is
no Kubernetes node. A /proc mounted with *hidepid* makes the counts of processes *unknown*.

*--root* may also be a copy of some files of /proc and /sys. Space and inodes are then those of the disk that holds it.

# OPTIONS

*--config* _FILE_
	Which checks run, and their thresholds. With *--watch* it is read again when it changes; a bad one is logged, and
	the old one stays.

*--only* _NAME_,...
	Run just these checks, even if the config turns them off.

*--root* _DIR_
	Where the node's files are.

*-o*, *--output* text|json|nagios|npd|prometheus
	See OUTPUT.

*--output-file* _FILE_
	Write the report here. The file is replaced only by a complete report, and is written even under *--quiet*.
	It keeps its owner and group. No file that a run writes may be an input, or another such file.

*--also* _FORMAT_=_FILE_
	Also write the whole report of the same sweep to _FILE_, as *--output-file* would, in any form that *-o* takes.
	It may be given several times. A file that cannot be written is logged, and costs no other output.

*-q*, *--quiet*
	Print nothing unless a check is warning, unknown or critical.

*--on-change*
	Print only what has changed, recoveries included, and nothing if nothing has. It needs *--state* or *--watch*, and
	text or json on standard output. It overrides *--quiet*, and leaves the exit status as it is.

*--fail-on* warning|critical
	The least status that gives exit status 1. The default is critical.

*--timeout* _DURATION_
	The deadline for all checks together. The default, 4s, is within what node-problem-detector allows.

*--sample* _DURATION_
	The time between two samples. The default is 1s.

*--state* _FILE_
	Keep counters, recent statuses and silences here, and the history in _FILE_.history. Under /run, a sick disk cannot
	hold it up. On a disk, the silences and the history outlast a reboot. See *koordctl-health-state*(5).

*--watch*, *--interval* _DURATION_
	Repeat, by default every 10s, until SIGINT or SIGTERM, and then exit with 0.

## The Node and its Pods

*cpuRequest*, *memRequest*, *podNum* and *nodeReady* are skipped without one of these sources. With several, the Node
comes from the API server or else the files, and the Pods from the kubelet or else the API server.

*-f*, *--file* _PATH_
	Files that hold the Node and its Pods. If they hold several Nodes, *--kube-node* picks one.

*--kube-api*, *--kubeconfig* _FILE_, *--kube-context* _NAME_, *--kube-node* _NAME_, *--kube-timeout* _DURATION_, *--kube-insecure-skip-tls-verify*
	The API server: see *koordctl-kubernetes*(7). The default timeout is 10s.

*--kube-refresh* _DURATION_
	How long a repeating run reuses the API server's answers. The default is 5m. After a failed request it waits,
	from 5s up to this long, and at least as long as the server asks.

*--kubelet-url* _URL_, *--kubelet-ca* _FILE_, *--kubelet-token-file* _FILE_, *--kubelet-insecure-skip-tls-verify*
	The kubelet. If it is the only source, allocatable is worked out from its /configz, which only its secure port
	serves, and only to a role that may get *nodes/configz* or *nodes/proxy*.

## Publishing

*--publish*
	Keep the condition *HealthProblem* on the Node, with an event for each change. It needs the API server. See
	*koordctl-health-fleet*(1).

*--taint*
	Also keep the taint *koordctl.koordinator.sh/unhealthy:NoSchedule* on the Node while a check is critical, unless
	it is one that keeps no pods away (see *koordctl-health*(5)). It evicts nothing. It needs *--state* or *--watch*.
	Under NodeRestriction, the kubelet's own kubeconfig may publish but may not taint.

*--max-tainted* _N_|_N_%
	Set no taint that would make more of the cluster's Nodes have it than this. The default is 20%. A share is rounded
	down, but allows at least one Node unless it is 0%. At 100% nothing is counted, and no permission to count is needed.
	See *koordctl-health-fleet*(1).

*--heartbeat* _DURATION_
	The longest time between writes of an unchanged condition. The default is 10m, of which each wait is a random 75% to
	100%.

*--unhealthy-after* _N_, *--healthy-after* _N_
	How many sweeps in a row it takes for a worse status, and for a better one, to be published. The defaults are 3 and
	2. A single run without *--state*, or that cannot save it, publishes what it sees.
	The printed report is always that of the latest sweep.

# OUTPUT

Names of processes and mounts may hold any bytes. Control characters and what is not UTF-8 are printed as \\xNN. JSON
uses its own escapes, and U+FFFD.

The headline of *nagios* and *npd*, and the start of the Node's condition, is the worst problem. Of two that are
critical, one that keeps pods away comes first, and one of load last. In *text*, such a fault has a line of its own
above the verdict.

*json*
	*status*, *time*, and *checks*, each with *name*, *status*, *value* (or null), *unit*, *message*, *closesNode*,
	*readings* and, while it has one, *silence* (*until*, *reason*, *reopensNode*). There is a reading for each mount,
	device or user, worst first, with *subject*, *status*, *value*, *warning*, *critical* and *message*. With *--watch*,
	each report is one line.

	*--on-change* has *changes* in place of *checks*, and so has *health history*. Each has *time*, *check*, *was*,
	*status*, *message*, *silenced*, and *closesNode*, which there says that the check now keeps pods away.

*nagios*
	The Monitoring Plugins convention: a status line with performance data, then a line for each problem.
	_icinga/koordctl-health.conf_, under *koordctl --examples*, is a command for Icinga 2.

*npd*
	One line of under 80 bytes, for a custom plugin of node-problem-detector.

*prometheus*
	For node_exporter's textfile collector. *koordctl_health_status*{status} and
	*koordctl_health_check_status*{check,status} are 1 for the present status. *koordctl_health_check_value*{check,subject}
	has percentages as ratios and times in seconds, but a command's figure as the command gave it.
	*koordctl_health_last_run_timestamp_seconds* shows a stale file. *koordctl_health_check_closes_node*{check} is 1 for
	a check that has that role, and *koordctl_health_check_silence_end_timestamp_seconds*{check} is there for a check
	that is silenced. _prometheus/koordctl-health.rules.yaml_, under *koordctl --examples*, has alert rules.

# EXIT STATUS

[[ *Outcome*
:- *Usual*
:- *-o nagios*
:- *-o npd*
|  All is well
:  0
:  0
:  0
|  Warning
:  0
:  1
:  0
|  Warning, with *--fail-on warning*
:  1
:  1
:  1
|  Critical
:  1
:  2
:  1
|  Unknown, or the report cannot be written
:  3
:  3
:  2
|  Bad usage or input
:  2
:  3
:  2

A failure to publish, or to write a file of *--also*, turns the usual 0 into 3. A state that cannot be saved is only logged.

# FILES

_/run/koordctl-health.lock_
	The lock for probes of network mounts. For users other than root, or if /run is read-only, it is
	_/dev/shm/koordctl-health-UID.lock_.

# SEE ALSO

*koordctl*(1), *koordctl-health*(5), *koordctl-health-state*(5), *koordctl-health-fleet*(1), *koordctl-device-plugin*(1)
