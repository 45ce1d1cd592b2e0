koordctl-simulate(1)

# NAME

koordctl-simulate - work out what a cluster would do, from files

# SYNOPSIS

*koordctl simulate* *-f* _PATH_... [_OPTIONS_]

*koordctl simulate diff* *-f* _PATH_... [*--config* _A_] *--against* _B_ [_OPTIONS_]

*koordctl simulate capacity* *-f* _PATH_... *--copies-of* _FILE_|*--add-node* _TEMPLATE_|*--autoscale* _FILE_ [_OPTIONS_]

*koordctl simulate drill* *-f* _PATH_... *--each* _LABEL_ [_OPTIONS_]

*koordctl simulate upgrade* *-f* _PATH_... *--nodes* _SELECTOR_ [*--surge* _N_] [*--to* _TEMPLATE_] [_OPTIONS_]

*koordctl simulate shrink* *-f* _PATH_... [*--autoscale* _FILE_] [*--usage* _FILE_] [_OPTIONS_]

*koordctl simulate pools* *-f* _PATH_... [*--by* _LABEL_]

*koordctl simulate config* [_FILE_] [*--wrapped*] [*-o* _FORMAT_]

# EXAMPLES

Will this release go out on that cluster?

; not run: it needs a cluster and Helm
```
koordctl simulate snapshot > cluster.json
helm template shop | koordctl simulate -f cluster.json -f -
```

Why did one pod go where it went, or nowhere?

```
koordctl simulate -f "$(koordctl --examples)/shop" --explain shop/postgres-0  # exit 1
```

# DESCRIPTION

Reads a cluster and the manifests that are to be applied to it, and runs the API server's admission, the controllers,
kube-scheduler and the kubelets of the cluster's own release of Kubernetes on them until nothing more can happen. No
cluster is needed. The result says where pods land, and of whatever is stuck, what it waits for.

If the answer depends on something that is not modelled, or not in the input, the run ends with status 3. What had to
be assumed is listed in the result. See *koordctl-codes*(7).

# OPTIONS OF EVERY QUESTION

*-f*, *--file* _PATH_...
	Manifests or a cluster dump: files, directories, or *-* for standard input. May be repeated. See INPUT.

*-n*, *--namespace* _NAMESPACE_
	The namespace of the manifests that name none, and of a bare name in an option. The default is _default_.

*--workload-kinds* _FILE_
	Rows that say which pods your operators make of their objects. May be repeated. See *koordctl-workload-kinds*(5).

*--max-age* _DURATION_
	Status 2 if the dump is older than this, such as *24h*, or does not tell its age. Its time is the one that a snapshot
	records, or else the newest timestamp of its objects.

*--config* _FILE_
	A KubeSchedulerConfiguration (v1), or a ConfigMap that holds one, alone or among a scheduler's other manifests.
	Without it, one among the input is used, or else the default.

*--kube-version* 1._N_[._PATCH_]
	The release of Kubernetes to model, from 1.30 to 1.37. By default it is that of a snapshot's server, or else that of
	the newest kubelet, or else 1.34. The result says which it is, and why. See docs/versions.md in the source.

*--feature-gates* _NAME_=_BOOL_,...
	The feature gates of the scheduler, the API server and the controllers. One that the release does not have, or has
	locked, is status 2.

*--extended-resource-toleration*
	Run the admission plugin ExtendedResourceToleration, as most managed clusters do: a pod that requests an extended
	resource tolerates the NoSchedule taint of that name.

*--plugin* _FILE.lua_
	A script that wraps plugins, or defines new ones for the configuration to enable. May be repeated. See
	*koordctl-lua*(7).

*--allow-extenders*
	Call the configuration's HTTP extenders to filter, prioritize and preempt, but never to bind. Without it, a pod that
	reaches one is status 3. See EXTENDERS in *koordctl-kubernetes*(7).

*--assume* _CODE_
	Accept the gap, or silence the warning, that has this code. May be repeated, and takes commas.

*--strict*
	Status 1 on any other warning.

