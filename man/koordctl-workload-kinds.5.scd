koordctl-workload-kinds(5)

# NAME

koordctl-workload-kinds - say which pods an operator makes of its objects

# EXAMPLES

This file says that the operator of the kind Collector makes a StatefulSet, and that a Dashboard makes no pods:

; file: kinds.yaml
```
apiVersion: koordctl/v1
kind: WorkloadKinds
kinds:
- apiVersion: example.com/v1
  kind: Collector
  scale: spec.replicas
  makes:
  - kind: StatefulSet
    name: $(metadata.name)-collector
    replicas: $(spec.replicas or 1)
    selector: {example.com/collector: $(metadata.name)}
    defaults:
      spec: {containers: [{name: main, resources: {requests: {memory: 128Mi}}}]}
    template:
      spec:
        containers: [{name: main, resources: $(spec.resources)}]
        nodeSelector: $(spec.nodeSelector)
- {apiVersion: example.com/v1, kind: Dashboard, makes: []}
```

Saved as kinds.yaml, it has this collector.yaml make three pods:

; file: collector.yaml
```
apiVersion: example.com/v1
kind: Collector
metadata: {name: traces}
spec: {replicas: 3, resources: {requests: {cpu: 500m}}}
```

```
koordctl simulate -f "$(koordctl --examples)/shop/cluster.yaml" -f collector.yaml --workload-kinds kinds.yaml
```

# DESCRIPTION

*koordctl simulate* runs no operator. It has a table instead, with a _row_ for each kind of custom resource. The row says
which of Kubernetes' own workloads would make the same pods. *--workload-kinds* _FILE_ adds rows to the table, or
replaces those of these built-in kinds:

Argo Rollouts
	Rollout

The Prometheus operator
	Prometheus, Alertmanager, ThanosRuler

CloudNativePG
	Cluster, Pooler

Strimzi
	Kafka, KafkaNodePool, KafkaConnect

ECK
	Elasticsearch, Kibana

KubeRay
	RayCluster, RayService, RayJob

Kubeflow
	PyTorchJob, TFJob, XGBoostJob, PaddleJob, JAXJob, MPIJob, TrainJob

Others
	JobSet, LeaderWorkerSet, and OpenKruise's CloneSet, StatefulSet and DaemonSet

Each path and default in these rows is checked against its project's CRD, and the labels and budgets follow its source.
They are not checked against a running operator. They leave out the short-lived pods that set a cluster up, the steps of
a canary, and the rack label that Strimzi adds to a required node affinity of your own. A changed RayCluster is rolled
out, though KubeRay would wait for you to delete its pods. The table is _shipped_kinds.yaml_ in the source.

An object without a row is status 3 if it looks like a workload, and the input has fewer pods of it than it asks for. It
looks like one if it has a pod's spec, requests for cpu or memory, or replicas of an image, of a version or of a kind
whose name ends in Cluster. The message suggests a row for its first group of pods. A dumped object that has a status is
taken to have all the pods that its operator wants, unless a manifest changes it.

# UPDATES

A manifest for an object that already has pods changes those. If the operator has made a workload of the row's name, that
one gets the new replicas and what the manifest says of the template, and keeps what the operator added. Otherwise the
running pods are found by the row's selector, and are replaced by the row's strategy. A job that the operator has seen is
not run again.

A snapshot has the templates of Rollouts, of OpenKruise's kinds and of Kubeflow's training runtimes, and no spec of the
others. For those, a change that scheduling does not read, such as a new version, restarts no pod.

# NAMES

*--scale*, *--restart*, *--explain* and *--copies-of* take an object as _KIND_/_NAMESPACE_/_NAME_, as in
rollout/shop/web, if the input has its spec or the workload that its operator made. Of an object with several groups of
pods, name the group. In an expectation, *workload* takes the object, and selects all its groups.

# A ROW

*apiVersion*, *kind*
	The row is for this kind in every version of the group.

*makes*
	One entry for each group of like pods. An empty list says that the kind makes none.

*scale*
	The path of the number that an autoscaler sets. It is 1 if the object lacks it.

*spec*
	A value to use in place of the object's spec. Paths that start with *spec* then lead into it.

*ref*
	The *kind* and *name* of another object, into which the paths that start with *ref* lead. If the input lacks it, that
	is status 3, unless *optional* is true.

*notModelledIf*
	A value, as under VALUES. A manifest for which it holds uses something that the row cannot express, and is status 3.

*budgets*
	The PodDisruptionBudgets that the operator makes, each with a *name* and a *spec*, and perhaps *$if* or *$unless*. They
	are added for an object that the dump lacks. One that *replaces* a budget of the input, by its name, is added in any
	case. That is for a budget that the operator gets out of a drain's way, as CloudNativePG does by a switchover.

# AN ENTRY OF MAKES

*kind*
	Deployment, StatefulSet, DaemonSet or Job.

*name*, *replicas*
	By default, the object's name and 1.

*selector*
	The labels that the operator gives these pods, and no others. By default, those of the template.

*template*
	A pod template, or a list of them with the last on top. Labels are merged, and containers and volumes by their names.
	Any other member of the pod's spec or of a container is replaced whole.

*defaults*
	A template that lies under those. It says that the operator completes the pods, so they are not held against Pod
	Security, nor against an admission policy that reads them.

*claims*
	As a StatefulSet's _volumeClaimTemplates_. They are left out if the input has no StorageClass, no PersistentVolume and
	none of the cluster's Namespaces.

*spec*
	Further members of the workload's spec, such as its _strategy_.

*each*, *with*
	With *each*, the entry is repeated for every item of a list, member of an object, or number below a count. *item* is
	then that item, and *key* its position or its key in lower case. *with* only gives *item* a value.

# VALUES

*$(*_PATH_*)*
	A part of the object, alone or inside a text. A path starts with *metadata*, *spec*, *status*, *ref*, *item*, *key* or
	*entry*. A key with dots in it goes in square brackets. A member whose value the object lacks is left out. The status is
	the dump's.

*$(*_PATH_ *or* _PATH_ *or* _WORD_*)*
	The first that has a value.

*$(*_PATH_ *is* _WORD_*)*, *$(*_PATH_ *has* _WORD_*)*
	True if the value is that word, or is a list with it; or else no value.

*$if*, *$unless*
	As members of an object, they leave it out unless, or if, their value holds. Any value holds but false, 0 and "".

*$sum*, *$product*, *$min*, *$max*, *$join*, *$merge*
	An object with one of these as its member stands for the result of the listed numbers, lists or objects.

*$each*, *$make*
	An object with both stands for a list, with *$make* once for each *entry* of *$each*.

# SEE ALSO

*koordctl-simulate*(1), *koordctl-codes*(7)
