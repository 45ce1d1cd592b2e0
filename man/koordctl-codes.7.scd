koordctl-codes(7)

# NAME

koordctl-codes - the codes of koordctl's gaps, warnings and assumptions

# DESCRIPTION

Besides its answer, *koordctl simulate* may report a gap, which stops the run; a warning; or an assumption. Each has a
code, which is printed in square brackets. A code keeps its meaning in later releases, but the text beside it may change.

Once you have judged a gap or a warning to be harmless, accept it with *--assume* _CODE_. The run then goes on as this
page says, and the result lists the code as accepted.

# GAPS

A gap is something that this answer depends on, and that is not modelled or not in the input. It ends the run with
status 3, unless it is accepted.

*skipped-nodes*, *skipped-pods*, *skipped-admission*, *skipped-workloads*
	A snapshot says that it could not read these objects, and the answer depends on them. *skipped-admission* stands for
	limit ranges, quotas, and priority and runtime classes. If accepted, the cluster is taken to have none.

*skipped-services*, *skipped-namespaces*, *skipped-budgets*, *skipped-storage*, *skipped-devices*, *skipped-koordinator*
	The same, for these kinds.

*unknown-workload*
	A custom resource looks like a workload, but koordctl does not know which pods its operator makes, and the input lacks
	them. Or its kind is known, and it uses a feature that is not. *koordctl-workload-kinds*(5) says how to add a kind. If
	accepted, an unknown kind makes no pods, and a known one makes its usual pods.

*webhook-not-called*
	A mutating webhook or policy of the cluster matches a new pod, and no running pod shows what it does. If accepted, it
	changes nothing. This is only a warning if the release itself brings the webhook, if the webhook has
	_matchConditions_, or if it has changed only some of the pods that it matches.

*validating-policy-not-run*
	The verdict of a ValidatingAdmissionPolicy depends on who asks, on parameters that the input lacks, or on CEL that is
	not modelled. If accepted, it allows the object.

*colocation-profile-not-run*
	A ClusterColocationProfile of Koordinator selects the pods of a new template, and its effect is not known: it
	has a _probability_ from 1 to 99, it patches a field that is not modelled, or an older snapshot has only its
	selectors. If accepted, it changes nothing.

*foreign-scheduler*
	A new pod is for a scheduler that has no profile here, and that has placed pods of the dump. If accepted, the pod
	stays pending.

*other-coscheduling*
	The configuration has args for the Coscheduling of kubernetes-sigs/scheduler-plugins. If accepted, Koordinator's
	plugin of that name runs, with the same time-out.

*workload-scheduling*
	A pod that is to be placed has _spec.workloadRef_ or _spec.schedulingGroup_. If accepted, it is scheduled alone.

*toleration-comparison*
	A pod that is to be placed has a toleration with the operator Gt or Lt. If accepted, that counts as Exists.

*topology-labels*
	From Kubernetes 1.35, a pod gets the zone and region labels of its node. A pod's affinity or spreading selects other
	pods by them. If accepted, only the pods that have them in the input match.

*snapshot-lacks-eviction-rules*
	*shrink* has a snapshot of release 0.1, which keeps neither cluster-autoscaler's annotations nor all local volumes. If
	accepted, no pod or node has any.

*old-device-api*
	A pod claims devices, and the input has objects of resource.k8s.io from before v1beta1, as Kubernetes 1.30 and
	1.31 have them. If accepted, those are left out.

*claims-not-in-input*
	A device is to be allocated on a node where a pod of the dump runs whose ResourceClaims the input lacks. If
	accepted, that pod holds no device.

*disk-zone-unknown*
	A StorageClass makes a new claim's disk at once, in a zone of its own choice, and the pod can run in only some of
	the zones. If accepted, the disk is reachable from every node.

*feature-gate*
	A feature gate has a value that is not modelled, and could bear on a pod that is to be placed. Examples are resizing
	in place before Kubernetes 1.33, VolumeCapacityPriority, and a gate of 1.37 that 1.36 lacks. If accepted, its default
	applies.

*cel-feature*
	A device selector uses CEL that is not modelled. If accepted, it matches every device.

*device-feature*
	A device that matches a claim, or a DeviceTaintRule, has a field that is still alpha. For example, the device takes
	cpu or memory, or has an attribute that is a list. If accepted, the field is ignored.

