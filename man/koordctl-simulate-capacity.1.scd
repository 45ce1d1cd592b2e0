koordctl-simulate-capacity(1)

# NAME

koordctl-simulate-capacity - count the pods that still fit, or the nodes that are missing

# SYNOPSIS

*koordctl simulate capacity* *-f* _PATH_... *--copies-of* _FILE_|_NAMESPACE_/_NAME_ [_OPTIONS_]

*koordctl simulate capacity* *-f* _PATH_... *--add-node* _FILE_ [_OPTIONS_]

*koordctl simulate capacity* *-f* _PATH_... *--autoscale* _FILE_ [_OPTIONS_]

# EXAMPLES

```
koordctl simulate capacity -f "$(koordctl --examples)/shop" --copies-of shop/web
koordctl simulate capacity -f "$(koordctl --examples)/shop" --add-node "$(koordctl --examples)/capacity/node.yaml"
```

# DESCRIPTION

*capacity* counts how many more copies of a pod fit into the cluster, or finds the fewest or cheapest new nodes with
which all pods fit. The first three options below choose the question.

# OPTIONS

It also takes the options of *koordctl-simulate*(1).

*--copies-of* _FILE_|[_KIND_/]_NAMESPACE_/_NAME_
	Count the copies that fit of the Pod or workload in this file, or of this workload of the input. The pending pods are
	placed first, and no copy evicts a pod.

*--add-node* _FILE_
	Find the fewest copies of the Nodes in this file with which every pod fits and none is evicted. New nodes get their
	DaemonSets' pods: *koordctl-pools*(5) says what else comes with them. *--drain* must select none of them.

*--autoscale* _FILE_
	Without the two options above, find the cheapest mix of new nodes from these pools, within their limits. Without
	prices, find the fewest. If room is tight, the mix must hold with more seeds, unless *--seed* is given. *--add-node*
	only warns in that case.

*--at-least* _N_
	With *--copies-of*, the number of copies that makes the verdict good. The default is 1.

*--survive* _LABEL_
	Leave room for the loss of the nodes with any one value of this label, as *koordctl-simulate-drill*(1) tries it. It
	may be repeated. Each new node must have the label. With *--copies-of*, only the copies count with which each loss
	still leaves room, with every seed that *drill* would try.

# RESULT

With *--copies-of*, the JSON is of kind CapacityResult:

*of*, *copies*, *nodes*
	What is copied, how many copies fit, and how many go to each node.

*next*
	What stops one more copy: a *reason* of *koordctl-reasons*(7), a *message*, and the *nearest* nodes. With *--survive*,
	the message names the loss that one more copy would not survive.

*leftPending*
	The number of the input's own pods that found no node.

Otherwise it is of kind NewNodesResult. That describes the run with the new nodes, as in *koordctl-result*(5), and adds:

*newNodes*, *newNodeNames*, *everythingFits*
	The number of new nodes, their names, and whether they are enough.

*noCheaperMix*
	Whether every smaller or cheaper mix was ruled out. On a large input, the search stops before that.

*fewestNewNodes*, *lowestCost*
	A lower bound, from the pods' requests alone: on the number of new nodes, or with prices on the cost of all nodes.

*survives*, *lossesNotSurvived*
	The labels of *--survive*, and for each of them the worst loss for which there is no room.

# EXIT STATUS

1 if fewer copies fit than *--at-least*, or if no number of new nodes is enough. Otherwise 0. 2 and 3 are as in
*koordctl*(1).

# SEE ALSO

*koordctl-simulate*(1), *koordctl-result*(5), *koordctl-pools*(5)
