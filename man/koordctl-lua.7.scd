koordctl-lua(7)

# NAME

koordctl-lua - scheduler plugins in Lua for koordctl simulate

# EXAMPLES

This script lets Jobs overcommit cpu by a third.

; file: overcommit.lua
```
koord.wrap("NodeResourcesFit", {
  after_filter = function(pod, node, state, status)
    local is_batch = pod.owner and pod.owner.kind == "Job"
    if not is_batch or status.message ~= "Insufficient cpu" then return status end
    if node.requested.cpu + pod.requests.cpu <= node.allocatable.cpu * 4 / 3 then return koord.success() end
  end,
})
```

Saved as overcommit.lua, it is used like this:

```
koordctl simulate -f "$(koordctl --examples)/shop" --plugin overcommit.lua
```

# DESCRIPTION

With *koordctl simulate --plugin*, you can try a scheduling rule without building a scheduler. A script is written in
Lua 5.4. It adds a scheduler plugin with *koord.plugin*, or changes an existing one with *koord.wrap*. Both may be called
only while the script loads. They take functions for the extension points of kube-scheduler's framework, such as Filter
and Score.

A script that declares nothing is an error, and so is a declaration with no function for any extension point. There is a
warning for a plugin that the configuration does not enable, and for each function at a point where its plugin does not
run.

# STATUSES

Most functions return a status, and nil stands for success. A status has the members *ok*, *message* and *code*, which
is kube-scheduler's name for it, such as "Unschedulable".

*koord.success*()
	The pod may go on.

*koord.unschedulable*(_why_)
	The pod is rejected, and preemption may help.

*koord.unresolvable*(_why_)
	The pod is rejected, and preemption cannot help.

*koord.error*(_why_)
	The attempt fails with a scheduler error.

*koord.skip*()
	At PreFilter or PreScore, it turns the plugin's Filter or Score off for this attempt. At Bind, it leaves the pod to
	the next plugin.

*koord.wait*()
	At Permit, the pod keeps its node and waits.

# NEW PLUGINS

*koord.plugin*(_name_, _functions_) declares a plugin, which runs once a configuration enables it. The table may have
any of the functions below. _state_ is a table that lasts for one attempt at one pod, and that all scripts share.

*configure*(_args_)
	Gets the plugin's args from *pluginConfig*, once for each profile and run.

*pre_enqueue*(_pod_)
	Returns a status. Anything but success holds the pod back.

*less*(_pod_, _other_)
	QueueSort. Returns whether _pod_ is to be tried first.

*pre_filter*(_pod_, _state_)
	Returns a status, and optionally a list of the only nodes to consider.

*add_pod*(_pod_, _other_, _node_, _state_), *remove_pod*(_pod_, _other_, _node_, _state_)
	They update _state_ when the scheduler tries a node with _other_ added or taken off, as preemption does. Each call
	is later undone by its opposite. The plugin must have a *filter*.

*filter*(_pod_, _node_, _state_)
	Returns a status.

*post_filter*(_pod_, _refusals_, _state_)
	Runs when no node passed. _refusals_ has a status for each node's name, with the *plugin* that gave it. It returns a
	status, and then a node to nominate or *false* to clear the nomination. After success the pod is tried again. Here
	nil means that the plugin could not help.

*pre_score*(_pod_, _nodes_, _state_)
	Returns a status.

*score*(_pod_, _node_, _state_)
	Returns a number, whose fraction is cut off, or a status.

*normalize_score*(_pod_, _scores_, _state_)
	Changes _scores_, a table by node name, and returns a status. The scores must end up from 0 to 100.

*reserve*, *pre_bind*, *bind* (_pod_, _node_, _state_)
	Each returns a status.

*permit*(_pod_, _node_, _state_)
	Returns a status. After *koord.wait*() it also returns the seconds to wait.

*unreserve*, *post_bind* (_pod_, _node_, _state_)
	They return nothing.

# BEFORE AND AFTER

*koord.wrap*(_name_, _functions_) puts functions around a plugin. The name "\*" stands for every plugin, and a later
wrapper goes around an earlier one. The table may have *before_X* and *after_X*, where X is *pre_filter*,
*filter*, *post_filter*, *pre_score*, *score*, *normalize_score*, *reserve*, *unreserve*, *permit*, *pre_bind*, *bind*
or *post_bind*.

A Before function gets the arguments above. If it returns anything but success, that is the result, and neither the
plugin nor the After function runs. *koord.skip*() passes over the plugin without failing the pod. *before_score* may
return the score.

An After function also gets the plugin's own results, as further arguments. What it returns replaces them, and nil keeps
them.

