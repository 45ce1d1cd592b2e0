koordctl-simulate-drill(1)

# NAME

koordctl-simulate-drill - lose each zone or node in turn, and rank the damage

# SYNOPSIS

*koordctl simulate drill* *-f* _PATH_... *--each* _LABEL_ [_OPTIONS_]

# EXAMPLES

```
koordctl simulate drill -f "$(koordctl --examples)/shop" --each topology.kubernetes.io/zone  # exit 1
```

# DESCRIPTION

*drill* brings the input to rest. For each value of a label, it then tries the loss of the nodes that have that value,
each time from the same start. The report ranks the losses. It names the workloads that fall to zero ready pods or below
their PodDisruptionBudget, whether for a while or for good.

# OPTIONS

It also takes the options of *koordctl-simulate*(1). *--loss* is *unreachable* by default here.

*--each* _LABEL_
	The label, such as topology.kubernetes.io/zone or kubernetes.io/hostname.

*--fail-on* *harm*|*outage*
	With *harm*, a loss fails if any pod is left without a node, lost or preempted. With *outage*, it fails only if a pod
	is lost, or if a workload stays at zero ready pods or below its budget. So a StatefulSet on zonal disks passes while
	it keeps its quorum. A drain that never finishes fails both. The default is *harm*, unless *--expect* is given to
	decide.

# RESULT

The JSON is of kind DrillResult. It has the *label*, the number of losses that are *harmful*, the number of
*unlabelledNodes*, and the number of pods that had no node before any loss (*unplacedBefore*). Each of its *losses*, the
worst first, has the members of *drain* in *koordctl-result*(5), and these:

*value*, *good*, *seeds*
	The value of the label, this loss's verdict, and how many seeds were tried.

*stranded*, *victims*, *stuck*
	Each *pod* that finds no new node, with the scheduler's *message*; the pods that are preempted to make room; and the
	evictions that can never succeed.

*harm*
	The number of those three and of the lost pods together.

*outages*
	Each has a *workload* and its *budget* or null. It counts the ready pods that are *wanted*, and those that there were
	*before*, at the *lowest* and *after*. It is *lasting* if the workload does not recover.

*newNodes*
	With *--autoscale*, the names of the nodes that are added.

# EXIT STATUS

1 if the manifests do not fit even before any loss, or if a loss fails. Otherwise 0. 2 and 3 are as in *koordctl*(1).

# SEE ALSO

*koordctl-simulate*(1), *koordctl-result*(5)
