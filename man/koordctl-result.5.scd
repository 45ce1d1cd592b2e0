koordctl-result(5)

# NAME

koordctl-result - the JSON that koordctl simulate and its questions print

# EXAMPLES

```
koordctl simulate -f "$(koordctl --examples)/shop" -o json --output-file result.json  # exit 1
```

# DESCRIPTION

*-o json* prints one object, and *-o yaml* prints the same as YAML. Later releases may add members. This page has the
members that questions share, and each question's page has its own. A result of *koordctl simulate* without a command is
of kind SimulationResult.

These conventions hold in every question:

- A pod's own entry has *namespace* and *name*. Elsewhere a pod is "namespace/name", and a workload is
  "Kind namespace/name".
- An amount of cpu is in millicores, one of memory or storage is in bytes, and any other is in its own units.
- A time is in RFC 3339, a duration is in seconds, and a share is in percent. A replay's moments are in seconds since its
  start.
- Money is an object with *hourly* and *monthly*, in the currency of your prices, or null without prices. The
  *cost* of a replay is one number, for its whole duration.
- A *reason* is a fixed word of *koordctl-reasons*(7). A *message* is for people, and may change.

# IN EVERY RESULT

*apiVersion*, *kind*
	koordctl/v1, and the kind of the result.

*good*
	The verdict: true if the exit status is 0, and false if it is 1.

*kubernetesVersion*, *kubernetesPatchVersion*, *kubernetesVersionReason*
	The release that is modelled, as "1.33" and as "1.33.4", and a sentence that says why it is that one.

*notes*, *accepted*
	Each assumption, warning and accepted gap with its *kind*, *code* and *message*; and the codes that *--assume*
	accepted. See *koordctl-codes*(7).

*assumptions*, *warnings*
	The messages of those two kinds of notes.

# WHERE THEY APPLY

*expectations*
	Each has its *name*, whether it is *met*, a *message*, the number of *seeds* and the *failedSeeds*. In a drill, it may
	also have *failedLosses*.

*seeds*
	If several were *tried*: how many were *good*, and whether they were tried because room was *tight*.

*seed*
	The seed that decided the order of pods, unless it is 0.

*dumpTime*
	When the dump was taken, if the input tells.

# PODS

*summary*
	The numbers of *nodes*, of *pending*, *placed* and *unplaced* pods, and of *victims* of preemption.

*pods*
	An entry for each pod that was pending, or that a controller wanted: its *namespace*, *name*, *workload* and *node*,
	which is null if it has none. A pod that does not run has a *reason*, and the *message* of the component that stopped
	it. *victims* lists the pods that it preempted, *evictedBy* names the pod that later preempted it for good, and
	*annotations* has what plugins added to it.

*lost*
	The pods that were ended, and that nothing makes again.

*refused*
	Each *object* that admission refuses, with its *message*. It is absent if there is none.

*events*
	What plugins recorded: the *pod*, *type*, *reason* and *message*, and the *seconds* since the start of the run.

## Explained pods

A pod that *--explain* names has these members too. Nodes that sampling did not reach are absent from them.

*filters*
	For each node, the plugin that rejected it and why. It is empty for a node that passed.

*scores*, *rawScores*
	For each node that passed, each plugin's score, weighted and raw. Plugins that were skipped are absent.

*tied*
	The nodes that share the best score.

*nearest*
	If the pod is not placed, each *node* that comes nearest to fitting, with its *needs*: a *plugin* and a *message* for
	each.

*changes*, *customResults*
	What Lua scripts changed and added.

For a workload whose pods all run already, the result has *runningPods*. Each has the node that one pod *runsOn*, and
that pod's entry if it were *placedAgain*.

# ROLLOUTS AND DRAINS

*rollouts*
	An entry for each *workload* that replaces its pods: whether it *finished*, its *maxSurge* and *maxUnavailable*, and
	whether its *surgeFits*. A Deployment's name is also in *deployment*. Each of its *steps* counts the pods that were
	*created*, *placed*, *waiting* and *removed*, and then the *oldPods* and *newPods*.

*drain*
	If nodes were taken away: the *nodes*, the kind of *loss*, whether it *finished*, and the number of *displaced* pods.
	It lists the pods that are *lost*, those *notEvicted*, and those whose emptyDir data goes (*emptyDirLost*). Each of
	*budgetsExceeded* has a *budget*, and the numbers of pods that it *allowed* and that were *disrupted*.

*stuck*
	For each rollout or eviction that can never finish: *what* it is, what it *waitsFor*, and a *remedy*. It is absent if
	there is none.

*steps*
	See *koordctl-steps*(5).

# THE CLUSTER AT THE END

*resources*
	For each resource: its *name*, what is *allocatable* and what is *requested*.

*nodeGroups*
	The same *resources* for each zone and each pool, with the *label* that tells them apart, its *value*, and the number
	of *nodes*. Only well-known labels of pools are found. Nodes that are cordoned or down do not count.

## With --autoscale

With *--steps*, these figures add up from the start.

*pools*
	Every pool, with its *name*, *min*, *max* and hourly *price*. It counts its nodes *before*, *added*, *removed* and
	*after*, and names its *newNodes* and the pods that it grew for (*forPods*). A node that is drained or unreachable
	still counts.

*cost*
	Null without prices. Otherwise the cost *before* and *after*, and the number of *nodesWithoutPrice*.

*autoscaler*
	Whose *rules* were followed, and with which *expander*.

*notHelped*
	Groups of *pods* for which no pool grows. *pools* says for each pool why not.

## With Koordinator

*elasticQuotas*
	Each has its *name*, its *parent* or null, and its *resources*. Each of those has a *name*, its *min*, *max*,
	*request* and *runtime*, what is *used*, how much of that is *borrowed*, and the *lenders* whose min is idle.

*reservations*
	Each has its *name*, *phase*, *node* or null, and the *pods* inside it. Each of its *resources* has a *name*, what is
	*reserved* and what is *allocated*. One that is Pending or has Failed has a *message*. One that finds no node makes
	the verdict bad.

# SEE ALSO

*koordctl-simulate*(1), *koordctl-reasons*(7), *koordctl-codes*(7)
