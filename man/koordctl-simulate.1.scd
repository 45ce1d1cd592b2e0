koordctl-simulate(1)

# NAME

koordctl-simulate - work out from files whether pods fit, and whether a release or a drain finishes

# SYNOPSIS

*koordctl simulate* *-f* _PATH_... [_OPTIONS_]

*koordctl simulate* _COMMAND_ [_OPTIONS_]

# EXAMPLES

Will this release go out on that cluster?

; on a node
```
koordctl simulate snapshot > cluster.json
koordctl simulate -f cluster.json -f release.yaml
```

Why did one pod go where it went, or nowhere?

```
koordctl simulate -f "$(koordctl --examples)/shop" --explain shop/postgres-0  # exit 1
```

# DESCRIPTION

*koordctl simulate* reads a _dump_ of a cluster's objects, and the _manifests_ that are to be applied to it. It then
does what the API server, the controllers, kube-scheduler and the kubelets of that release of Kubernetes would do, until
nothing more can happen and the cluster is _at rest_. It needs no access to a cluster. The result says where pods land,
and what each stuck pod, rollout or drain waits for.

If the answer depends on something that is not modelled, or not in the input, the run ends with status 3. What had to
be assumed is listed in the result. Both have a code, which *koordctl-codes*(7) explains.

# COMMANDS

Without a command, the question is whether every pod runs, and whether every rollout and drain finishes. These commands
ask other questions. Each takes the options below, apart from those under OPTIONS WITHOUT A COMMAND.

*capacity*
	How many more pods fit, or how many nodes are missing? See *koordctl-simulate-capacity*(1).

*diff*
	Which pods fare differently after a change? See *koordctl-simulate-diff*(1).

*drill*
	Can the cluster lose any one zone or node? See *koordctl-simulate-drill*(1).

*upgrade*
	Can these nodes be replaced, a few at a time? See *koordctl-simulate-upgrade*(1).

*shrink*
	Which nodes could an autoscaler remove? See *koordctl-simulate-shrink*(1).

*replay*
	How long do pods wait over time, and what do the nodes cost? See *koordctl-simulate-replay*(1).

*tune*
	Which scheduler configuration does best at a goal? See *koordctl-simulate-tune*(1).

These prepare the input, and have options of their own:

*snapshot*
	Reads a live cluster into one file. See *koordctl-simulate-snapshot*(1).

*pools*
	Writes a file of node pools from a dump. See *koordctl-simulate-pools*(1).

*config*
	Checks a scheduler configuration. See *koordctl-simulate-config*(1).

# OPTIONS

## Input

*-f*, *--file* _PATH_...
	Manifests or a cluster dump: files, directories, or *-* for standard input. It may be repeated. See INPUT.

*-n*, *--namespace* _NAMESPACE_
	The namespace of the manifests that name none, and of a bare name in an option. The default is _default_.

*--config* _FILE_
	The scheduler's configuration: a KubeSchedulerConfiguration (v1), or a ConfigMap that holds one. The file may also
	have the scheduler's other manifests. Without this option, a configuration among the input is used, or else
	kube-scheduler's default.

*--autoscale* _FILE_
	Let the node pools of this file grow, by the rules of cluster-autoscaler. See *koordctl-pools*(5).

*--kube-version* 1._N_[._PATCH_]
	The release of Kubernetes to model, from 1.30 to 1.37. By default it is that of a snapshot's server, or else that of
	the newest kubelet, or else 1.34. The result says which it is, and why.

## Changes to the cluster

All but *--hpa* and *--loss* may be repeated, and are status 2 if they match nothing.

*--scale* [_KIND_/]_NAMESPACE_/_NAME_=_N_
	Give a Deployment, StatefulSet, ReplicaSet or ReplicationController _N_ replicas.

*--hpa* *min*|*current*|*max*
	The replicas of each workload that a HorizontalPodAutoscaler or a KEDA ScaledObject scales: the autoscaler's minimum,
	the number in the dump, or the autoscaler's maximum. By default they are those of the input, brought within the
	autoscaler's bounds. *--scale* overrides this.

*--restart* [_KIND_/]_NAMESPACE_/_NAME_
	Roll a Deployment, StatefulSet or DaemonSet out again, as *kubectl rollout restart* does.

*--delete* _KIND_/[_NAMESPACE_/]_NAME_
	Delete an object, and all that it owns.

*--prune* _SELECTOR_
	Delete the dump's objects that have these labels and no manifest, as *helm upgrade* does. Nodes, Namespaces,
	PersistentVolumes and what controllers made are left alone.

