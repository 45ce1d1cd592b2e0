koordctl-simulate-replay(1)

# NAME

koordctl-simulate-replay - play pods and Jobs over time, and say how long they wait

# SYNOPSIS

*koordctl simulate replay* *-f* _PATH_... [*--trace* _FILE_] [*--autoscale* _POOLS_] [_OPTIONS_]

# EXAMPLES

```
koordctl simulate replay -f "$(koordctl --examples)/replay/cluster.yaml" --trace "$(koordctl --examples)/replay/trace.csv"
```

# DESCRIPTION

*replay* runs the cluster on a virtual clock, which jumps from one event to the next. Pods and Jobs arrive, wait for a
node, run and end. The replay is over when nothing more can happen. *koordctl-trace*(5) says where the times come from,
and *koordctl-simulate-diff*(1) compares two replays.

Scheduling takes no time, a pod runs from the moment that it has a node, and an evicted pod is gone at once. Of the
events of one moment, pods end first, then nodes join and leave, and then pods arrive. Only then does the scheduler act.

## Retries

A pod that finds no node waits until something may help it: a pod ends, a node joins, or a pod starts that its affinity
or its spreading selects. The pods that wake are tried by priority, and then by the time of their last failure. A large
pod does not hold up smaller ones.

Each failure starts a backoff, from _podInitialBackoffSeconds_ up to _podMaxBackoffSeconds_. Before Kubernetes 1.33, a pod
is not tried until its backoff is over. From 1.33 on, it may be tried sooner, but only after the pods that are not in
backoff.

From 1.32 on, kube-scheduler has queueing hints. If only affinity, spreading or a host port has refused a pod, it wakes
when a pod that this rule concerns starts or ends, or else after 330 seconds. Before 1.36, it does not wake at the end of
a pod that kept it away by that other pod's anti-affinity. To keep long queues quick, a replay departs from this after a
pod's twelfth try: the end of any pod then wakes it.

kube-scheduler also retries each pod that nothing has woken for five minutes, which sends it to the end of the queue. The
input does not tell just when that happens. If some timing of those retries would leave the waiting pods in their order, a
replay takes that timing.

## Jobs, gangs and evictions

A Job runs its _completions_, as many at a time as its _parallelism_. An evicted pod of a Job starts over, after the
Job's back-off and within its _backoffLimit_. So does a task of a CSV, at once. An evicted Pod without a controller is
lost. A pod or a Job is stopped at its _activeDeadlineSeconds_. CronJobs start no Jobs.

A gang of Koordinator's starts together or not at all, and holds no node while it waits. Pods that a plugin of your own
keeps waiting at Permit hold their nodes until it allows them, or until its timeout.

## Node pools

With *--autoscale*, cluster-autoscaler's loop runs at each multiple of _scanInterval_. It asks for nodes once a pod has
waited for two seconds, or 30 if it wants nvidia.com/gpu. A node joins after its pool's _startupDelay_, and is paid for
from the request on. It goes when it has been unneeded for _unneededTime_, but not within _delayAfterAdd_ of a scale-up.
*koordctl-pools*(5) has these keys.

Whether a node's pods fit elsewhere is tried only when its time is up. If they do not, its time starts again. A task of
a CSV has no controller, and so holds its node until it ends.

# OPTIONS

It also takes the options of *koordctl-simulate*(1), but for *--arrival*. Changes to the cluster, such as *--drain*, are
made at the start. It makes one run, in which *--seed* decides ties. The same input and seed give the same bytes.

*--trace* _FILE_
	Tasks with their times: a CSV, a recording of *snapshot --watch*, or a file of kube-scheduler-simulator's recorder. A
	recording has its own nodes, and so needs no *-f*. With *-* as the file, a CSV or a recorder's file is read from
	standard input.

*--expect* _FILE_
	Let these expectations decide the verdict, such as the longest wait of some pods. See *koordctl-expect*(5).

# RESULT

*-o wide* lists every pod, and *-o html* adds plots over time. The JSON is of kind ReplayResult. It has the members that
*koordctl-result*(5) gives all results, and those below. Times are seconds since the first arrival.

*startTime*
	The date of the start, if the input has dates.

*summary*
	The numbers of *pods* that arrived, that *started*, that *finished*, that were still waiting at the end (*unplaced*)
	and that were *lost*; and the number of *evictions*.

	*makespanSeconds* is from the first arrival until the last pod has run to its end. *durationSeconds* goes on to the
	last change of a pod or a node. *nodeHours* and *cost* are over that duration. The cost is that of the pools that have
	a price, and null without any.

*waits*
	For *all* pods, *byNamespace* and *bySize*: the numbers of *pods* and of those that *started*, and of the latter,
	*meanSeconds*, *medianSeconds*, *p95Seconds* and *worstSeconds*. Percentiles are by the nearest rank. A *size* is a
	number of GPUs, or else a range of cpu.

*use*
	For each resource, by *name*: what pods request of what the nodes have, as *meanPercent* over the duration and as
	*peakPercent*. Besides cpu and memory, it follows at most ten resources.

*pools*
	With *--autoscale*, each pool's *name*, the nodes *added* and *removed*, *mostNodes*, *nodeHours* and *cost*.

*pods*
	Each pod that arrived, in that order, but for those of DaemonSets. It has its *namespace*, *name*, *workload* and
	*arrivalSeconds*, and the *node*, *startSeconds* and *endSeconds* of its last run, or null.

	*waitSeconds* is all the time before that start in which it did not run, and null if it never started. An entry also
	stands for the pods that replaced it after *evictions*, and *evictedBy* names its last preemptor. One that neither
	finished nor still runs has a *reason* of *koordctl-reasons*(7), and a *message*.

*lost*, *faults*
	The pods that were evicted or stopped and that nothing makes again; and a sentence for whatever else went wrong.

*timeline*
	From each *timeSeconds* on, the pods that are *waiting* and *running*, the *nodes*, and *usePercent* by resource. Over
	400 changes are summed up in 400 equal spans, each with its highest counts and its mean use.

# EXIT STATUS

1 if a pod waits for ever or is lost, or if there is another fault. With *--expect*, 1 if an expectation fails or if
there is another fault. Otherwise 0. 2 and 3 are as in *koordctl*(1).

# SEE ALSO

*koordctl-trace*(5), *koordctl-simulate*(1), *koordctl-simulate-snapshot*(1), *koordctl-pools*(5)
