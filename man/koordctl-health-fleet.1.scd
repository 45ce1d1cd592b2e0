koordctl-health-fleet(1)

# NAME

koordctl-health-fleet - list a cluster's sick and silent nodes

# SYNOPSIS

*koordctl health fleet* [_OPTIONS_]

# EXAMPLES

; on a node
```
koordctl health fleet  # varies
koordctl health fleet -l pool=gpu --all -o json  # varies
kubectl get nodes -o json | koordctl health fleet -f -  # varies
```

# DESCRIPTION

*fleet* reads the condition that *koordctl health --publish* keeps on each Node, and lists the nodes that are critical,
silent, unknown or warning, in that order. A node is silent if it has never reported, or not lately. A healthy node that
still has koordctl's taint is listed too. It only lists Nodes, page by page, and contacts none of them.

# OPTIONS

*-l*, *--selector* _SELECTOR_
	Only the nodes that this label selector matches.

*-f*, *--file* _PATH_
	Read the Nodes from files instead of the API server.

*--silent-after* _DURATION_
	The age at which a heartbeat no longer counts. The default, 30m, is three of the default heartbeats.

*--all*
	List the healthy nodes too.

*--fail-on* warning|critical
	The least status that gives exit status 1. The default is critical.

*-o*, *--output* text|json
	JSON has *status*, *counts* by status, and *nodes*, each with *name*, *status*, *lastHeartbeatTime*, *tainted* and
	*message*.

*--kubeconfig* _FILE_, *--kube-context* _NAME_, *--kube-timeout* _DURATION_, *--kube-insecure-skip-tls-verify*
	See *koordctl-kubernetes*(7).

# THE CONDITION

Its type is *HealthProblem*, and its message names the checks and what they found. Its status is True while a check is
critical, Unknown while the verdict is unknown, and otherwise False. *koordctl-reasons*(7) has its reasons.

It is written when a check's status has changed for enough sweeps in a row, and otherwise once in each *--heartbeat*: at
the default, about ten writes a second from 5,000 nodes. Figures in the message are renewed only then. After a failed
write a node waits, from 5s up to a heartbeat. Each change also makes an event in the namespace *default*.

A silenced check is named in the message, and counts for the status only while it keeps pods away.

The condition stops no pod; the taint does. Both stay when koordctl is removed. To lift the taint:

; not run: kubectl fails unless a node has the taint
```
kubectl taint nodes --all koordctl.koordinator.sh/unhealthy-
```

# THE LIMIT ON TAINTS

One bad config or one shared fault can make every node critical at once. *--max-tainted* therefore bounds how many
Nodes have the taint, by default to 20% of all the cluster's Nodes. The first to ask get it. The others stay open to
pods, are listed as critical and not tainted, and have the event *TaintWithheld*. They try again at each run, or as a
daemon after a pause that grows from 5s to a heartbeat. A taint that comes or goes without a change of the condition has
the event *TaintAdded* or *TaintRemoved*.

The bound holds however many nodes decide at once, and whatever their clocks say. A node first adds a claim to the Lease
_koordctl-health-taints_ in _kube-system_. It then lists the Nodes, and counts those that are tainted or claimed before it.
A node that finds the Lease full lists nothing, but for one node each minute, which clears out the claims of Nodes that
were deleted or had their taint lifted by hand. The claim of an agent that died lapses when its Node next changes.

A node that cannot count sets no taint, and says why. Lifting a taint needs no count. A taint that is there stays when
the limit is lowered or the cluster shrinks. Give all nodes the same limit, as each applies its own. The limit is for the
whole cluster, so it can still close a small pool. It does not bound the device plugin's resource.

# EXIT STATUS

1 if a node is critical or silent. Otherwise 3 if one is unknown, or if the Nodes could not be read. 2 for bad usage,
and if the selector or the files give no Node.

# SEE ALSO

*koordctl-health*(1), *koordctl-device-plugin*(1), *koordctl-reasons*(7)
