koordctl-simulate-pools(1)

# NAME

koordctl-simulate-pools - write a file of node pools from the labels of a cluster's nodes

# SYNOPSIS

*koordctl simulate pools* *-f* _PATH_... [*--by* _LABEL_] [*--output-file* _FILE_]

# EXAMPLES

```
koordctl simulate pools -f "$(koordctl --examples)/shop" --by pool
```

# DESCRIPTION

*pools* writes a file for *--autoscale*, from the labels that EKS, GKE, AKS, Karpenter and kOps put on nodes. A pool
with several machine types or zones becomes one pool for each. Nodes show neither their pool's limits nor its price, so
fill those in afterwards. *koordctl-pools*(5) describes the file.

# OPTIONS

*-f*, *--file* _PATH_...
	A dump that has the Nodes: files, directories, or *-* for standard input.

*--by* _LABEL_
	The label that names a node's pool, in place of the providers' labels.

*--output-file* _FILE_
	Write here instead of to standard output, whole or not at all.

# EXIT STATUS

0 if the file is written. 2 and 3 are as in *koordctl*(1).

# SEE ALSO

*koordctl-simulate*(1), *koordctl-pools*(5)
