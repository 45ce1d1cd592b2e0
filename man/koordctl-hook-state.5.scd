koordctl-hook-state(5)

# NAME

koordctl-hook-state - the hooks' journal, their paused pods and the daemon's last inputs

# DESCRIPTION

The files are in /var/lib/koordctl, or in *--state-dir*. Each is JSON, is replaced whole after being synced, and is
removed when it has nothing to hold. A release refuses a file whose *apiVersion* it does not know.

While that disk is full, all commands but *apply* write these files to /var/run/koordctl-hook/_DEVICE_-_INODE_, which is
named after the state directory. A file there counts before the one on the disk, and goes back at the next write or pass
that finds room. A reboot loses it, along with the cgroups that it is about.

## hook-journal.json

What *koordctl hook undo* needs. An entry is on disk before its value is written. Values that a runtime sets for
*hook serve* are entered at the first pass after the container has started, and are in hook-handovers.jsonl until then.

; not run: it shows what koordctl writes
```
{
  "apiVersion": "koordctl/v2",
  "kind": "HookJournal",
  "entries": [
    {"type": "cgroup", "cgroup": "kubepods/besteffort/pod1f0c", "file": "cpu.shares",
     "before": "2\\n", "ours": ["512"], "pod": "default/job",
     "subject": "pod default/job", "gate": "BatchResource"}
  ]
}
```

*type*
	*cgroup* for a cgroup's file, *cookies* or *oomScores* for its processes, *switch* for a scheduler's sysctl,
	*terway* for one of Terway's files, or *directory* for a container's HAMi-core cache.

*cgroup*, *file*
	The path below the root of the hierarchy, and the file's name. So the journal holds under any mount of the host's
	files. One that names anything the hooks never write is refused. A directory has its path on the host in *file*,
	its pod's cgroup in *cgroup*, and its mode as its value.

*before*
	The last value that someone else put there, byte for byte; null if there was no file. When drift is repaired, the
	drifted value takes its place.

*ours*
	Each value that the hooks may have left there. *undo* writes *before* only over one of these.

*pod*
	The pod that the value belongs to, if any. *undo --pod* goes by this.

*subject*, *gate*
	For the report: whose value it is, and the hook that set it.

A journal of version koordctl/v1 has no *pod*. It is read whole, and becomes koordctl/v2 when it is next written.

A damaged journal stops *apply*, *undo* and the daemon's writes. Repair it, or move it away and lose what it records.

## hook-handovers.jsonl

What *hook serve* has asked the runtime to set, and has yet to enter into the journal. It is always in the directory
under /var/run, and has one JSON object on each line. A line is written before the runtime gets its answer, so a daemon
can be killed at any moment. The next daemon enters what is left, as do *apply* and *undo* while none runs. Only a
daemon with a list of pods can do so for the runtime proxy's containers. A line that was cut short is passed over.

; not run: it shows what koordctl writes
```
{"apiVersion": "koordctl/v1", "pod": "default/job", "podCgroup": "kubepods/besteffort/pod1f0c",
 "container": "main", "cgroup": "93ab", "values": {"shares": {"before": "2", "given": "512", "gate": "BatchResource"}}}
```

*values* may have *shares*, *quota*, *period*, *memory*, *swap* and *cpus*. Without *before*, the value was that of a new
cgroup. *orElse* is another way in which a runtime may write *given*. With *resize*, *before* is what the kubelet has newly
granted.

## hook-paused.json

; not run: it shows what koordctl writes
```
{"apiVersion": "koordctl/v1", "kind": "HookPausedPods", "pods": ["default/job"],
 "until": {"default/job": "2026-01-01T12:00:00Z"}}
```

*until* has only the pauses that run out. One whose time has passed does not count.

## hook-inputs.json

What *hook serve* last read, for a start while its servers are down, and for *explain*, *top*, *doctor* and *pause*. Its
*apiVersion* is koordctl/v1, and its *kind* is HookInputs. Only root can read it. A damaged one is warned of and passed
over, and *undo* without *--pod* removes it.

*nodeName*, *files*, *featureGates*, *disableUnsetCPUQuota*
	The daemon's own settings: the paths of *-f*, and the gates that are on.

*node*, *nodeSLO*, *hasNoNodeSLO*, *pods*
	What the servers gave, with only the fields that the hooks read. Of the annotations that they read, it has the
	numbers, CPU lists and PCI addresses. It has no environment and no arguments. A koordlet's pod has its gates in
	*koordletFeatureGates*.

## hook.lock, hook-serve.lock

Empty files for *flock*(2). The first is held while the node or these files are changed, and the second by the daemon.
The kernel releases them when a process ends, so they never need removing.

# SEE ALSO

*koordctl-hook*(1), *koordctl-hook-serve*(1)