*--arrival* *together*|*one-by-one*
	*together*, the default, queues all pending pods by priority, then input order, and retries failures until nothing
	changes. *one-by-one* gives each pod one verdict, preemption included, in input order. A pod that fails is then
	withdrawn, a pod that is bound counts as running, victims are not made again, and no time passes.

*--seed* _N_
	kube-scheduler picks at random among the nodes with the best score. Here the seed picks (default 0), so a rerun
	gives the same bytes. It also decides what has no fixed order in a real cluster: whose pods reach the scheduler
	or a quota first, which node a DaemonSet updates next, which pod a drain evicts first, and which of two pods gets a
	ReadWriteOnce disk that has just been freed. Seed 0 takes the input's order, and so does any seed under
	*--arrival one-by-one*.

	With this option there is one run, however tight the room. See LUCK.

*--scale* [_KIND_/]_NAMESPACE_/_NAME_=_N_
	Give a Deployment, StatefulSet, ReplicaSet or ReplicationController this many replicas. Like the next four, it may
	be repeated, and is status 2 if it matches nothing.

*--hpa* *min*|*current*|*max*
	The replicas of a workload that a HorizontalPodAutoscaler or a KEDA ScaledObject scales: the autoscaler's least, those
	that the workload has in the dump, or its most. By default they are those of the input, brought within the autoscaler's
	bounds. *--scale* overrides this.

*--restart* [_KIND_/]_NAMESPACE_/_NAME_
	Roll a Deployment, StatefulSet or DaemonSet out as it is.

*--delete* _KIND_/[_NAMESPACE_/]_NAME_
	Delete an object, and all that it owns.

*--prune* _SELECTOR_
	Delete the dump's objects with these labels that no manifest has, as *helm upgrade* does. Nodes, Namespaces,
	PersistentVolumes and what controllers made are left alone.

*--drain* _SELECTOR_
	Take the nodes that match this label selector, or the node of this name, out of use.

*--loss* *cordoned*|*removed*|*unreachable*
	What becomes of those nodes. *cordoned*, the default, is *kubectl drain*, forced, and with no regard for DaemonSets
	or emptyDir data: all are cordoned, and then each is emptied in turn, as far as budgets allow. *removed*
	deletes the Nodes with their pods. *unreachable* leaves them in the cluster, tainted, with their pods gone and their
	disks free, as after the out-of-service taint. For *drill* it is the kind of each loss, and *unreachable* by default.

*--autoscale* _FILE_
	Let the node pools of this file grow, by the rules of cluster-autoscaler: see *koordctl-pools*(5) and NODE POOLS.

*--afresh*
	Take the running pods off their nodes, and place them too. DaemonSet and static pods stay, as do those
	whose template names a node. The old pods of a changed workload go at once.

*--plain*
	Use no vector loops, work out afresh what the plugins would keep, and recount everything after each round. It is
	slower, and the result must be the same: a difference is a bug.

*-o*, *--output* _FORMAT_
	*text* (the default) is a short report: the verdict and what failed, then what landed, how full each pool and zone is,
	one line for each code of assumption, and the question with its inputs. *wide* has a line for each pod, and cuts no
	list short. *json* and *yaml* are described under RESULT. *markdown* suits a pull
	request. *html* is one self-contained file with a heat map of the nodes and the scores of some pods.

	*junit*, for *simulate* and *drill*, has a test case for each expectation, workload or loss.

	*annotations*, for *simulate*, is a List of the pods that were pending, with the annotations that
	kube-scheduler-simulator would give them.

*--output-file* _FILE_
	Write the result here, whole or not at all.

# OPTIONS OF SIMULATE ITSELF

*--prefer* _RESULT_
	Break ties, and only ties, towards the node that each pod has in this earlier *-o json* result. Pods then come in the
	order of that result's *seed*, and *--seed* decides only the ties that are left.