If the plugin's PreFilter did not run, or rejected the pod and was overruled, its Filter and Reserve are passed over.
Without its PreScore, it scores 0. The script's Filter and Score functions run even where the plugin would have skipped.

*--explain* shows the plugin's own result beside the changed one. *-o annotations* has the one that counted.

# PODS AND NODES

Amounts are tables by resource name. They have cpu in millicores, all else in units or bytes, and 0 for a resource that
is absent. Wherever a function takes a pod or a node, it also takes "namespace/name" or the node's name.

A pod has *name*, *namespace*, *key*, *labels*, *annotations*, *priority*, *requests*, *node* and *nominated_node*. Its
*owner* is its controller, with *kind* and *name*. Its *manifest* is the whole object, after admission.

A node has *name*, *labels*, *annotations*, *taints*, *unschedulable*, *allocatable*, *requested*, *pods* and
*manifest*.

# THE HANDLE

The global table *handle* has these functions. They work only inside a plugin's functions.

## Looking at the cluster

*nodes*(), *node*(_name_), *pods*([_namespace_]), *pod*(_namespace_, _name_)
	The nodes and the pods. *pods* lists those that run or are pending.

*list*(_kind_ [, _namespace_]), *get*(_kind_, [_namespace_,] _name_)
	Other objects of the input, as they were written.

*plugins*(), *extenders*(), *profile*(), *feature_gate*(_name_)
	The scheduler's set-up. A password in an extender's *url_prefix* is masked.

## Trials and preemption

*run_filters* and *run_scores* work only in *post_filter*, *pre_score*, *score* and *normalize_score*.

*run_filters*(_node_ [, {add = _pods_, remove = _pods_, nominated = false}])
	Returns the current pod's status on that node, with those pods added or taken off. The pods that are nominated to
	the node count too, unless *nominated* is false.

*run_scores*(_nodes_)
	Runs PreScore and Score. It returns a table by node name, with each plugin's weighted score and the *total*, and
	then a status.

*evict*(_pod_)
	Makes the pod a victim of the current pod. It works only in *post_filter*.

*nominate*(_pod_, _node_), *nominated_pods*(_node_)
	The first adds or moves a nomination, or with a nil node deletes it. The second lists a node's nominated pods.

## Waiting at Permit

*waiting_pods*(), *waiting_pod*(_pod_)
	Each waiting pod has its *pod*, the *plugins* that it waits for, and the time *since* which it waits.

*allow*(_pod_ [, _plugin_]), *reject*(_pod_, _why_)
	They decide on a waiting pod, and return whether it was waiting. *allow* speaks for the calling plugin unless it
	names another, and that plugin must run at Permit.

*now*()
	The seconds on the simulated clock. It moves only when nothing is left to do but wait for a timeout.

*activate*(_pod_)
	Has a pod that failed tried again.

## Adding to the result

*event*(_pod_, "Normal" or "Warning", _reason_, _message_)
	Adds to the result's *events*.

*add_custom_result*(_key_, _value_)
	Adds to an explained pod's *customResults*, and to *-o annotations*.

*annotate*(_pod_, _key_, _value_)
	Adds an annotation, which shows in the result and in the written state.

## Volumes and devices

*volume_claims*(_pod_)
	Each claim has *name*, *bytes*, *class*, *volume* and *selected_node*.

*find_volumes*(_pod_, _node_)
	Lists the bindings that the node would need, each with its *claim* and its *volume*, which is nil if it is to be
	provisioned. It returns nil if the pod cannot have its volumes there.

*assume_volumes*(_pod_, _node_), *revert_volumes*(_pod_)
	They make those bindings, and take them back.

*devices*(_node_)
	Each device has *key*, *driver*, *attributes*, *capacity* and *allocated*.

*resource_claims*(_pod_)
	Each claim has *name* and *reserved_for*, and once it is allocated, *devices*.

# THE SANDBOX

Scripts have the libraries *string*, *table*, *math* and *utf8*. They cannot reach a file, a process or the network, and
*print* writes to standard error. *pairs* goes in sorted order and *math.random* starts from a fixed seed, so a second
run gives the same result. Each file has its own globals, and is loaded anew for each run, such as each seed or each loss
of a drill.

An error in a script ends the command with status 2, and names the script's line. So does passing one of these limits:

- 100,000,000 instructions in one call of a script's function, with all that it calls
- 512 MiB for all the scripts of one run, counting the events, annotations and messages that they leave
- 5 seconds of CPU time in one function of Lua's library, such as a pattern that backtracks
- 8 levels of scripts and the handle calling each other

# SEE ALSO

*koordctl-simulate*(1)