*--drain* _SELECTOR_
	Take away the nodes that match this label selector, or the node of this name. *--loss* says how.

*--loss* *cordoned*|*removed*|*unreachable*
	*cordoned*, the default, is *kubectl drain --force --ignore-daemonsets --delete-emptydir-data*. All the nodes are
	cordoned, and then each is emptied in turn, as far as PodDisruptionBudgets allow.

	*removed* deletes the Nodes with their pods.

	*unreachable* is a failure. The Nodes stay in the cluster, tainted. Their pods are gone and their disks are free, as
	after the out-of-service taint. It is the default of *drill*.

## Verdict and output

*--expect* _FILE_
	Let the expectations in this file decide the verdict. See *koordctl-expect*(5). *capacity* and *shrink* do not take
	it.

*--assume* _CODE_
	Accept the gap or the warning that has this code: see *koordctl-codes*(7). It may be repeated, and takes commas.

*--strict*
	Status 1 on any warning that is not accepted.

*--seed* _N_
	Make one run, however tight the room, in which _N_ decides all that a real cluster leaves to chance. See SEEDS. For
	*tune*, it decides the whole search instead.

*-o*, *--output* _FORMAT_
	*text*, the default, is a short report. It has the verdict and what failed, then what was placed, how full each pool
	and zone is, one line for each kind of assumption, and the question with its inputs.

	*wide* has a line for each pod, and cuts no list short.

	*json* and *yaml* are for programs. See *koordctl-result*(5).

	*markdown* suits a pull request.

	*html* is one self-contained file, with a heat map of the nodes and the scores of some pods.

	*junit* is for CI systems. It has a test case for each expectation. It also has one for each loss of a drill, for
	each workload of a run without a command or expectations, or for the verdict of any other question.

	*annotations*, only without a command, is a List of the pods that were pending, with the annotations that
	kube-scheduler-simulator would give them.

*--output-file* _FILE_
	Write the result here, whole or not at all.

## Advanced

*--feature-gates* _NAME_=_BOOL_,...
	The feature gates of the scheduler, the API server and the controllers. One that the release does not have, or has
	locked, is status 2.

*--plugin* _FILE_
	A Lua script that changes scheduler plugins, or defines new ones for the configuration to enable. It may be repeated.
	See *koordctl-lua*(7).

*--workload-kinds* _FILE_
	Say which pods your operators make of their objects. It may be repeated. See *koordctl-workload-kinds*(5).

*--max-age* _DURATION_
	Status 2 if the dump is older than this, such as *24h*, or does not tell its age. A snapshot records when it was
	taken. Any other dump is as old as the newest timestamp of its objects.

*--arrival* *together*|*one-by-one*
	*together*, the default, queues all pending pods by priority and then in the input's order, and tries those that fail
	again until nothing changes.

	*one-by-one* gives each pod one verdict, preemption included, in the input's order. A pod that fails is then
	withdrawn, and a pod that is bound counts as running. Victims are not made again, and no time passes.

*--extended-resource-toleration*
	Run the admission plugin ExtendedResourceToleration, as most managed clusters do. A pod that requests an extended
	resource then tolerates the NoSchedule taint of that name.

*--afresh*
	Take the running pods off their nodes, and place them too. DaemonSet and static pods stay, as do those whose template
	names a node. The old pods of a changed workload go at once, without a rollout.

*--allow-extenders*
	Call the configuration's HTTP extenders to filter, prioritize and preempt, but never to bind. Without it, a pod that
	reaches one is status 3. See EXTENDERS in *koordctl-kubernetes*(7).

*--plain*
	Turn off the simulator's caches and vector instructions. The run is slower, and a different result is a bug.

# OPTIONS WITHOUT A COMMAND

*--explain* *all*|[_KIND_/]_NAMESPACE_/_NAME_
	For this pod, show the plugin that rejected each node, the raw and weighted scores of the other nodes, and which of
	them tied. If the pod is not placed, also show the nodes that come nearest to fitting, and all that each lacks. It
	may be repeated.

	A workload's name stands for those of its pods that the run places. If all its pods run already, one of them is
	explained as if it had to be placed again, without preemption. That changes nothing else in the result.

	Past 2 MiB, explanations wait for the report in a file without a name in *$TMPDIR*, or else in _/tmp_. If that file
	cannot be written, they wait in memory.

*--steps* _FILE_
	Make several changes one after the other, and let the cluster come to rest after each. See *koordctl-steps*(5).

*--write-state* _FILE_
	Save the resulting cluster for a later *-f*, as JSON if the name ends in .json, and otherwise as YAML. It has only
	what a snapshot keeps, so no environment value or command. It is a List, whose _metadata.resourceVersion_ is the
	version of the format, koordctl/v1.