*--explain* *all*|[_KIND_/]_NAMESPACE_/_NAME_
	Show the plugin that rejected each node, the raw and weighted scores of the others, and which of them tied. For a pod
	that is not placed, also show the nearest nodes and all that each lacks. May be repeated.

	A workload's name stands for those of its pods that the run places. If it only has running pods, one of them is
	explained as if it had to be placed again, without preemption; that changes nothing else in the result.

*--expect* _FILE_
	Check the properties in this file, which then decide the exit status. *diff*, *drill* and *upgrade* take it too. See
	*koordctl-expect*(5).

*--seeds* _N_
	Check them with _N_ seeds from *--seed* up, on all cores, whether or not room is tight. Without *--expect*, check
	that every pod is placed. The rest of the result is the first seed's.

*--steps* _FILE_
	Make several changes one after the other, each run to rest. See *koordctl-steps*(5).

*--rollout*
	Status 2 unless some workload of the cluster is applied over, scaled or restarted. A changed workload rolls out with
	or without it.

*--write-state* _FILE_
	Save the resulting cluster as a List for a later *-f*: JSON if the name ends in .json, else YAML. It has only what a
	snapshot keeps, so no environment value or command. The List's _metadata.resourceVersion_ is the version of this
	form, koordctl/v1.

# INPUT

Documents, Lists, typed lists, concatenated JSON and kube-scheduler-simulator's snapshot export may be mixed, in any
order. Input that is empty, cut short, not rendered, or that the API server would refuse as invalid, is status 2. Kinds
that do not bear on scheduling only count towards quotas. These kinds are read:

- Node, Pod, Namespace, Service, PriorityClass, RuntimeClass, LimitRange, ResourceQuota, PodDisruptionBudget
- Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet, ControllerRevision, Job, CronJob
- PersistentVolumeClaim, PersistentVolume, StorageClass, CSINode, CSIDriver, CSIStorageCapacity, VolumeAttachment
- DeviceClass, ResourceSlice, ResourceClaim, ResourceClaimTemplate, DeviceTaintRule
- HorizontalPodAutoscaler, VerticalPodAutoscaler, KEDA's ScaledObject
- MutatingWebhookConfiguration, and ValidatingAdmissionPolicy and MutatingAdmissionPolicy with their bindings
- The operators' kinds in *koordctl-workload-kinds*(5)

The output of *kubectl cluster-info dump* is read without its logs. Give that command *-A*, and add the kinds that it
leaves out, such as StatefulSets, claims and budgets. In a directory, a JSON file that is plainly no object is passed
over. In a support bundle of troubleshoot.sh, so is any such file, and what the bundle could not list counts as skipped.

An object without _metadata.uid_ is a raw manifest. It gets the API server's defaulting, validation and admission, also
when it is already on a node. One with a uid is from a dump, and is taken as it is.

A manifest is applied over the dumped object of its name as *kubectl apply* would, and so is an edited export that has
the same uid. What others have added to a pod template stays, if kubectl's last-applied-configuration shows what that
is; without that annotation, as under Helm, the manifest's template is taken whole. An update that the API server would refuse is status 2. If the dump has Namespaces, so is a manifest for a
namespace that neither it nor another manifest has.

# WHAT RUNS

*Admission*
	LimitRange, PriorityClass, RuntimeClass, Pod Security by the labels of the namespace, and ResourceQuota, on pods,
	claims and numbers of objects. A pod that is evicted or preempted is made again from its template, and admitted
	again.

*Admission policies*
	A ValidatingAdmissionPolicy that is bound with Deny judges each manifest and each new pod, with the API server's
	defaults filled in. A snapshot has no parameters for it, so give those with *-f*. Past the first 256, Pod manifests must
	come after the policies.

*Webhooks*
	None is called. A workload's new pods get the containers that its running ones have and its template lacks. A new
	workload gets what all the running pods have that the same mutating webhook matches, by preference those of its own
	namespace. The annotations that turn on the sidecars of Istio, Linkerd, Kuma, Consul, Vault, Dapr, OpenTelemetry and
	Cloud Storage FUSE must agree too. A VerticalPodAutoscaler gives new pods its recommendation, and evicts none.
	Koordinator's ClusterColocationProfiles and its other rules for new pods are applied.