*device-taint-eviction*
	A pod's device has a NoExecute taint that its claim does not tolerate. If accepted, the pod stays.

*extender-not-called*
	A pod reaches an HTTP extender, and *--allow-extenders* is not given. If accepted, the extender changes nothing.

*extender-failed*
	An extender that is not ignorable does not answer its filter or preempt verb. If accepted, that verb changes
	nothing.

*extender-unverified*
	An extender's server cannot be verified, so no pod is sent to it. If accepted, it changes nothing.

*extender-changes-nodes*
	An extender returns nodes with other labels, taints or resources. If accepted, those changes are ignored.

## Koordinator

These come only if the configuration enables Koordinator's plugins, and there is a pod to place.

*koordinator-reservation*
	A Reservation has CPUs, NUMA nodes or GPUs of its own, host ports, required anti-affinity or preAllocation; a new one
	has claims, spreading or a gang; or a pod acts as one. If accepted, a Reservation holds only its amounts.

*koordinator-quota*
	A pod is in the default or the system quota, and that has a limit; a pod names a quota, and the dump has no
	ElasticQuota at all; or monitorAllQuotas would take back what a quota uses beyond its runtime. If accepted, no limit
	applies to the pod, and nothing is taken back.

*koordinator-preemption*
	The Reservation plugin's own preemption, which Koordinator's chart leaves off, could make room for a pod. If accepted,
	that plugin evicts nothing.

*koordinator-numa-policy*
	A NUMA topology policy applies to a pod that asks for a GPU, or to a node with more than 8 NUMA nodes. If accepted,
	GPUs are not aligned, and such a node has no policy.

*koordinator-scheduling-hint*, *koordinator-network-topology*, *koordinator-device-hint*
	A pod or its gang has a scheduling hint, a network topology, or a hint for allocating or partitioning GPUs. If
	accepted, that is ignored.

*koordinator-device-type*
	A pod asks for RDMA, an FPGA or an NPU. If accepted, only the node's allocatable counts.

*koordinator-gpu-template*
	The args apply templates to GPUs, and a pod asks for a shared one. If accepted, the request is taken as written.

*koordinator-many-gpus*
	A pod that asks for a GPU reaches a node with more than 64 GPUs. If accepted, the 64 with the lowest numbers are used.

*koordinator-gpu-without-resource*
	A card reports none of a resource that a pod asks for. If accepted, that card has no room for the pod.

*koordinator-partial-coscheduling*
	Coscheduling is not enabled at each of preEnqueue, preFilter and permit. If accepted, a gang's pods are placed one
	by one.

*koordinator-load-setting*
	LoadAwareScheduling has args for other resources, or estimatedSecondsAfterInitialized. If accepted, they are
	ignored.

*koordinator-load-estimate*
	A pod has its own estimate of its load, and the args allow that. If accepted, the args' estimate is used.

*koordinator-node-reservation*
	A node's reservation annotation lowers its allocatable. If accepted, the allocatable is taken as written.

*koordinator-deprecated-resource*
	A pod uses a deprecated resource name. If accepted, the name is taken as written.

*koordinator-scheduler-label*
	A pod's scheduler-name label differs from its spec. If accepted, _spec.schedulerName_ decides.

# WARNINGS

A warning is a doubt about the input. With *--strict*, one that is not accepted makes the status 1.

*unknown-field*
	A field that Kubernetes lacks is ignored, where the API server would ignore it too.

*repeated-key*
	A key is written twice in one object. As with kubectl, its last value counts.

*object-replaced*
	Two manifests have the same kind and name, and the later one counts. For two Pods or two Nodes, that is status 2.

*replicas-reset*
	The manifest that was last applied set _replicas_ and this one does not, so applying it scales the workload to 1.

*millibytes*
	An amount of memory or storage is a fraction of a byte, as when _m_ is written for _Mi_.

*not-a-sidecar*
	An init container has a _restartPolicy_ other than Always, which is ignored.

*node-without-pods*
	A Node has no _pods_ in its allocatable, so it has room for none.

*node-not-in-input*
	A pod of the dump is on a node that the input lacks. It is left out.

*revision-unread*
	The template of a ControllerRevision cannot be read, so the revision is left out.

*quota-may-refuse*
	A quota on a number of objects is full, and the input does not show whether a manifest's object exists already.

