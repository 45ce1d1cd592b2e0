koordctl-simulate-diff(1)

# NAME

koordctl-simulate-diff - show which pods fare differently after a change

# SYNOPSIS

*koordctl simulate diff* *-f* _PATH_... [*--config* _FILE_] *--against* _FILE_ [_OPTIONS_]

*koordctl simulate diff* *-f* _PATH_... *--against-version* 1._N_ [_OPTIONS_]

*koordctl simulate diff* *-f* _PATH_... [*--before* _PATH_] [*--after* _PATH_] [_OPTIONS_]

# EXAMPLES

```
koordctl simulate diff -f "$(koordctl --examples)/shop" --against "$(koordctl --examples)/diff/pack.yaml"  # exit 1
```

# DESCRIPTION

*diff* compares two scheduler configurations, two releases of Kubernetes, or two sets of manifests. It runs the cluster
once with each, and lists the pods whose outcome differs, each with the plugin that is responsible. Each run breaks its
ties towards the other's choices, so chance shows as no change.

If two configurations or releases are compared and no pod is pending, the running pods are placed again, as with
*--afresh*.

# OPTIONS

It also takes the options of *koordctl-simulate*(1).

*--against* _FILE_
	The scheduler configuration of the second run, or the word *default*. If it is repeated, each is compared with the
	first run.

*--against-version* 1._N_[._PATCH_]
	The release of Kubernetes of the second run, which keeps the configuration and the feature gates of the first. Each
	change then names the difference between the releases that causes it. It cannot be combined with *--against*,
	*--before* or *--after*.

*--before* _PATH_, *--after* _PATH_
	Manifests that only the first run gets, and only the second. They may be repeated.

*--fail-on* *change*|*harm*
	With *change*, any change is status 1. With *harm*, it is status 1 only if a pod newly fails or is evicted, or if a
	workload's replicas end up on fewer nodes or in fewer zones. The default is *change*, unless *--expect* is given to
	decide.

*--replay*, *--trace* _FILE_
	Makes each run a replay, as in *koordctl-simulate-replay*(1). A pod then fares differently if its wait, its evictions
	or its reason differ. It is harm if the mean wait grows, or if there are more evictions, more faults, or more pods
	that are lost or never start. Each replay breaks its ties by *--seed* alone.

# RESULT

The JSON is of kind DiffResult. With several *--against*, it is of kind DiffResults, and each of its *comparisons* has
the members below and its own verdict, *good*.

*before*, *after*
	What the two runs are called.

*changes*
	An entry for each pod that fares differently, with its *namespace*, *name* and *workload*, and the nodes that it goes
	*from* and *to*. *change* is one of fails, evicted, moved, fits, spared (it is no longer evicted), added and removed.
	*plugin* is the one responsible, and *why* says how. *knockOn* is true if that plugin's settings are the same in both
	runs, so that it answered differently only because other pods had moved. Between releases, *behaviour* names the
	difference.

*behaviours*
	All that differs between the two releases, each with its *name*, *change* (gained or lost), *effect*, the
	*upstreamFile* of Kubernetes that has it, and the number of *pods* that it changed.

*measures*
	Figures of the whole cluster, each *before* and *after*. They include the *nodesInUse*, and the percentages of those
	nodes' cpu and memory that are requested (*cpuPacking*, *memoryPacking*). Spread is in *replicasSharingNodes*,
	*workloadsOnOneNode* and *workloadsInOneZone*. Of the *idleGpus*, the *strandedGpus* are on nodes that lack the other
	resources for every pod of the input that wants a GPU.

*together*
	Each *workload* whose *replicas* end up on fewer nodes or in fewer zones: which of the two (*unit*), and how many
	*before* and *after*.

Of replays, the JSON is of kind ReplayDiffResult. Each of its *replays* has a *name*, and a replay's *summary*, *waits*,
*use* and *pools*. Each but the first also has its verdict, *good*, and its *changes*, the largest first: a pod's
*namespace* and *name*, *waitBeforeSeconds* and *waitAfterSeconds*.

# EXIT STATUS

1 as *--fail-on* says, and otherwise 0. 2 and 3 are as in *koordctl*(1).

# SEE ALSO

*koordctl-simulate*(1), *koordctl-result*(5)