*Controllers*
	A workload whose template has changed rolls out by its strategy, and one whose template has not is left alone. A Job
	counts a disrupted pod as failed, unless its _podFailurePolicy_ says otherwise. NoExecute taints evict. A claim that
	waits for its pod gets a volume in that pod's zone, as the CSINodes tell.

*Hooks*
	The hooks of Helm and Argo CD run one at a time, and each Job or Pod ends before the next: pre-install, pre-upgrade and
	PreSync hooks on the cluster as it is, and the others once the release is at rest. The release is an upgrade if one of
	its workloads or Services is in the dump. Tests and the hooks of a rollback or an uninstall do not run. Last, each
	CronJob of the manifests runs one Job in the same way. A CronJob of the dump runs only the Jobs that the dump shows.

*Kubelets*
	A kubelet refuses a pod for another operating system. If a pod names its node, the kubelet also checks its room, host
	ports, node affinity and NoExecute taints. A ReadWriteOnce disk is attached to one node at a time. A container
	with a memory limit under 64 KiB never starts.

*Time*
	A pod is ready as soon as it starts, and gone as soon as it is deleted. No pod but those of the hooks ends by itself, and one that is not
	ready in the dump stays so. The clock moves only when all else is at rest: to a wait at Permit that times out, to the
	end of the input's terminating pods, or to a toleration that runs out.

*Names*
	New pods are called _WORKLOAD_-_N_, and a DaemonSet's _WORKLOAD_-_NODE_. A pod that is made in place of an evicted
	one keeps its name.

# LUCK

A real cluster breaks ties at random, and its controllers make pods in no fixed order. So if a run is good but room was
tight, *simulate*, *drill* and *upgrade* try more seeds on all cores, and fail if any of them does. They try 100, and down
to 10 for a large input; the losses of a drill share 2,000, with at least 4 each. The report says how many were good, and
the rest of it is the first seed's. Each step of *--steps* is tried from the first seed's state before it.

Room is tight if a pod was preempted, or if the other new pods could have taken all the nodes that one of them may use,
or all those of a zone that spreading may send it to. It also counts as tight if a quota ran out, or if a new pod's
required affinity or spreading, or its anti-affinity beyond the node, counts other new pods that lack that rule. Free
devices are not counted, so a pod that claims some makes room tight unless it had a node for each new pod. Otherwise there
is one run, as there is with *--seed*, *--prefer* or *--arrival one-by-one*. What only a script or an extender rules out
does not make room tight.

# PLUGINS

SchedulingGates, PrioritySort, NodeUnschedulable, NodeName, TaintToleration, NodeAffinity, NodePorts, NodeResourcesFit,
VolumeRestrictions, NodeVolumeLimits, VolumeBinding, VolumeZone, PodTopologySpread, InterPodAffinity, DynamicResources,
DefaultPreemption, NodeResourcesBalancedAllocation, ImageLocality and DefaultBinder decide as kube-scheduler's do. Nodes
are sampled as it samples them with one worker. Kubernetes 1.30 also has EBSLimits, GCEPDLimits, AzureDiskLimits and
CinderLimits. DynamicResources runs by default from 1.34, and NodeDeclaredFeatures from 1.36.

Koordinator's NodeNUMAResource, DeviceShare, LoadAwareScheduling, Coscheduling, ElasticQuota, Reservation,
NodeResourcesFitPlus and ScarceResourceAvoidance run if the configuration enables them. With the ConfigMap
slo-controller-config in the input, nodes get batch and mid resources from their NodeMetrics. All this follows
Koordinator's source, and is not checked against a live koord-scheduler. See docs/koordinator.md in the source.

# RESULT

*-o json* is one object of kind SimulationResult.

*summary*
	The numbers of *nodes*, and of *pending*, *placed* and *unplaced* pods and of *victims*.

