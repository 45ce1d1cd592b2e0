koordctl-pools(5)

# NAME

koordctl-pools - the node pools that koordctl simulate may grow and shrink

# EXAMPLES

; file: pools.yaml
```
apiVersion: koordctl/v1
kind: NodePools
expander: least-waste
balance: true
pools:
  - name: general
    selector: pool=general
    min: 3
    max: 20
    price: 0.19
  - name: training
    zones: [zone-a, zone-b]
    max: 4
    price: 1.2
    template:
      provider: eks
      cpu: 8
      memory: 32Gi
      pods: 58
      resources: {nvidia.com/gpu: 1}
      taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
```

Saved as pools.yaml, it is used like this:

```
koordctl simulate -f "$(koordctl --examples)/shop" --autoscale pools.yaml
```

# DESCRIPTION

The file of *koordctl simulate --autoscale* is YAML or JSON. Its pools stand for cluster-autoscaler's node groups, and
its other keys for that program's flags. *koordctl-simulate-pools*(1) writes one from a dump. A fault in it is status 2,
with its place.

*pools*
	At most 500. Their keys are under POOLS.

*expander*
	Which pool grows when several could. It is one of the names below, or several in a list or with commas between them,
	of which each narrows the choice. *--seed* decides a tie.

	*least-waste*, the default, leaves the smallest share of the new nodes' cpu and memory unused. *most-pods* takes the pool
	that helps the most pods, and *least-nodes* the one that needs the fewest nodes. *priority* takes the highest
	*priority*. *price* weighs the price of the nodes against what the pods ask for, and favours a size that suits the
	cluster; every pool needs a price. *random* leaves it to the seed.

*balance*
	As --balance-similar-node-groups: each new node goes to the smallest of the pools whose nodes are alike. Labels that
	name a zone or a pool, and those that the two pools' selectors use, may differ. The default is false.

*maxNodesTotal*
	The most nodes that the cluster may have. The default, 0, is no limit.

*expendablePodsPriorityCutoff*
	A pod with a lower priority neither makes a pool grow nor holds a node. The default is -10.

*scaleDown*
	The flags that *shrink* follows: *utilizationThreshold* and *gpuUtilizationThreshold* (0.5);
	*ignoreDaemonSetsUtilization* and *ignoreMirrorPodsUtilization* (false); and *skipNodesWithLocalStorage*,
	*skipNodesWithSystemPods* and *skipNodesWithCustomControllerPods* (true). *replay* also follows *unneededTime* and
	*delayAfterAdd* (10m).

*scanInterval*
	In a replay, the time between the autoscaler's loops. The default is 10s.

# POOLS

*name*
	Its new nodes are called _NAME_-new-1 and so on.

*selector*
	The nodes that belong to it, as for *kubectl -l*. No node may belong to two pools. A pool that has a template needs
	no selector.

*min*, *max*
	Its limits, which are 0 and 5000 by default. As with cluster-autoscaler, a pool that is below its minimum does not
	grow for that alone. It starts with its minimum if the input has no node at all, and in the mix of *capacity*.

*price*
	The price of one node for one hour, in any currency. A month has 730 hours. koordctl has no price list.

*priority*
	A number for the *priority* expander.

*startupDelay*
	In a replay, the time from the autoscaler's request until a new node takes pods. The default is 2m.

*zones*
	Makes one pool for each of these values of topology.kubernetes.io/zone, called _NAME_-_ZONE_. Each has its own *min*
	and *max*.

*template*
	What a new node is, while the pool has no healthy node to copy. It is a Node; or a list of a Node and its CSINode,
	ResourceSlices, Device, NodeResourceTopology and static pods; or the short form.

# SHORT TEMPLATES

*cpu*, *memory*
	What is allocatable; or with a provider, the size of the machine.

*provider*
	*eks*, *gke* or *aks*. Its published reservations for the kernel, the kubelet and eviction are taken off. The result
	lists the figures as an assumption, as real nodes differ by a little. For EKS and AKS they depend on *pods*.

*pods*
	The most pods on a node. The default is 110.

*resources*, *labels*, *taints*
	Further allocatable resources, such as GPUs or ephemeral-storage; and the node's labels and taints. The labels that
	the selector asks for are added.

# NEW NODES

A new node is the same for *--autoscale*, *capacity --add-node* and *upgrade*. It gets the pods of the input's DaemonSets
before any other.

A copy of a node has that node's CSINode, ResourceSlices, Device and NodeResourceTopology, its static pods, and its pods
of DaemonSets that are not in the input. It has no images, is not cordoned, and has none of the taints that conditions
and autoscalers add. A label that holds the node's name gets the new name.

A node that is made from a template gets these things too, where the template lacks them:

- What every kubelet sets: kubernetes.io/os=linux, kubernetes.io/arch as on the other nodes or else amd64, room for 110
  pods, and 17Gi of ephemeral storage if any pod asks for that.
- The CSINode and the other objects of the cluster's node that has its name or its instance type. If there is no such
  node, it gets a CSINode only if those of all nodes are alike.
- The static pods that every node outside the control plane has.
- A pod of each DaemonSet that selects and tolerates it, even if the input has only that DaemonSet's pods.

# SEE ALSO

*koordctl-simulate*(1), *koordctl-codes*(7)
