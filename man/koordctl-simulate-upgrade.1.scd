koordctl-simulate-upgrade(1)

# NAME

koordctl-simulate-upgrade - replace nodes a few at a time, and see whether that finishes

# SYNOPSIS

*koordctl simulate upgrade* *-f* _PATH_... *--nodes* _SELECTOR_ [*--surge* _N_] [*--to* _FILE_] [_OPTIONS_]

# EXAMPLES

```
koordctl simulate upgrade -f "$(koordctl --examples)/shop/cluster.yaml" --nodes pool=general --surge 2
```

# DESCRIPTION

*upgrade* replaces nodes in the order of their names, as the upgrade of a node pool does. A batch of new nodes joins and
gets its DaemonSets' pods. As many old nodes are drained as with *--drain*, and are then deleted. It stops at a drain
that cannot finish, and says what that waits for.

For what a new release of the control plane changes, see *koordctl-simulate-diff*(1).

# OPTIONS

It also takes the options of *koordctl-simulate*(1).

*--nodes* _SELECTOR_
	The nodes to replace: a label selector, or a node's name.

*--surge* _N_
	The size of a batch. The default is 1. With 0, each old node goes before its replacement joins.

*--to* _FILE_
	A Node that the new ones are copies of, each in the zone of the one that it replaces. Without it, each new node is a
	copy of the one that it replaces.

# RESULT

The JSON is of kind UpgradeResult. It describes the whole run, as in *koordctl-result*(5), and adds:

*finished*, *nodes*, *replaced*, *surge*
	Whether the upgrade finishes, how many nodes are to be replaced, how many were, and the size of a batch.

*batches*
	Each has the names of its *oldNodes* and *newNodes*, the number of pods that were *evicted*, and how many more pods
	than at the start were *waiting* for a node after its drain.

# EXIT STATUS

1 if the upgrade stops, or if a pod is lost or has no node at the end. Otherwise 0. 2 and 3 are as in *koordctl*(1).

# SEE ALSO

*koordctl-simulate*(1), *koordctl-result*(5)
