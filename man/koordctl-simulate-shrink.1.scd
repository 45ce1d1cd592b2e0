koordctl-simulate-shrink(1)

# NAME

koordctl-simulate-shrink - find the nodes that an autoscaler could remove, and what holds the others

# SYNOPSIS

*koordctl simulate shrink* *-f* _PATH_... [*--autoscale* _FILE_] [*--usage* _FILE_] [_OPTIONS_]

# EXAMPLES

```
koordctl simulate shrink -f "$(koordctl --examples)/shop/cluster.yaml"
```

# DESCRIPTION

*shrink* gives each node cluster-autoscaler's verdict: it could go, or there is a reason why it stays. Nodes that could
each go alone often cannot all go, so it also finds one set that can go together.

Without *--autoscale*, all nodes are candidates, though the control plane's are left out of that set. A dump is judged
as it is. With manifests or other changes, the cluster is first brought to rest.

# OPTIONS

It also takes the options of *koordctl-simulate*(1).

*--now* _TIME_
	The present, as in 2026-03-02T12:00:00Z. The default is the newest time in the input.

*--usage* _FILE_
	Set requests from measured use, and say how many nodes and how much money that frees. The file has the output of
	*kubectl top pods --containers*, any number of times over, or else VerticalPodAutoscalers, whose targets count as the
	use. Each container gets the highest use among its workload's pods plus the margin, but at least 10m and 16Mi, and at
	most its limit.

*--margin* _PERCENT_
	What is added to the measured use. The default is 15.

# RESULT

The JSON is of kind ShrinkResult. It describes the cluster before any node goes, as in *koordctl-result*(5), and adds:

*now*
	The time that was taken for the present.

*nodes*
	Each has its *name*, its *pool*, and the *utilizationPercent* of its fullest *resource*. Its *reason* is null if that
	node, taken alone, could go. Otherwise it is one of *koordctl-reasons*(7), and comes with a *message* and a *remedy*.
	With BlockedByPod come *pod* and *podReason*, and with NoPlaceToMovePods, *pod*.

*removable*
	The nodes that can go *together*, those that can follow *later* as budgets recover, the *moves* of their pods (*pod*,
	*from*, *to*), and the *saving*.

*rightSizing*
	With *--usage*: the *marginPercent*, the *nodesFreed* and the *moneyFreed*. Each of *containers* has its *workload*,
	*container* and number of *pods*, and its requests of *cpu* and *memory* *before* and *after*.

# EXIT STATUS

1 only if manifests, other changes or the new requests leave a pod without a node. Otherwise 0, even if no node can go.
2 and 3 are as in *koordctl*(1).

# SEE ALSO

*koordctl-simulate*(1), *koordctl-result*(5), *koordctl-pools*(5), *koordctl-reasons*(7)
