koordctl-health-fleet(1)

# NAME

koordctl-health-fleet - list a cluster's sick and silent nodes

# SYNOPSIS

*koordctl health fleet* [_OPTIONS_]

# EXAMPLES

; not run: it needs a cluster
```
koordctl health fleet
koordctl health fleet -l pool=gpu --all -o json
kubectl get nodes -o json | koordctl health fleet -f -
```

# DESCRIPTION

Reads the condition that *--publish* keeps on each Node, and lists the nodes that are critical, silent, unknown or
warning, in that order. A node is silent if it has never reported, or not lately. A healthy node that still has
koordctl's taint is listed too. It only lists Nodes, page by page, and contacts none of them.

# OPTIONS

*-l*, *--selector* _LABELS_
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

Its type is *HealthProblem*, and its message names the checks and what they found.

[[ *Verdict*
:[ *Status*
:[ *Reason*
|  ok
:  False
:  HealthOK
|  warning
:  False
:  HealthWarning
|  unknown
:  Unknown
:  HealthUnknown
|  critical
:  True
:  HealthCritical

It is written when a check's settled status changes, and otherwise once in each *--heartbeat*: at the default, about
ten writes a second from 5,000 nodes. Figures in the message are renewed only then. After a failed write a node waits,
from 5s up to a heartbeat. Each change also makes an event in the namespace *default*.

The condition stops no pod; the taint does. Both stay when koordctl is removed. To lift the taint:

```
kubectl taint nodes --all koordctl.koordinator.sh/unhealthy-
```

# EXIT STATUS

1 if a node is critical or silent. Otherwise 3 if one is unknown, or if the Nodes could not be read. 2 for bad usage,
and if the selector or the files give no Node.

# SEE ALSO

*koordctl-health*(1), *koordctl-device-plugin*(1)
