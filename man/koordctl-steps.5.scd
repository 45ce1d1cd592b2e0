koordctl-steps(5)

# NAME

koordctl-steps - changes that koordctl simulate makes one after the other

# EXAMPLES

; file: steps.yaml
```
apiVersion: koordctl/v1
kind: Steps
steps:
  - name: ship it
    apply: storefront.yaml
  - name: lose a zone during the next release
    restart: Deployment/shop/web
    drain: topology.kubernetes.io/zone=zone-a
    loss: unreachable
```

Saved as steps.yaml, it shows that this rollout gets stuck without zone-a:

```
cp "$(koordctl --examples)/shop/storefront.yaml" .
koordctl simulate -f "$(koordctl --examples)/shop/cluster.yaml" --steps steps.yaml  # exit 1
```

# DESCRIPTION

The file of *koordctl simulate --steps* is YAML or JSON. The input is first brought to rest. Then the changes of each
step are made together, and the cluster is run to rest again. Each step starts from what *--write-state* would write
after the one before. The status is 1 if any step leaves something wrong, and *--expect* decides for the last step.

Each key but *name*, *taint* and *loss* takes one text or a list of them. A name or a selector that matches nothing is
status 2.

*name*
	What reports call the step.

*apply*
	Files or directories of manifests, as for *-f*, relative to this file. A new Node joins the cluster.

*prune*, *delete*, *scale*, *restart*, *drain*, *loss*
	As the options of those names in *koordctl-simulate*(1).

*cordon*, *uncordon*
	The names of nodes, or label selectors.

*taint*
	An object, or a list of them. *nodes* is a node's name or a label selector, *add* lists taints as
	_KEY_=_VALUE_:_EFFECT_, and *remove* lists them as _KEY_ or _KEY_:_EFFECT_.

# RESULT

The JSON result tells of the last step, and has *steps* too. Each of those has its *name*, whether its rollouts and its
drain *finished*, whether all is *good*, its number of *victims*, and the members *drain*, *rollouts*, *stuck*, *lost* and
*refused* as in *koordctl-result*(5). Its *workloads* have these members:

*workload*
	Its kind and name.

*ready*, *pending*, *starting*
	The numbers of its pods that run, that have no node, and that have a node but are not ready.

*updated*, *created*
	The numbers of its pods that have its newest template, and that were made in this step.

*refusal*
	Why admission or a kubelet refuses its next pod or claim, or null.

*rolledOut*
	What *kubectl rollout status* would say, or null where that does not apply.

*failed*
	Whether it is a Job that has failed.

# SEE ALSO

*koordctl-simulate*(1), *koordctl-expect*(5), *koordctl-result*(5)