*pods*
	An entry for each pod that was pending, or that a controller wanted: *namespace*, *name*, *workload* and *node* (or
	null). *victims* lists the pods that it evicted, *evictedBy* names the pod that later evicted it for good, and
	*annotations* has what plugins added to it.

	A pod that does not run has the *message* of the component that stopped it, and a *reason*. That is Unschedulable,
	SchedulerError or SchedulingGated, as in Kubernetes; NoProfile, for another scheduler's pod; NotCreated, if admission
	refuses it or its StatefulSet waits for another; RefusedByKubelet; or CannotStart, if it has a node and waits there for
	ever, as for a disk.

	An explained pod also has *filters* (node, then the plugin that rejected it, then why; empty for a node that passed),
	*scores* and *rawScores* (node, then plugin; skipped plugins are absent) and *tied*. Nodes that sampling did not reach
	are absent. If it is not placed, *nearest* lists each *node* with its *needs*. *changes* and *customResults* have
	what scripts changed and added.

*resources*
	For each resource, what is *allocatable* and what is *requested* at the end: cpu in millicores, others in units or
	bytes.

*nodeGroups*
	The same *resources* for each *value* of the *label* of zones, and of a well-known label of pools, with its number of
	*nodes*. Nodes that are cordoned or down do not count.

*runningPods*
	For a running workload that *--explain* names: the node that one of its pods *runsOn*, and that pod *placedAgain*.

*dumpTime*
	When the dump was taken, if the input tells.

*elasticQuotas*
	Only if there are any. Each has its *name*, its *parent* (or null), and *resources*: for each that its max names,
	the *name*, *min*, *max*, *request*, *runtime*, what is *used*, how much of that is *borrowed*, and the *lenders*
	whose min is idle. Amounts are in millicores for cpu, and in units for all else.

*reservations*
	Only if there are any. Each has its *name*, *phase*, *node* (or null), the *pods* inside it, and *resources*, each
	with a *name*, what is *reserved* and what is *allocated*. One that is Pending or has Failed has a *message*. One that
	finds no node makes the result bad.

*events*, *assumptions*, *warnings*
	What plugins recorded, what was taken for granted, and what looked wrong.

*notes*, *accepted*
	Each assumption, warning and accepted gap with its *kind*, *code* and *message*; and the codes that were accepted.

*drain*
	If nodes were lost: the *nodes*, the kind of *loss*, whether it *finished*, the number of *displaced* pods, the *lost*
	ones, those *notEvicted*, those whose emptyDir data goes (*emptyDirLost*), and *budgetsExceeded*.

*rollouts*
	For each *workload* that replaces its pods: whether it *finished*, whether its *surgeFits*, and its *steps*. A
	Deployment's name is also in *deployment*.

*stuck*
	For each rollout or eviction that can never finish: *what* it is, what it *waitsFor*, and a *remedy*. It is absent if
	there is none, and so is *refused*.

*lost*, *refused*
	The pods that were ended and that nothing makes again; and each *object* that a quota or a LimitRange refuses, with
	its *message*.

*kubernetesVersion*, *kubernetesPatchVersion*, *kubernetesVersionReason*
	The release that is modelled, as "1.33" and as "1.33.4", and why it is that one. Every question has these.

*expectations*
	For each: its *name*, whether it is *met*, a *message*, the number of *seeds* and the *failedSeeds*; in a drill,
	also the *failedLosses*.

*seed*
	The seed that decided the order of pods, unless it is 0.

*seeds*
	If several were *tried*: how many were *good*, and whether that was because room was *tight*.

# SIMULATE DIFF

```
koordctl simulate diff -f examples/shop --against examples/diff/pack.yaml  # exit 1
```

Runs twice, with ties broken towards each other, and lists the pods whose outcome differs, each with the plugin that is
responsible. If two configurations or releases are compared and no pod is pending, the running pods are placed afresh.

*--against* _FILE_
	The configuration of the second run, or the word *default*. If it is repeated, each is compared with the first run,
	and JSON is of kind DiffResults, with one of *comparisons* for each.

