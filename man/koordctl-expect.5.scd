koordctl-expect(5)

# NAME

koordctl-expect - properties that the result of koordctl simulate must have

# EXAMPLES

; file: expect.yaml
```
apiVersion: koordctl/v1
kind: Expectations
expect:
  - name: web
    namespace: shop
    pods: app=web
    allPlaced: true
    neverOn: pool in (gpu, spot)
    maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
  - workload: StatefulSet/shop/postgres
    minReady: 2
  - nodes: pool=general
    maxRequested: {cpu: 80%, memory: 90%}
    topologyKey: topology.kubernetes.io/zone
  - noVictims: true
```

Saved as expect.yaml, it is used like this:

```
koordctl simulate -f "$(koordctl --examples)/shop" --expect expect.yaml
```

# DESCRIPTION

The file of *--expect* is YAML or JSON. *apiVersion* and *kind* may be left out. Each entry of *expect* selects pods,
running ones too, and gives one property or more. Each property gets a verdict of its own. All but *minReady* are
judged on the cluster as it is at the end of the run.

These verdicts then decide the exit status. So a pod without a node fails the run only if some property demands one.
The same holds for a rollout or a drain that cannot finish, provided that some entry names its pods with *namespace*,
*pods* or *workload*. Any other such rollout or drain fails the run, and so does any object that a quota refuses.

*simulate drill* judges them before any loss and after each, *simulate upgrade* on the whole upgrade, and *simulate diff*
on the second run. *simulate tune* takes them as constraints on each run. A replay, of *simulate replay* or of *tune*,
takes only *allPlaced*, *minPlaced*, *noVictims* and *maxWait*, which are then about the pods that arrive.

A selector is text in kubectl's syntax, a map of labels, or an object with *matchLabels* and *matchExpressions*.

# SELECTING PODS

*name*
	What reports call the entry.

*namespace*, *pods*, *workload*
	A namespace, a selector, and a workload as [_KIND_/]_NAMESPACE_/_NAME_, or as a bare name in the entry's namespace or
	that of *-n*. A pod must match all that are given, and without any, all pods are selected. If they select no pod, every
	property fails, so that a slip in a label cannot pass.

# PROPERTIES

Each is about the pods that its entry selects.

*allPlaced*: true
	Each pod that had to be placed has a node, starts there, and keeps it. None is lost, and no rollout or drain is stuck
	on one of them.

*minPlaced*: _PERCENT_
	At least this share of the pods runs, as in 80%.

*maxWait*: _DURATION_
	In a replay, each pod runs, and waits for at most this long, as in 10m. Other runs refuse it.

*noVictims*: true
	No pod is evicted by preemption.

*onlyOn*, *neverOn*: _selector_
	Each pod that has a node is on one that has, or does not have, such labels. A selector that rules out no node of the
	cluster fails, as it is most likely a slip, unless the entry has *allowNoNodes*: true.

*maxSkew*: _N_, *topologyKey*: _label_
	The numbers of pods in any two values of the label, such as two zones, differ by at most _N_. As in a spread
	constraint, values with no pod count if the pods' node selectors and affinities allow a node there that was not drained
	or lost.

*maxNodes*: _N_
	The pods are on at most _N_ nodes. Without *pods*, DaemonSet and static pods are not counted.

*minReady*: _N_
	Each workload has at least _N_ ready pods whenever one stops being ready, and at the end; with *--steps*, in every
	step. So a first install may start from zero. Pods without a controller count together, and those of Jobs and hooks do
	not count. A pod is ready as soon as it starts: if yours take longer than a node's drain, only a PodDisruptionBudget
	makes the next drain wait for them.

*maxRequested*: _PERCENT_, or a map from resources to percentages
	The pods request at most this share of what the nodes can allocate. A lone percentage, such as 80%, is for cpu and for
	memory. *nodes* is a selector of the nodes that count, and with *topologyKey*, the limit holds for each value of that
	label. Nodes that are cordoned or down do not count. It fails if no node matches, or none has the resource.

*onlyOn*, *neverOn*, *maxSkew*, *maxNodes* and *maxRequested* fail if none of the selected pods has a node, as nothing
would then be checked.

# SEE ALSO

*koordctl-simulate*(1)
