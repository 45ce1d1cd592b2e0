koordctl-simulate(1)

# NAME

koordctl-simulate - decide where pods would land, as kube-scheduler does, from files

# SYNOPSIS

*koordctl simulate* *-f* _PATH_... [_OPTIONS_]

*koordctl simulate diff* *-f* _PATH_... [*--config* _A_] *--against* _B_ [_OPTIONS_]

*koordctl simulate capacity* *-f* _PATH_... *--copies-of* _FILE_|*--add-node* _TEMPLATE_ [_OPTIONS_]

*koordctl simulate drill* *-f* _PATH_... *--each* _LABEL_ [_OPTIONS_]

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

*diff*, *capacity* and *drill* take the options down to *--output-file* too.

*-f*, *--file* _PATH_
	Manifests or a cluster dump. See INPUT.

*--config* _FILE_
	A KubeSchedulerConfiguration (v1), or a ConfigMap that holds one. Without it, one among the input is used, or else
	the default.

*--feature-gates* _NAME_=_BOOL_,...
	kube-scheduler's feature gates. A value that is not modelled is status 3.

*--plugin* _FILE.lua_
	A script that wraps plugins, or defines new ones for the configuration to enable. May be repeated. The reference is
	docs/lua.md in the source.

*--allow-extenders*
	Call the configuration's HTTP extenders to filter, prioritize and preempt, but never to bind. They get whole pods and
	nodes. Without it, an extender is status 3, or a warning if it is ignorable.

*--arrival* *together*|*one-by-one*
	*together*, the default, queues all pending pods by priority, then input order, and retries failures until nothing
	changes. *one-by-one* gives each pod one verdict, preemption included, in input order; a pod that fails is withdrawn.

*--seed* _N_
	kube-scheduler picks at random among the nodes with the best score. Here the seed picks (default 0), so a rerun
	gives the same bytes.

*--drain* _SELECTOR_
	First remove the nodes that match this label selector, or the node of this name. May be repeated. The pods that a
	controller would make again are placed under their old names, with the pending ones. A pod that nothing makes again
	is lost, which is a bad verdict.

*--afresh*
	Take the running pods off their nodes, and place them too. DaemonSet and static pods stay, as do those
	whose template names a node.

*--plain*
	Use no cache and no vector loop. It is slower, and the result must be the same: a difference is a bug.

*-o*, *--output* _FORMAT_
	*text* (the default) is a short report: what landed, what did not and why, and how full the cluster is. *wide* has a
	line for each pod, and cuts no list short. *json* and *yaml* are described under RESULT. *markdown* suits a pull
	request. *html* is one self-contained file with a heat map of the nodes and the scores of some pods.

	*junit*, for *simulate* and *drill*, has a test case for each expectation, workload or loss.

	*annotations*, for *simulate*, is a List of the pods that were pending, with the annotations that
	kube-scheduler-simulator would give them.

*--output-file* _FILE_
	Write the result here, whole or not at all.

*--prefer* _RESULT_
	Break ties, and only ties, towards the node that each pod has in this earlier *-o json* result.

*--explain* *all*|_NAMESPACE_/_NAME_
	Show the plugin that rejected each node, the raw and weighted scores of the others, and which of them tied. For a pod
	that is not placed, also show the nearest nodes and all that each lacks. May be repeated.

*--expect* _FILE_
	Check the properties in this file, which then decide the exit status alone. See *koordctl-expect*(5).

*--seeds* _N_
	Check them with _N_ seeds from *--seed* up, on all cores. Without *--expect*, check that every pod is placed. The
	rest of the result is the first seed's.

*--rollout*
	For each Deployment that a manifest replaces, keep the old pods, and replace them step by step within its maxSurge
	and maxUnavailable. A rollout that gets stuck is a bad verdict.

*--restart* _NAMESPACE_/_NAME_
	Also roll this running Deployment out, as it is. May be repeated.

*--write-state* _FILE_
	Save the resulting cluster as a List for a later *-f*: JSON if the name ends in .json, else YAML. Placed pods are on
	their nodes, claims are bound and allocated, and victims are gone. The List's _metadata.resourceVersion_ is the
	version of this form, koordctl/v1.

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
replaces a dumped one of the same name, whose pods go first, and whose _replicas_ it keeps if it sets none. A
PodDisruptionBudget keeps its status, or has it computed if there is none.

