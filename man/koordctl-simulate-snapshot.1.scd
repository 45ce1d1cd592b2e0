koordctl-simulate-snapshot(1)

# NAME

koordctl-simulate-snapshot - read a live cluster into one file for simulate

# SYNOPSIS

*koordctl simulate snapshot* [_OPTIONS_]

# EXAMPLES

Will this release fit the cluster as it is now?

; on a node
```
koordctl simulate snapshot | koordctl simulate -f - -f release.yaml
```

Keep a copy, for a CI job that has no credentials:

; on a node
```
koordctl simulate snapshot --output-file cluster.json
```

Record a working day, for *koordctl simulate replay --trace*:

; on a node
```
koordctl simulate snapshot --watch 8h --output-file day.json
```

# DESCRIPTION

Lists what scheduling depends on, page by page, and writes it as JSON. It sends only GET requests, and holds one page
in memory. It finds the API server as kubectl does: see *koordctl-kubernetes*(7).

Each kind is read as it was at one moment, but the kinds are read one after another, pods first. The scheduler's own
configuration is not an API object: give it to *simulate* with *--config*.

# OPTIONS

*--output-file* _FILE_
	Write here instead of to standard output. The file is replaced only by a complete snapshot. It may not be the
	kubeconfig, or a file that the kubeconfig names.

*--watch* _DURATION_
	Make a recording of this length, from 1s to 8760h, for *koordctl-simulate-replay*(1). See RECORDINGS.

*--skip* _RESOURCE_,...
	Leave out these resources, named as below. Without this, one that you may not list is an error. The snapshot
	records what was skipped, and *simulate* exits with status 3 if its verdict depends on that.

*--keep-annotation* _PREFIX_
	Also keep annotations whose keys start with _PREFIX_, for your own plugins and extenders. It may be repeated.
	kubectl's last-applied-configuration is never kept.

*--chunk-size* _N_
	Objects in each request. The default is 500.

*--kubeconfig* _FILE_, *--kube-context* _NAME_, *--kube-timeout* _DURATION_, *--kube-insecure-skip-tls-verify*
	See *koordctl-kubernetes*(7). The default timeout is 1m.

# WHAT IS READ

Workloads
	pods, services, replicationcontrollers, replicasets, deployments, statefulsets, daemonsets, controllerrevisions,
	jobs, cronjobs, poddisruptionbudgets. Of the pods that have succeeded or failed, only those of StatefulSets are read.

The cluster
	nodes, namespaces, priorityclasses, runtimeclasses, limitranges, resourcequotas

Storage
	persistentvolumeclaims, persistentvolumes, volumeattachments, storageclasses, csinodes, csidrivers,
	csistoragecapacities

Dynamic resource allocation
	resourceclaims, resourceclaimtemplates, resourceslices, deviceclasses, devicetaintrules

Autoscalers
	horizontalpodautoscalers, scaledobjects, verticalpodautoscalers

Admission
	mutatingwebhookconfigurations, mutatingadmissionpolicies, mutatingadmissionpolicybindings,
	validatingadmissionpolicies, validatingadmissionpolicybindings, clustercolocationprofiles

Operators
	The kinds that *koordctl-workload-kinds*(5) lists, by their plurals, as in rollouts or prometheuses; and
	trainingruntimes and clustertrainingruntimes

Koordinator
	nodemetrics, devices, reservations, noderesourcetopologies, podgroups, elasticquotas; and of configmaps, the key
	colocation-config of slo-controller-config, if the server has slo.koordinator.sh

The snapshot also has the server's version, from which *simulate* takes the release to model.

A kind is passed over only if the server's discovery says that it is not served. The ClusterRole in
_deploy/snapshot-reader_ grants just these.

# WHAT IS LEFT OUT

Only the fields that the scheduler, admission and the controllers read are kept. So there are no environment variables,
commands, arguments, mounts, service accounts, pod or node addresses, status messages, StorageClass parameters, CSI
attributes, device configuration, webhooks' addresses or KEDA's triggers. Secrets are never requested, and nor is any
ConfigMap but Koordinator's one. A volume that the scheduler ignores keeps at most its name and its type. A pod template
also keeps what Pod Security admission looks at: parts of each securityContext, and the host that a probe or a lifecycle
handler names.

Annotations are kept only under koordinator.sh, scheduling.sigs.k8s.io, and the Kubernetes domains for scheduling,
volumes, resource claims and cluster-autoscaler. So are the few that controllers and Pod Security admission read, such
as restartedAt.

Names, labels, image names and disk identifiers remain, so treat the file as internal.

# WHAT IS ADDED

Two annotations let *simulate* apply a manifest over a snapshot as it would over the whole objects.

_koordctl.koordinator.sh/template-digest_
	On each pod template, the SHA-256 digest of the whole template and that of what is left of it. A manifest rolls out
	if its digest differs, even by one environment value. A template that you edit in the snapshot counts as changed.

_koordctl.koordinator.sh/last-applied_
	On an object that *kubectl apply* manages, the names of the fields that its last manifest set, and the digest of that
	manifest's template. The next apply removes those fields if it leaves them out. It also has a digest of the path of
	each field that others have added to the template, which the next apply keeps.

A digest does not show what it stands for. But someone who knows all the rest of a template can test guesses at one
value against it, so a weak password belongs in a Secret and not in an environment value.

A snapshot from release 0.1 has neither annotation, nor the update strategies of StatefulSets and DaemonSets, nor any
security settings. It can still be read. Its templates cannot be compared with a manifest's, and are not held against
Pod Security.

# RECORDINGS

With *--watch*, it follows pods, nodes, namespaces, persistentvolumeclaims, persistentvolumes and podgroups, and needs the
right to watch them. It sends one request a second for each, which is how exact the times are. The other objects that a
scheduler reads are listed at the start and at the end. Workloads, resource quotas, autoscalers and admission's
configuration are left out, as the recording has the pods that came of them.

Each object is kept once, in memory, with only the fields of a snapshot. The file is written at the end, which SIGINT,
SIGTERM and SIGHUP bring forward. *koordctl-trace*(5) says how it is replayed. Give it to *--trace* of
*replay*, *diff* or *tune*. A question that is no replay refuses it.

A server that is away for up to two minutes is waited for, and the changes of that time are dated to its return. If a
watch has expired, as after a restart of the server, the kind is listed again. A warning then says that pods which came
and went in between are missing. After a longer outage, the recording is saved as far as it got, and the status is 3.

# FILE FORMAT

One object: *apiVersion* is koordctl/v1, *kind* is List, *takenAt* is the time, *skipped* repeats *--skip*, and *items*
has one Kubernetes object on each line. A recording also has *watchedUntil*.

# EXIT STATUS

0 if the snapshot is complete, 2 for bad usage or a bad kubeconfig, and 3 if the server could not be reached, refused
a request, or sent a list that is not whole. After a failure, what went to standard output is empty or is not valid
JSON, and *simulate* refuses both.

# SEE ALSO

*koordctl-simulate*(1), *koordctl-simulate-replay*(1), *koordctl-kubernetes*(7)