*unknown-controller*
	A custom resource looks like a workload, and its kind is not in *koordctl-workload-kinds*(5). Only its pods that are
	in the input count.

*fits-by-luck*
	The nodes that *--add-node* finds are enough with the default seed, and not with every other.

*karpenter-not-modelled*
	Some nodes are Karpenter's. They are added and removed by cluster-autoscaler's rules, not by Karpenter's.

*controller-kind-not-in-input*
	For *shrink*, a pod's controller is missing, and the input has none of its kind, so the dump may have left them out.

*node-in-no-pool*
	For *simulate pools*, a node has no label that names a pool.

*unknown-topology-key*
	No node has the label that a spread constraint or a pod affinity uses.

*missing-namespace*
	The input has the cluster's Namespaces, and a manifest is for another. This is status 2 unless it is accepted, which
	stands for *helm install --create-namespace*.

*nodes-not-provisioned*
	The input has a Karpenter NodePool. Only the Nodes of the input exist.

*no-profile*
	No profile has a pod's _schedulerName_, so the pod stays pending.

*nothing-replayed*
	No pod of a replay's input arrives.

*trace-columns-ignored*
	A table of tasks has columns that a replay does not read.

*finished-without-times*
	A dump has finished pods whose times it does not tell, and a replay leaves them out.

*cronjob-not-replayed*
	The input has a CronJob, for which a replay starts no Job.

*unknown-plugin*
	The configuration disables a plugin that does not exist, or has args for one.

*plugin-weight-drops*
	A default plugin is listed without a weight, so its weight drops to 1.

*script-not-called*, *script-not-enabled*
	A script has a function for a point at which its plugin does not run, or defines a plugin that is not enabled.

*extender-passed-over*, *extender-gave-no-scores*
	An ignorable extender failed and was passed over, or an extender's prioritize verb failed.

*extender-returns-nodes*
	An extender returns whole Nodes, so kube-scheduler scores them as if they were empty.

*node-without-device*
	A pod that asks for a GPU is on a node without Koordinator's Device object, so it gets no card.

*nothing-compared*
	*simulate diff* had no pod to place on either side.

*feature-off*
	The input uses a field or a kind that this release of Kubernetes lacks, or has behind a feature gate that is off. It
	is ignored, as the API server would drop it.

*kubelets-disagree*
	The nodes run different releases of Kubernetes, and nothing else names one. The newest is modelled.

*release-unknown*
	The release of Kubernetes is older or newer than those that are modelled. The nearest stands in for it.

*koordinator-gang-on-one-node*
	A gang preempts on several nodes. By its source, koord-scheduler sends all the members to one of them, and may then
	never start the gang.

*koordinator-futile-preemption*
	A pod evicts others and is still not placed, as when it is over its quota. koord-scheduler may do so again and
	again. The run does it once.

# ASSUMPTIONS

An assumption says what was worked out, or taken for granted. It never changes the status.

*ready-at-once*
	In a rollout, a new pod is ready as soon as it starts. Probes, image pulls and crashes are not seen.

*replicas-kept*
	A manifest does not set _replicas_, so the workload keeps the cluster's number.

*missing-pods-made*
	A workload of the dump lacks pods, and its controller makes them.

*template-not-comparable*
	A snapshot has too little of a template to compare it with a manifest's, so it counts as changed.

*injected-containers*
	New pods get the containers, node selector and tolerations that a webhook has evidently added to running pods.

*requests-recommended*
	New pods get the requests that their VerticalPodAutoscaler recommends.

*policy-passed*
	The input cannot show what an admission policy says of a template that the cluster runs already, or of an operator's
	pods. It is taken to allow them.

*operator-pods*, *storage-not-in-input*
	An operator makes the pods that *koordctl-workload-kinds*(5) gives. With the second code, those need no disks, as the
	input has no storage.

*files-passed-over*
	Some files of a directory hold no Kubernetes objects.

*deployment-paused*, *updates-on-delete*
	A workload is paused, or has the strategy OnDelete, so its old pods stay.

*cronjob-runs-one-job*
	A manifest's CronJob runs one Job once all else is at rest, and that Job ends.

*hooks-end*
	Each hook of Helm or Argo CD runs alone, and ends before the release's next step.

*autoscaled*
	A HorizontalPodAutoscaler or a ScaledObject sets a workload's replicas.

*job-managed-elsewhere*
	A Job has _managedBy_, and that controller makes no pods.