An unknown field is an error if it looks like a misspelt or misplaced one that scheduling reads, and a warning otherwise.

# PLUGINS

SchedulingGates, PrioritySort, NodeUnschedulable, NodeName, TaintToleration, NodeAffinity, NodePorts, NodeResourcesFit,
VolumeRestrictions, NodeVolumeLimits, VolumeBinding, VolumeZone, PodTopologySpread, InterPodAffinity, DynamicResources,
DefaultPreemption, NodeResourcesBalancedAllocation, ImageLocality and DefaultBinder decide as kube-scheduler's do. Nodes
are sampled as it samples them with one worker.

Koordinator's NodeNUMAResource, DeviceShare, LoadAwareScheduling and Coscheduling run if the configuration enables them.
They follow its source, and are not checked against a live koord-scheduler. Its other plugins are status 3 once an
object needs them. See docs/koordinator.md in the source.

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
	are absent. If it is not placed, *nearest* lists each *node* with its *needs*. *changes* and *customResults* have
	what scripts changed and added.

*resources*
	For each resource, what is *allocatable* and what is *requested* at the end: cpu in millicores, others in units or
	bytes.

*events*, *assumptions*, *warnings*
	What plugins recorded, what was taken for granted, and what looked wrong.

*drain*
	With *--drain*: the *nodes*, the number of *displaced* pods, the *lost* ones, and *budgetsExceeded*.

*rollouts*
	For each *deployment*: whether it *finished*, whether its *surgeFits*, and its *steps*.

*expectations*
	For each: its *name*, whether it is *met*, a *message*, the number of *seeds* and the *failedSeeds*.

# SIMULATE DIFF

```
koordctl simulate diff -f cluster.json --config now.yaml --against next.yaml --afresh
```

Runs twice, with ties broken towards each other, and lists the pods whose outcome differs, each with the plugin that is
responsible.

*--against* _FILE_
	The configuration of the second run, or the word *default*.

*--before* _PATH_, *--after* _PATH_
	Manifests that only the first run gets, and only the second. May be repeated.

*--fail-on* *change*|*harm*
	Status 1 on any change (the default), or only if a pod newly fails or is evicted.

In JSON, each of *changes* has *namespace*, *name*, *workload*, *from*, *to*, *plugin*, *why*, *knockOn* (the plugin is
set up alike on both sides) and a *change*: fails, evicted, moved, fits, spared, added or removed. *measures* has
packing, spread and stranded GPUs, each *before* and *after*.

# SIMULATE CAPACITY

```
koordctl simulate capacity -f cluster.json --copies-of web.yaml
```

*--copies-of* _FILE_
	Count how many more pods of this Pod or workload fit, after the pending pods and without evicting any. JSON has
	*copies*, their *nodes*, and what stops the *next*.

*--at-least* _N_
	Status 1 if fewer fit. The default is 1.

*--add-node* _TEMPLATE_
	Find the fewest copies of this Node with which every pod fits and none is evicted, DaemonSets included. Several
	Nodes are copied in turn, and *--drain* must select none of them. Status 1 if no number is enough. JSON is that run's
	result, with *newNodes*, *newNodeNames* and *everythingFits*.

# SIMULATE DRILL

```
koordctl simulate drill -f cluster.json --each topology.kubernetes.io/zone
```

Places the pending pods, and then tries the loss of the nodes with each value of the label *--each*, on all cores. Status
1 if any loss leaves a pod without a node. In JSON, *losses* has the worst first, each with its *value*, the members of
*drain*, the *stranded* pods, the *victims*, and their sum with the lost ones as *harm*.

# SIMULATE CONFIG

Checks a configuration as kube-scheduler would at start-up, and prints the plugins that run at each extension point,
in order and with their weights. Without _FILE_ it shows the default. *-o* takes *text*, *json* or *yaml*.

*--wrapped*
	Write the configuration with the XWrapped names of kube-scheduler-simulator. Such names are also accepted as input.

# EXIT STATUS

0 if every pending pod is placed, 1 if one is not or another verdict above is bad, 2 for bad usage or input, and 3 if
the input needs something that is not modelled.

# SEE ALSO

*koordctl*(1), *koordctl-expect*(5), *koordctl-simulate-snapshot*(1)