*--against-version* 1._N_[._PATCH_]
	The release of Kubernetes of the second run, with the same configuration and feature gates. Each change then names
	the behaviour that it comes of. It goes with none of the other ways to compare.

*--before* _PATH_, *--after* _PATH_
	Manifests that only the first run gets, and only the second. May be repeated.

*--fail-on* *change*|*harm*
	Status 1 on any change, or only if a pod newly fails or is evicted, or a workload's replicas end up on fewer nodes or
	in fewer zones. The default is *change*, unless *--expect* is given to decide.

In JSON, each of *changes* has *namespace*, *name*, *workload*, *from*, *to*, *plugin*, *why*, *knockOn* (the plugin's
settings are the same on both sides) and a *change*: fails, evicted, moved, fits, spared, added or removed. *measures* has
packing, spread and stranded GPUs, each *before* and *after*. *together* has the workloads whose replicas end up on fewer
nodes or zones, and *good* is the verdict. Between releases, each change also has a *behaviour*, and *behaviours* lists
all that differ, with their *name*, *change* (gained or lost), *effect*, *upstreamFile* and *pods*.

# SIMULATE CAPACITY

```
koordctl simulate capacity -f examples/shop --copies-of examples/capacity/worker.yaml
```

*--copies-of* _FILE_|[_KIND_/]_NAMESPACE_/_NAME_
	Count how many more pods fit of the Pod or workload in this file, or of this workload of the input, after the pending pods and without evicting any. JSON has
	*copies*, their *nodes*, and what stops the *next*.

*--at-least* _N_
	Status 1 if fewer fit. The default is 1.

*--add-node* _TEMPLATE_
	Find the fewest copies of the Nodes in this file with which every pod fits and none is evicted, DaemonSets included.
	*koordctl-pools*(5) says what comes with a new node. *--drain* must select none of them. Status 1 if no number is
	enough. JSON is that run's result, with *newNodes*, *newNodeNames* and *everythingFits*. *noCheaperMix* says whether
	all smaller numbers were ruled out, and *fewestNewNodes* is what the pods' requests alone call for.

*--autoscale* _FILE_
	In place of both: find the cheapest mix of new nodes from these pools, within their limits; or without prices, the
	fewest. Unless *--seed* is given, a mix on which room is tight must hold with more seeds, where *--add-node* only
	warns. JSON also has *pools* and *cost*, and with prices the lower bound *lowestCost*.

*--survive* _LABEL_
	Leave room for the loss of the nodes with any one value of this label, as *drill* tries it. It may be repeated. Each
	new node must have the label. JSON has *survives* and *lossesNotSurvived*. With *--copies-of*, it counts the copies
	with which each loss still leaves room, with every seed that *drill* would try, and *next* names the loss that one more would not survive.

# SIMULATE DRILL

```
koordctl simulate drill -f examples/shop --each topology.kubernetes.io/zone  # exit 1
```

Brings the input to rest, and then tries the loss of the nodes with each value of the label *--each*, on all cores.
Status 1 if the manifests do not fit even before, or if any loss fails. The report names the workloads that fall to zero
ready pods or below a PodDisruptionBudget, for a while or for good.

*--fail-on* *harm*|*outage*
	With *harm*, a loss fails if any pod is left without a node, lost or evicted. With *outage*, it fails only if a
	workload stays at zero or below its budget, or a pod is lost, so a StatefulSet on zonal disks that keeps its quorum
	passes. A drain that never finishes fails both. The default is *harm*, unless *--expect* is given to decide.

In JSON, *losses* has the worst first, each
with its *value*, the members of *drain*, the *stranded* pods, the *victims* and what is *stuck*. *harm* is the sum of
those three and of the lost pods. *good* is the verdict, and *seeds* says how many were tried. Each of *outages* has a
*workload*, its *budget* or null, the ready pods that are *wanted*, those *before*, at the *lowest* and *after*, and whether
it is *lasting*.

# SIMULATE UPGRADE