*--seeds* _N_
	Demand a good verdict with each of _N_ seeds from *--seed* up, whether or not room is tight. The verdict is that of
	*--expect*, or else that every pod is placed. The rest of the result is the first seed's.

*--prefer* _RESULT_
	Break ties, and only ties, towards the node that each pod has in this earlier result of *-o json*. Pods then come in
	the order of that result's *seed*, and *--seed* decides only the ties that are left.

*--rollout*
	Status 2 unless some workload of the cluster is applied over, scaled or restarted. This catches manifests that miss
	their workloads, as with the wrong namespace. A changed workload rolls out with or without it.

# INPUT

YAML documents, Lists, typed lists, concatenated JSON and kube-scheduler-simulator's snapshot export may be mixed, in
any order. Input that is empty, cut short, not rendered, or that the API server would refuse as invalid, is status 2.
*koordctl*(1) has the details. These kinds are read, and others only count towards quotas:

- Node, Pod, Namespace, Service, PriorityClass, RuntimeClass, LimitRange, ResourceQuota, PodDisruptionBudget
- Deployment, ReplicaSet, ReplicationController, StatefulSet, DaemonSet, ControllerRevision, Job, CronJob
- PersistentVolumeClaim, PersistentVolume, StorageClass, CSINode, CSIDriver, CSIStorageCapacity, VolumeAttachment
- DeviceClass, ResourceSlice, ResourceClaim, ResourceClaimTemplate, DeviceTaintRule
- HorizontalPodAutoscaler, VerticalPodAutoscaler, KEDA's ScaledObject
- MutatingWebhookConfiguration, and ValidatingAdmissionPolicy and MutatingAdmissionPolicy with their bindings
- Koordinator's ClusterColocationProfile, Device, ElasticQuota, NodeMetric, NodeResourceTopology, PodGroup and
  Reservation
- The operators' kinds in *koordctl-workload-kinds*(5)

An object with a _metadata.uid_ is from a dump, and is taken as it is. One without is a manifest, and gets the API
server's defaults, validation and admission, even if it already names a node.

A manifest is applied over the dumped object of its name, as *kubectl apply* would do it. So is an edited copy of a
dumped object, which has the same uid. What others have added to a pod template stays, if kubectl's annotation
last-applied-configuration shows what that is. Without that annotation, as under Helm, the manifest's template is taken
whole. An update that the API server would refuse is status 2. If the dump has Namespaces, so is a manifest for a
namespace that does not exist and that no other manifest makes.

The output of *kubectl cluster-info dump* is read without its logs. Give that command *-A*, and add the kinds that it
leaves out, such as StatefulSets, claims and budgets. In a directory, a JSON file that is plainly no Kubernetes object
is passed over. In a support bundle of troubleshoot.sh, any file that is no object is passed over, and the kinds that
the bundle could not list count as skipped.

# WHAT IS SIMULATED

*Admission*
	LimitRange, PriorityClass, RuntimeClass, Pod Security by the labels of the namespace, and ResourceQuota on pods,
	claims and numbers of objects. A pod that is evicted or preempted is made again from its template, and admitted
	again.

*Admission policies*
	A ValidatingAdmissionPolicy that is bound with Deny judges each manifest and each new pod, with the API server's
	defaults filled in. A snapshot lacks the objects that are a policy's parameters, so give those with *-f*. If there are
	more than 256 Pod manifests, the policies must come before them in the input.

*Webhooks*
	None is called, so their effect is inferred from the running pods. A workload's new pods get the containers that its
	running pods have and its template lacks. A new workload gets what is common to all the running pods that the same
	mutating webhook matches, by preference those of its own namespace. Those pods must also agree with it in the
	annotations that turn on the sidecars of Istio, Linkerd, Kuma, Consul, Vault, Dapr, OpenTelemetry and Cloud Storage
	FUSE.

	A VerticalPodAutoscaler gives new pods its recommendation, and evicts none. Koordinator's ClusterColocationProfiles
	and its other rules for new pods are applied.

*Controllers*
	A workload whose template has changed rolls out by its strategy, and one whose template has not is left alone. A Job
	counts a disrupted pod as failed, unless its _podFailurePolicy_ says otherwise. NoExecute taints evict. A claim that
	waits for its pod gets a volume in that pod's zone, as the CSINodes tell.

*The hooks of Helm and Argo CD*
	They run one at a time, and each Job or Pod ends before the next starts. Pre-install, pre-upgrade and PreSync hooks
	run on the cluster as it is, and the others once the release is at rest. The release is an upgrade if one of its
	workloads or Services is in the dump. Tests and the hooks of a rollback or an uninstall do not run.

