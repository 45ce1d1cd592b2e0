koordctl-trace(5)

# NAME

koordctl-trace - the times of the pods and nodes in koordctl simulate replay

# EXAMPLES

; file: tasks.csv
```
name,namespace,arrival,duration,cpu,memory,gpu,priority
prepare,data,0,20m,16,32Gi,,
train,vision,5m,2h,48,384Gi,8,10
```

Saved as tasks.csv, it is used like this:

```
koordctl simulate replay -f "$(koordctl --examples)/replay/cluster.yaml" --trace tasks.csv
```

# DESCRIPTION

A replay takes its times from manifests, from a dump, from a table of tasks or from a recording, and these may be
combined. It starts at the first arrival. An object without a time is there from the start, and a pod without a run time
never ends. A bad time is status 2, with its row or its object.

# MANIFESTS

A pending Pod, a Job or another new workload arrives at its _metadata.creationTimestamp_. Annotations give the other
times.

_koordctl.koordinator.sh/runs-for_
	On a Pod, a Job or a Job's template: how long each pod runs, such as 90s or 1h30m. For a pod that is already running,
	it counts from that pod's start.

_koordctl.koordinator.sh/deleted-at_
	On a Pod or a Node: when it is deleted, such as 2026-03-02T12:00:00Z. A pod goes then whether it has started or not.

_koordctl.koordinator.sh/joins-at_
	On a Node: when it joins. With *--autoscale*, the autoscaler decides on the nodes of its pools, so both annotations are
	ignored there, and such a node that would join later is left out.

# A DUMP

The finished pods of a dump by kubectl arrive again when they were created, and run for as long as they did. A completed
Job whose pods are gone does the same, with pods that run equally long. Running pods that were created after the first of
these arrive again too, and stay. The nodes are the dump's own.

A cluster soon deletes its finished pods, and a snapshot leaves them out. A recording is therefore the better source.

# A TABLE OF TASKS

Each row of a CSV is one pod. Cells are divided by commas, semicolons or tabs, and the file is in UTF-8 or UTF-16. The
names of the columns are in one of the first 20 rows, in any case and order, and the rows above them are passed over. The
table needs *arrival*, *duration* or *end*, and one request. A column of your own is ignored with a warning, unless its
name looks like a slip for one of these.

*arrival*, or *creation_time*
	A date, or a duration since the start. That start is the time of the dump, or else the first arrival of a manifest.

*duration*, or *runs_for*
	How long it runs. If this and *end* are empty, it never ends.

*start* and *end*, or *scheduled_time* and *deletion_time*
	Without a duration, the task runs for the time from its start, or else from its arrival, to its end. If there is a
	column of starts and its cell is empty, the task never ran, and it is deleted at its end.

*cpu*, *memory*, *ephemeral_storage*, *gpu*
	Requests, as Kubernetes writes them. *gpu* is nvidia.com/gpu. The name of any other extended resource may be a column
	too. *cpu_milli*, *memory_mib* and *num_gpu* are plain numbers in those units, as in Alibaba's GPU traces. Their
	gpu_milli is not read, so a task that shares a card there gets a whole one.

*name*, *namespace*
	By default, a task is named after its row, as in row-2, and is in the namespace of *-n*.

*priority*, *priority_class*
	A number, with which the task preempts those that have a lower one; or the name of a PriorityClass of the input.

*scheduler*
	Its _schedulerName_.

*labels*, *node_selector*
	Each as in team=a,tier=batch.

A duration is a number of seconds, or is written as 1h30m or 1:30:00. A date is written as 2026-03-02 09:30:00, with
slashes, as 02.03.2026 09:30, or as in RFC 3339, and is in UTC unless it has a zone. A number of 100,000,000 or more is
Unix time. Where semicolons or tabs divide the cells, a number may have a decimal comma.

What could mean two things is refused: 03/02/2026, 1:30, 1,200, and arrivals that all look like a spreadsheet's count of
days.

# RECORDINGS

*koordctl simulate snapshot --watch* writes manifests with the annotations above. A file of kube-scheduler-simulator's
sched-recorder, which has a JSON object with *time*, *event* and *resource* on each line, is read in the same way.

The pods that ran at the start stay on their nodes until their recorded end. Every other pod arrives when it came to the
scheduler, is placed anew, and runs for as long as it was on its node. One that never had a node is deleted when it
really was. A pod that takes the name of an earlier one gets a number, as in db-0.2.

A recording has no workloads, as it has every pod that they made. So a pod arrives when it really did, even if the
pod that it followed is still waiting in the replay. Nodes join and leave as they did. Later changes to a pod or a node, such as a cordon,
are not replayed.

# SEE ALSO

*koordctl-simulate-replay*(1), *koordctl-simulate-snapshot*(1)
