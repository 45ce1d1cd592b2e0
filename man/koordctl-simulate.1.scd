koordctl-simulate(1)

# NAME

koordctl-simulate - decide where pods would land, as kube-scheduler does, from files

# SYNOPSIS

*koordctl simulate* *-f* _PATH_... [_OPTIONS_]

*koordctl simulate config* [_FILE_] [*--wrapped*] [*-o* _FORMAT_]

# EXAMPLES

Would this release fit on that cluster?

```
koordctl simulate snapshot > cluster.json
helm template shop | koordctl simulate -f cluster.json -f -
```

Why did one pod go where it went, or nowhere?

```
koordctl simulate -f "$(koordctl --examples)/shop" --explain shop/postgres-0
```

# DESCRIPTION

Reads nodes, pods and whatever else bears on scheduling, does what the API server and the controllers would do with
them, and then places every pending pod with the plugins, scores and messages of kube-scheduler 1.34. No cluster is
needed. Input that needs something that is not modelled ends the run with status 3. What had to be assumed is listed in
the result.

# OPTIONS

The subcommands that schedule take the options down to *--plain* too.

*-f*, *--file* _PATH_
	Manifests or a cluster dump. See INPUT.

*--config* _FILE_
	A KubeSchedulerConfiguration (v1), or a ConfigMap that holds one. Without it, one among the input is used, or else
	the default.

*--feature-gates* _A=true,..._
	kube-scheduler's feature gates. A value that is not modelled is status 3.

*--arrival* *together*|*one-by-one*
	*together*, the default, queues all pending pods by priority, then input order, and retries failures until nothing
	changes. *one-by-one* gives each pod one verdict, preemption included, in input order; a pod that fails is withdrawn.

*--seed* _N_
	kube-scheduler picks at random among the nodes with the best score. Here the seed picks (default 0), so a rerun
	gives the same bytes.

*--prefer* _RESULT_
	Break ties, and only ties, towards the node that each pod has in this earlier *-o json* result.

*--plain*
	Use no cache and no vector loop. It is slower, and the result must be the same: a difference is a bug.

*--explain* *all*|_NAMESPACE_/_NAME_
	Show the plugin that rejected each node, the raw and weighted scores of the others, and which of them tied. May be
	repeated.

*-o*, *--output* _FORMAT_
	*text* (the default) is a short report: what landed, what did not and why, and how full the cluster is. *wide* has a
	line for each pod. *json* and *yaml* are described under RESULT.

*--output-file* _FILE_
	Write the result here, whole or not at all.

# INPUT

Documents, Lists, typed lists, concatenated JSON and kube-scheduler-simulator's snapshot export may be mixed, in any
order. Empty documents and kinds that do not bear on scheduling are passed over. These kinds are read:

- Node, Pod, Namespace, Service, PriorityClass, RuntimeClass, LimitRange, ResourceQuota, PodDisruptionBudget
- Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet, Job, CronJob
- PersistentVolumeClaim, PersistentVolume, StorageClass, CSINode, CSIDriver, CSIStorageCapacity, VolumeAttachment
- DeviceClass, ResourceSlice, ResourceClaim, ResourceClaimTemplate

An object without _metadata.uid_ is a raw manifest. It gets the API server's defaulting, validation and admission, also
when it is already on a node. One with a uid is from a dump, and is taken as it is.

A workload becomes the pods that its controller would make, less those that the input already has. A raw workload
replaces a dumped one of the same name, whose pods go first. A PodDisruptionBudget keeps its status, or has it computed
if there is none.

An unknown field is an error if it looks like a misspelt or misplaced one that scheduling reads, and a warning otherwise.

# RESULT

*-o json* is one object of kind SimulationResult.

*summary*
	The numbers of *nodes*, and of *pending*, *placed* and *unplaced* pods and of *victims*.

*pods*
	An entry for each pod that was pending: *namespace*, *name* and *node* (or null). An unplaced pod has a *reason* and
	kube-scheduler's *message*. *victims* lists the pods that it evicted, *evictedBy* names the pod that later evicted
	it, and *annotations* has what plugins added to it.

	An explained pod also has *filters* (node, then the plugin that rejected it, then why; empty for a node that passed),
	*scores* and *rawScores* (node, then plugin; skipped plugins are absent) and *tied*. Nodes that sampling did not reach
	are absent.

*resources*
	For each resource, what is *allocatable* and what is *requested* at the end: cpu in millicores, others in units or
	bytes.

*events*, *assumptions*, *warnings*
	What plugins recorded, what was taken for granted, and what looked wrong.

# SIMULATE CONFIG

Checks a configuration as kube-scheduler would at start-up, and prints the plugins that run at each extension point,
in order and with their weights. Without _FILE_ it shows the default. *-o* takes *text*, *json* or *yaml*.

*--wrapped*
	Write the configuration with the XWrapped names of kube-scheduler-simulator. Such names are also accepted as input.

# EXIT STATUS

0 if every pending pod is placed, 1 if one is not, 2 for bad usage or input, and 3 if the input needs something that is
not modelled.

# SEE ALSO

*koordctl*(1), *koordctl-simulate-snapshot*(1)
