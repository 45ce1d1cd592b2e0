koordctl-device-plugin(1)

# NAME

koordctl-device-plugin - offer a node's health as a resource, so that pods avoid sick nodes

# SYNOPSIS

*koordctl device-plugin serve* [_OPTIONS_]

# EXAMPLES

Run this on each node, or enable the systemd unit koordctl-device-plugin, which does the same:

; on a node
```
koordctl device-plugin serve
```

Away from a node, this starts it too, and it waits for a kubelet:

```
koordctl device-plugin serve --plugin-dir .
```

A pod that asks for the resource is placed only on a healthy node:

; file: pod.yaml
```
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: nginx
    resources:
      limits: {koordctl.koordinator.sh/health: 1}
```

So it fits nowhere in a cluster without the plugin:

```
koordctl simulate -f "$(koordctl --examples)/shop/cluster.yaml" -f pod.yaml  # exit 1
```

# DESCRIPTION

This daemon runs the checks of *koordctl-health*(1), and serves the kubelet's device plugin API, v1beta1. Its devices are
only tokens of the node's health, and give a container nothing. While a check is critical, they are all Unhealthy. The
Node then has none to allocate, and new pods that ask for one go elsewhere or stay Pending.

The checks run every *--interval*. It takes *--unhealthy-after* critical sweeps in a row to make the devices Unhealthy,
and *--healthy-after* better ones to make them Healthy. Warnings and unknowns change nothing, so a critical check that
turns unknown keeps the node closed. Only checks that close the node count: see *koordctl-health*(5). Each change is logged
with its reason.

The config is read again when it changes. A bad one is logged, and the old one stays.

The plugin waits for a kubelet that is not there, and registers again when the kubelet restarts or ends its stream. If
two instances overlap, the newer has the socket, and the older stands by. SIGTERM and SIGINT stop it cleanly.

# WHAT THE RESOURCE COSTS

*It evicts nothing*, and has no hold on pods that do not ask for it. To keep all new pods away, use *--taint*.

*Nothing bounds how many nodes withdraw it.* *--max-tainted* holds for the taint alone.

*Pods come to depend on the plugin.* While it is down, the node takes none that ask. After five minutes the kubelet
forgets the resource altogether.

*After a reboot, such pods can fail for good.* The kubelet admits its pods anew, and fails with
UnexpectedAdmissionError each one for which it has no healthy device yet. A controller replaces its pods; a bare pod is
lost. To narrow that gap the devices start Healthy, before the first sweep, but a plugin that is itself a pod usually
starts too late, and even the systemd unit races with the kubelet. Drain a node before a planned reboot. A restart of
the kubelet alone spares running pods, unless an init container asks for the resource too.

*The scheduler learns late*, at the kubelet's next status update, which is every 10s by default. A pod that it places
in that time fails in the same way. While the runtime is frozen, that update takes minutes, as the kubelet waits for it.
*--taint* does not depend on the kubelet.

*Devices are not shared*, so *--devices* caps the containers that ask. Never lower it on a node where they run.

# OPTIONS

*--resource-name* _NAME_
	What pods ask for. The default is *koordctl.koordinator.sh/health*.

*--devices* _N_
	How many containers can ask for the resource at once. The default is 1000. A list that would exceed the 4 MiB that the
	kubelet takes is refused.

*--plugin-dir* _DIR_
	The kubelet's directory for device plugins. The default is _/var/lib/kubelet/device-plugins_, under *--root*. In a
	container, mount the directory, not the socket.

*--socket* _NAME_
	The plugin's socket there. The default is the resource's name, with \_ for /, and _.sock_. It may have 75 bytes,
	since the kubelet's own path to it must fit in 107. A file, or the socket of another running program, is never
	replaced.

*--status-address* [_IP_:]_PORT_
	Serve the pages below over HTTP: _PORT_ on the loopback, :_PORT_ on every interface, or _IP_:_PORT_.

*--state* _FILE_
	What lets a restarted plugin carry on where it stopped. The default is _/run/koordctl/device-plugin.json_ under
	*--root*, and for another resource, _device-plugin-SOCKET.json_ there.

*--interval* _DURATION_, *--unhealthy-after* _N_, *--healthy-after* _N_
	The defaults are 10s, 3 and 2.

*--config*, *--only*, *--root*, *--timeout*, *--sample*, *-f*, *--file*, *--publish*, *--taint*, *--max-tainted*, *--heartbeat*, *--kube-refresh*
	As in *koordctl-health*(1).

*--kube-api*, *--kubeconfig*, *--kube-context*, *--kube-node*, *--kube-timeout*, *--kube-insecure-skip-tls-verify*, *--kubelet-url*, *--kubelet-ca*, *--kubelet-token-file*, *--kubelet-insecure-skip-tls-verify*
	See *koordctl-kubernetes*(7).

# STATUS PAGES

The probes tell of the plugin and not of the node, since restarting the plugin cures no node.

*/healthz*
	200 while sweeps keep coming.

*/readyz*
	200 while the kubelet is watching the devices.

*/metrics*
	The last sweep as in *-o prometheus*, and *koordctl_device_plugin_healthy*, *koordctl_device_plugin_watched* and
	*koordctl_device_plugin_registrations_total*.

# EXIT STATUS

0 after a signal to stop, 2 for bad usage or a bad config at the start, 3 if it cannot listen. The systemd unit
restarts it after any status, as the kubelet of a new node may have yet to write the credentials that it is to use.

# SEE ALSO

*koordctl*(1), *koordctl-health*(1), *koordctl-health*(5), *koordctl-health-fleet*(1)