*controller-not-in-input*
	A pod whose controller is not in the input is made again as it was.

*pruned*
	*--prune* deletes an object.

*terminating-pods-end*
	Something waits for the pods that are terminating in the input, and they end.

*taint-eviction*
	A NoExecute taint evicts the pods that do not tolerate it for ever.

*victims-not-replaced*
	With *--arrival one-by-one*, the victims of preemption are not made again.

*other-scheduler-pods-stay*
	With *--afresh*, the pods of a scheduler that has no profile stay where they are.

*placed-afresh*
	*simulate diff* or *simulate tune* found no pending pod, so it placed the running ones.

*budget-computed*
	A PodDisruptionBudget has no status, so the number of disruptions that it allows is worked out from its pods.

*claim-bound*, *volume-provisioned*
	A claim gets the free volume that the message names, or a new one that only certain nodes can reach.

*pod-holds-no-device*
	A manifest's Pod is on a node, and the input has no allocation for its claims.

*fixed-nodes*
	A pod finds no node among those that are there. Without *--autoscale*, none is added.

*autoscaler-rules*
	Nodes come and go by the rules of cluster-autoscaler 1.34. Only a replay has its timers.

*replay-takes-no-time*
	In a replay, scheduling, the start of a pod and its eviction take no time.

*history-replayed*
	A dump's finished pods, and the pods that were made since, arrive again on its present nodes.

*runs-for-ever*
	A pod of a replay has no run time, and so never ends.

*expander-tie*
	The expanders like several pools equally, so the real autoscaler picks one at random. Here *--seed* does.

*pod-prices-derived*
	The price expander needs a price for pods too, which is worked out from the prices of the pools.

*pool-is-mixed*
	A pool's nodes differ in zone or size, and all its new nodes are copies of one of them.

*allocatable-estimated*
	A short template's allocatable comes from its provider's published reservations.

*template-defaults*
	A template for new nodes gets the labels and resources that every kubelet sets, where it lacks them.

*new-nodes-are-bare*
	New nodes have no CSINode, ResourceSlice or Koordinator object, as their template has none and is like no node of the
	cluster.

*daemonset-not-in-input*
	The input has a DaemonSet's pods without the DaemonSet, so each new node gets a copy of one of them.

*use-not-measured*
	The file of *--usage* says nothing of some workloads, whose requests stay as they are.

*extender-not-asked-to-bind*
	An extender is never asked to bind, and would accept every pod.

*koordinator-unverified*
	Koordinator's plugins ran. They follow its source, and are not checked against a live koord-scheduler.

*koordinator-node-resources*
	Nodes' batch and mid resources were computed once from the input, and do not follow the pods of the run.

*koordinator-quota-root*
	The ElasticQuotas share all nodes, less what the pods of the default and the system quota use. The pending pods of
	those two take no share.

*koordinator-preemption-before-quota*
	Coscheduling's preemption found a node for a pod that is over its quota, so ElasticQuota's preemption was not reached.

*koordinator-reservations*
	A Reservation counts in no pod's affinity or spreading, and the run waits for none to expire.

*time-of-newest-metric*
	For LoadAwareScheduling, the present is the time of the newest NodeMetric.

*further-warnings*
	There were too many warnings to list, and others with the same codes are left out.

*release-unconfirmed*
	Some or all of this release's model follows its source, and has not been held against its real components.

*feature-gate-inferred*
	A feature gate that is off by default is taken to be on, as the input's objects have its fields. *--feature-gates*
	overrides that.

*batching-not-modelled*
	From Kubernetes 1.35, a profile without default spread constraints may place a pod by the ranking of a like pod that
	came within half a second. Every pod is scored afresh here.

*device-becomes-ready*
	An allocated device has binding conditions, which are taken to be met in time.

# FAILURES

Any command may end with status 3 and one of these codes, which *--assume* cannot accept.

*could-not-run*
	The command could not do its work, for the reason that it gives.

*not-modelled*
	The input needs something that is not modelled, and no answer is possible without it.

*cannot-write*
	An output could not be written.

*out-of-memory*
	There was not enough memory.

*not-built*
	This build of koordctl lacks the command.

*internal-fault*
	koordctl has a bug. Please report it.

# SEE ALSO

*koordctl*(1), *koordctl-simulate*(1), *koordctl-reasons*(7)
