koordctl-reasons(7)

# NAME

koordctl-reasons - why a pod does not run, or a node cannot go or is unwell

# DESCRIPTION

Where koordctl gives a *reason*, it is one of the words on this page, which are Kubernetes' own wherever it has one.
Programs can rely on them. The *message* beside a reason has the details, and its wording may change.

Three members of that name are free text instead: that of *koordctl hook*, which names the input behind a value; that of
a silence in *koordctl health*, which is yours; and that of an event which a Lua script records.

# WHY A POD DOES NOT RUN

These are in *pods* of *koordctl-result*(5), and in *next* of *koordctl-simulate-capacity*(1).

*Unschedulable*
	No node passes the scheduler's filters, and preemption does not help; or a plugin rejected the pod later, as with a
	gang that does not fit. *--explain* shows what each node lacks.

*SchedulingGated*
	The pod never enters the scheduler's queue. It has scheduling gates, or a plugin holds it back, as for a gang that
	has too few pods.

*SchedulerError*
	A scheduler plugin failed with an error.

*NoProfile*
	The configuration has no profile of the pod's _schedulerName_. Give that scheduler's configuration with *--config*.

*NotCreated*
	The pod never comes to exist. Admission refuses it, as for a quota or Pod Security, or its StatefulSet waits for
	another pod.

*RefusedByKubelet*
	The kubelet of its node rejects it, and the message starts with one of the reasons in the next section. Or its
	_nodeName_ is that of no node.

*CannotStart*
	The pod has a node, and waits there for ever. Its ReadWriteOnce disk is attached to another node, its claim is missing
	or not bound, its memory limit is too small for any process, or its node is down.

*NoRoomAfterLoss*
	Only for *capacity --survive*: one more copy would fit now, but not after the loss that the message names.

# WHY A POD OF A REPLAY DID NOT FINISH

These are in *pods* of *koordctl-simulate-replay*(1), besides those above, and *Preempted* for a victim that nothing makes
again.

*Evicted*
	The pod had to leave its node, which was drained, tainted or removed, and nothing makes it again.

*DeadlineExceeded*
	It was stopped at its own or its Job's _activeDeadlineSeconds_.

*JobFailed*
	It was stopped because too many pods of its Job had failed.

*Deleted*
	The input or its controller deleted it. This alone does not make the verdict bad.

# WHY A KUBELET REJECTS A POD

*OutOf*, followed by a resource's name
	The node has too little of that resource left, as in OutOfcpu, OutOfmemory and OutOfpods.

*NodeAffinity*
	The node does not match the pod's node selector or required node affinity.

*NodePorts*
	A host port of the pod is taken.

*TaintToleration*
	The node has a NoExecute taint that the pod does not tolerate.

*PodOSNotSupported*, *PodOSSelectorNodeLabelDoesNotMatch*
	The pod's _spec.os_, or its label kubernetes.io/os, is not the node's operating system.

# EVENTS OF A SIMULATION

*Preempted*
	The scheduler evicted the pod to make room for one of higher priority.

# WHY A NODE CANNOT BE REMOVED

These are cluster-autoscaler's names, in *nodes* of *koordctl-simulate-shrink*(1). A node gets the first that applies.
*scaleDown* in *koordctl-pools*(5) changes the thresholds and the rules for pods.

*NotAutoscaled*
	The node is in none of the pools of *--autoscale*.

*NodeGroupMinSizeReached*
	Its pool is at its minimum.

*ScaleDownDisabledAnnotation*
	It has the annotation cluster-autoscaler.kubernetes.io/scale-down-disabled.

*NotUnderutilized*
	Half or more of its cpu or memory is requested. On a node with GPUs, only the GPUs count.

*BlockedByPod*
	One of its pods may not be evicted. *podReason* is one of the reasons in the next section.

*NoPlaceToMovePods*
	One of its pods fits on no other node.

# WHY A POD HOLDS ITS NODE

The annotation cluster-autoscaler.kubernetes.io/safe-to-evict: "true" on the pod lifts all but the first of these.

*ControllerNotFound*
	The controller that the pod names does not exist.

*NotReplicated*
	The pod has no controller, or one of a kind that the autoscaler does not know.

*UnmovableKubeSystemPod*
	The pod is in kube-system, has no PodDisruptionBudget, and is less than an hour old.

*NotSafeToEvictAnnotation*
	The pod has that annotation with the value "false".

*LocalStorageRequested*
	The pod has data on the node, in a hostPath volume or in an emptyDir on disk.

*NotEnoughPdb*
	A PodDisruptionBudget of the pod allows no disruption.

# A NODE'S HEALTH

*koordctl health --publish* gives these to the Node's condition HealthProblem, and to the event for each change of it.
See *koordctl-health-fleet*(1).

*HealthOK*
	No check finds a problem. The condition's status is False.

*HealthWarning*
	The worst check is a warning. The status is False.

*HealthUnknown*
	A check could not look, and none is critical. The status is Unknown.

*HealthCritical*
	A check is critical. The status is True.

With *--taint*, there are these events too:

*TaintAdded*, *TaintRemoved*
	The taint came or went without a change of the condition.

*TaintWithheld*
	The node should have the taint, but too many others have it already, or they could not be counted.

# SEE ALSO

*koordctl*(1), *koordctl-codes*(7), *koordctl-result*(5)