*CronJobs*
	After the hooks, each CronJob of the manifests runs one Job in the same way. A CronJob of the dump runs only the Jobs
	that the dump shows.

*The scheduler*
	SchedulingGates, PrioritySort, NodeUnschedulable, NodeName, TaintToleration, NodeAffinity, NodePorts,
	NodeResourcesFit, VolumeRestrictions, NodeVolumeLimits, VolumeBinding, VolumeZone, PodTopologySpread,
	InterPodAffinity, DynamicResources, DefaultPreemption, NodeResourcesBalancedAllocation, ImageLocality and
	DefaultBinder decide as kube-scheduler's plugins do. In a large cluster, nodes are sampled as kube-scheduler samples
	them with one worker. Kubernetes 1.30 also has EBSLimits, GCEPDLimits, AzureDiskLimits and CinderLimits.
	DynamicResources runs by default from 1.34, and NodeDeclaredFeatures from 1.36.

*Koordinator's scheduler*
	NodeNUMAResource, DeviceShare, LoadAwareScheduling, Coscheduling, ElasticQuota, Reservation, NodeResourcesFitPlus and
	ScarceResourceAvoidance run if the configuration enables them. With the ConfigMap slo-controller-config in the input,
	nodes get batch and mid resources from their NodeMetrics. All this follows Koordinator's source, and is not checked
	against a live koord-scheduler.

*Kubelets*
	A kubelet refuses a pod for another operating system. If a pod names its node, the kubelet also checks its room, host
	ports, node affinity and NoExecute taints. A ReadWriteOnce disk is attached to one node at a time. A container with a
	memory limit under 64 KiB never starts.

*Time*
	A pod is ready as soon as it starts, and gone as soon as it is deleted. One that is not ready in the dump stays so.
	Only the pods of hooks and of the manifests' CronJobs end by themselves. The clock moves only when all else is at
	rest: to a wait at Permit that times out, to the end of the input's terminating pods, or to a toleration that runs
	out. For pods that arrive and end over time, see *koordctl-simulate-replay*(1).

*Names*
	New pods are called _WORKLOAD_-_N_, and a DaemonSet's _WORKLOAD_-_NODE_. A pod that is made in place of an evicted
	one keeps its name.

# SEEDS

A real cluster leaves some things to chance. kube-scheduler picks at random among the nodes with the best score. There
is also no fixed order in which pods reach the scheduler or a quota, a DaemonSet updates its nodes, a drain evicts pods,
or two pods ask for a ReadWriteOnce disk that has just been freed. Here a number, the _seed_, decides all these, so a
second run gives the same bytes. The default seed is 0, which takes pods in the input's order. So does any seed under
*--arrival one-by-one*.

When room is tight, one good run may be luck. *simulate*, *drill* and *upgrade* then try more seeds on all cores, and
fail if any of them does. They try 100, or as few as 10 for a large input. The losses of a drill share 2,000, with at
least 4 each. The report says how many seeds were good, and the rest of it is the first seed's. Each step of *--steps*
is tried from the state in which the first seed left the step before.

Room counts as tight in these cases:

- A pod was preempted, or a quota ran out.
- The other new pods could have taken all the nodes that one of them may use, or all those of a zone to which spreading
  may send it.
- A new pod has a required affinity, a required spreading, or an anti-affinity wider than the node, and this counts other
  new pods that lack the same rule.
- The other new pods could have taken the devices that a pod claims. Only whole devices of one node count as free,
  and none that has a taint or shared counters.
- A pod shares a claim with another, or asks for devices where some device serves several nodes.

What only a script or an extender rules out does not make room tight. With *--seed*, *--prefer* or
*--arrival one-by-one*, there is one run however tight the room, unless *--seeds* asks for more.

# EXIT STATUS

*0*
	Every pod runs, and every rollout and drain finishes. With *--expect*, the expectations decide instead: see
	*koordctl-expect*(5).

*1*
	A pod does not run or is lost, a rollout or a drain cannot finish, or admission refuses a manifest; or an
	expectation is not met. With *--strict*, a warning counts too. *koordctl-reasons*(7) says why a pod may not run.

*2*, *3*
	As in *koordctl*(1).

# SEE ALSO

*koordctl*(1), *koordctl-result*(5), *koordctl-reasons*(7), *koordctl-codes*(7)

The guides _docs/versions.md_ and _docs/koordinator-rules.md_ say how the releases of Kubernetes differ, and what is
modelled of Koordinator.