```
koordctl simulate upgrade -f examples/shop/cluster.yaml --nodes pool=general --surge 2
```

Replaces nodes in the order of their names, as a node pool's upgrade does: new nodes join and get their DaemonSets'
pods, as many old ones are drained as with *--drain*, and then those are deleted. It stops at a drain that cannot finish.
Status 1 if it stops, or if a pod is lost or has no node at the end. JSON has *finished*, the number of nodes *replaced*,
and the *batches*, beside the members under RESULT.

*--nodes* _SELECTOR_
	The nodes to replace.

*--surge* _N_
	The size of a batch. The default is 1. With 0, each old node goes before its successor joins.

*--to* _TEMPLATE_
	A Node that the new ones are copies of, each in the zone of the one that it replaces. Without it, each is a copy of
	that one.

# SIMULATE SHRINK

```
koordctl simulate shrink -f examples/shop/cluster.yaml
```

Says which nodes cluster-autoscaler could remove, and what holds the others. Without *--autoscale*, all nodes are
candidates. A dump is judged as it is, and anything else once it is at rest. Status 1 only if manifests, edits or new
requests leave a pod without a node.

*--now* _TIME_
	The present, as in 2026-03-02T12:00:00Z. The default is the newest time in the input.

*--usage* _FILE_
	Take requests from real use, and say how many nodes and how much money that frees. The file has the output of *kubectl
	top pods --containers*, as often as you like, or VerticalPodAutoscalers. Each container gets the highest use among its
	workload's pods with the margin: at least 10m and 16Mi, and at most its limit.

*--margin* _PERCENT_
	What is added to that use. The default is 15.

In JSON, each of *nodes* has its *name*, *pool*, *utilization* of one *resource*, and a *reason*: null if that node, taken
alone, could go, and otherwise cluster-autoscaler's name for the obstacle, with a *message* and a *remedy*. With
BlockedByPod come *pod* and *podReason*, and with NoPlaceToMovePods, *pod*. *removable* has nodes that can go *together*,
those that can follow *later* as budgets recover, the *moves* of their pods, and the *saving*. *rightSizing* has
*nodesFreed*, *moneyFreed* and the *containers* with their requests *before* and *after*.

# SIMULATE POOLS

```
koordctl simulate pools -f examples/shop --by pool
```

Writes a file for *--autoscale* from the labels that EKS, GKE, AKS, Karpenter and kOps put on nodes. A pool with several
machine types or zones becomes one for each. Nodes show neither limits nor prices, so edit those.

*--by* _LABEL_
	The label that names a node's pool, in place of the providers'.

# NODE POOLS

With *--autoscale*, JSON has all *pools*, each with its *name*, *min*, *max* and *price*; its nodes *before*, *added*,
*removed* and *after*; its *newNodes*; and the pods that it grew for (*forPods*). A node that is drained or unreachable
still counts. *cost* is null without prices, and otherwise has *before* and *after*, each *hourly* and *monthly*, and
*nodesWithoutPrice*. *autoscaler* says whose *rules* and which *expander* were followed. Each of *notHelped* has some
*pods*, and for each of the *pools* why it does not grow for them. In a drill, each loss has its *newNodes*. With
*--steps*, the figures add up from the start.

# SIMULATE CONFIG

Checks a configuration as kube-scheduler would at start-up, and prints the plugins that run at each extension point,
in order and with their weights. Without _FILE_ it shows the default. *-o* takes *text*, *json* or *yaml*.

*--wrapped*
	Write the configuration with the XWrapped names of kube-scheduler-simulator. Such names are also accepted as input.

# EXIT STATUS

0 if every pod runs and every rollout and drain finishes. 1 if not, if a pod is lost or a manifest refused by admission,
or if another verdict above is bad. 2 and 3 are as in *koordctl*(1).

# SEE ALSO

*koordctl*(1), *koordctl-codes*(7), *koordctl-expect*(5), *koordctl-steps*(5), *koordctl-workload-kinds*(5),
*koordctl-pools*(5), *koordctl-simulate-snapshot*(1)
