koordctl-hook-serve(1)

# NAME

koordctl-hook-serve - run Koordinator's runtime hooks for a container runtime, and repair drift

# SYNOPSIS

*koordctl hook serve* [_OPTIONS_]

# EXAMPLES

With no API server, so that it learns of the pods from containerd alone:

; on a node
```
koordctl hook serve --enable-runtime-proxy-hook=false
```

With the Node, NodeSLO and pods from the API server, logging what would change:

; on a node
```
koordctl hook serve --kubeconfig /etc/koordctl/kubeconfig --dry-run
```

# DESCRIPTION

This daemon runs the hooks of *koordctl-hook*(1) as containers start, and repairs _drift_, which is a value that someone
else has overwritten. It takes that page's *INPUT* and *OPTIONS*, and those of *koordctl-kubernetes*(7). It works in
three ways at once:

*NRI*
	The Node Resource Interface is how containerd and CRI-O call their plugins. A pod's cgroup is written when its sandbox
	starts, and a container gets its values, variables and devices before it exists. On connecting, containers that were
	created meanwhile get their values: from the reconciler, or through the runtime if their cgroups are out of reach, as
	under Kata. Those that missed their GPU variables or RDMA devices are reported. A lost or absent socket is tried again
	for ever. While the link is down, the runtime goes on without the hooks.

	On cgroup v1 without swap accounting, a runtime cannot take a memory limit from a plugin, so the reconciler sets it.
	crun under systemd would turn a quota of -1 into a tiny one. So a new container is given no quota at all, and the
	reconciler lifts that of a running one.

	Since Kubernetes 1.33, a container's CPU weight as the runtime reports it becomes the cpu request in its status, and
	the scheduler and the kubelet count that. So that batch-cpu takes no ordinary cpu, the runtime is left with the
	kubelet's weight in an update, under the static CPU policy, and behind the runtime proxy. The reconciler then writes
	ours into the cgroup.

*The runtime proxy*
	Where a runtime has no NRI, Koordinator puts koord-runtime-proxy between it and the kubelet. The daemon serves that
	over gRPC, on a socket that only root can open. The file koordlet.json tells the proxy of it. The proxy cannot add
	mounts or devices, and its containers are reconciled only with a list of pods.

*The reconciler*
	Compares the cgroups with what the hooks want: at each interval, after a pod or container starts, and when an input
	changes. It alone sets OOM scores, cookies, cpu.idle, host applications and Terway's files. A value that someone else has
	overwritten is repaired, and logged as drift. A file that refuses a write is logged once, and tried less and less
	often, down to every 5 minutes.

No list of pods is needed under NRI. One adds what a runtime does not see: labels that change, batch resources that are
only in the spec, and the CPU limits from which CPUNormalization scales a pod's own cgroup.

A changed file takes effect within about two seconds. Changed flags need a restart.

SIGTERM and SIGINT end it with status 0. What it set stays, until *koordctl hook undo*. Only one daemon runs at a time,
apart from dry runs.

# WHEN THE NODE HAS TROUBLE

*Input cannot be read*
	It keeps its last good value, as do files that have lost their Node, NodeSLO or NodeResourceTopology. An empty list
	from the kubelet is ignored. The daemon goes on, and is not ready.

*A server is down at the start*
	The daemon goes on from what it last read before the restart, with the pods that the runtime tells of. Meanwhile it
	widens no cpuset. If it has never read the server, the reconciler writes nothing until that answers.

*A server is busy*
	After a timeout, a dropped connection, 429 or 5xx, the time to the next request doubles, up to eight intervals or
	three minutes. A longer Retry-After is heeded. During that time, a new pod causes no early request.

*Credentials come late, or change*
	The daemon waits for a file that *--kubeconfig*, *--kubelet-ca* or *--kubelet-token-file* names. It reads that
	kubeconfig again when it changes, and token and certificate files for each request.

*The disk is full*
	The journal and the pauses are kept under /var/run, and go back to the disk when it has room. *undo* works
	meanwhile. Terway's files and HAMi-core's caches would outlast that journal at a reboot, so they are not written.
	If the journal cannot be kept anywhere, the reconciler writes nothing. The runtime proxy is told of the daemon once
	there is room.

*The disk is slow*
	A call waits for the journal for at most half of the runtime's request timeout, and for the log for an eighth. After
	that, the pod's cgroup is written later. A container that needs a HAMi-core cache fails, and the kubelet tries again.

# OPTIONS

The options that koordlet has too go by its names, and may be written with one dash or two.

*--dry-run*
	Logs what would change, and changes nothing. It can run beside koordlet: it never registers with the proxy, and
	listens for it only if *--runtime-hooks-addr* is given.

*--runtime-hooks-reconcile-interval* _DURATION_
	The longest time between passes. The default is 10s.

*--kubelet-sync-interval* _DURATION_
	How often the kubelet and the API server are asked. The default is 10s. When a new pod's cgroup appears, they are
	asked at once.

*--runtime-hooks-plugin-failure-policy* *Ignore* | *Fail*
	Under *Fail*, a pod with a problem, such as a malformed annotation or an empty CPU pool, does not start. Under
	*Ignore*, the default, the other hooks still apply. A refused write never fails a call.

*--runtime-hooks-disable-stages* _STAGE_
	Runs no hook at *PreRunPodSandbox*, *PreCreateContainer* or *PreUpdateContainerResources*, under NRI or the proxy.
	It may be repeated. The reconciler is not affected.

*--status-address* [_IP_:]_PORT_
	Serves *METRICS*. It is off by default, and a bare port is on the loopback.

*-v*, *--verbose*
	Also logs what is skipped.

*--log-file* _FILE_
	Appends the log there.

## NRI

*--enable-nri-runtime-hook*=*false*
	Turns it off.

*--runtime-hooks-nri-socket-path* _PATH_
	Absolute, or from /var/run. The default is nri/nri.sock.

*--runtime-hooks-nri-plugin-name* _NAME_, *--runtime-hooks-nri-plugin-index* _NN_
	The defaults are koordlet_nri and 00.

*--runtime-hooks-nri-connect-timeout* _DURATION_
	For each step of the handshake. A link that lasts this long resets the back-off. The default is 6s.

*--runtime-hooks-nri-backoff-duration* _DURATION_, *--runtime-hooks-nri-backoff-factor* _NUMBER_,
*--runtime-hooks-nri-backoff-steps* _N_, *--runtime-hooks-nri-backoff-cap* _DURATION_
	The first wait before connecting again (1s), how it grows (2), how many times (without end), and the longest (30s).
	Up to a tenth is added at random.

## The runtime proxy

*--enable-runtime-proxy-hook*=*false*
	Turns it off.

*--runtime-hooks-network* *unix* | *tcp*, *--runtime-hooks-addr* _ADDRESS_
	Where to listen. The default is /var/run/koordlet/koordlet.sock. A socket that is in use is not taken over. TCP has
	no authentication, and the proxy cannot dial it: it is for a Unix socket of your own that forwards to it.

*--runtime-hooks-host-endpoint* _PATH_
	The path of the socket as the proxy sees it, if it is not the default. Under TCP it must be given.

*--runtime-hooks-config-path* _DIR_
	Where koordlet.json goes. The default is /etc/runtime/hookserver.d. If a file of that name registers another
	endpoint, it is left as it is, and the daemon exits with 3.

*--runtime-hooks-failure-policy* *Ignore* | *Fail*
	Whether the proxy fails a call that the daemon fails or misses. Under *Ignore*, the default, koordlet.json is removed
	on exit.

# LAUNCHED BY THE RUNTIME

A runtime starts the plugins in /opt/nri/plugins itself, before any container:

; not run: it changes the machine
```
ln -s /usr/lib/koordctl/koordctl-hook-serve /opt/nri/plugins/10-koordctl
echo 'args: [--kubelet-url=http://127.0.0.1:10255, --log-file=/var/log/koordctl-hook.log]' \\
  > /etc/nri/conf.d/koordctl.conf
```

The config is YAML. *args* holds the flags, and *events* may replace the NRI events that the plugin takes. The runtime
discards the plugin's standard error, and does not restart a plugin that ends, so a service is the sturdier way. The
plugin ends with the runtime, and serves the proxy only if asked. containerd 1.7.24 does not tell a launched plugin of
the pods that already run, so give it a list of pods.

# METRICS

*/healthz* fails only if the reconciler is stuck. */readyz* also fails, with a line for each reason, while passes cannot
run, an input cannot be read, or NRI is not connected. Either way it then has a line that starts with "notice:" for a
full disk, for each feature that is left to koordlet, and for hooks that a koordlet runs too. Each is logged when it
first appears. */metrics* has these, each after *koordctl_hook\_*:

*calls_total*, *call_problems_total*
	Containers and sandboxes that the hooks were run for, and those with a problem.

*changes_total*, *drifts_total*, *refused_writes_total*
	Values written, those that repaired drift, and writes that failed.

*passes_total*, *failed_passes_total*, *input_errors_total*
	Passes, those that could not run, and failed reads of a file or a server.

*stale_inputs*, *state_in_memory*
	How many of the files, the Node, the NodeSLO and the pods could not be read at the last try; and 1 while the journal
	or the pauses are in memory.

*unenforced_features*, *hooks_shared_with_koordlet*
	What the gates or the NodeSLO ask for and nobody enforces, and the hooks that a koordlet runs too.

*pods*, *paused_pods*, *problems*, *pending_changes*, *pass_files_read*, *pass_seconds*
	Of the last pass. Pending changes are those refused, or those of a dry run.

*nri_connected*, *nri_connections_total*, *containers_without_variables*
	The link, its handshakes, and the containers that lacked their GPU variables or RDMA devices at the last one.

# FILES

koordctl-hook.service runs the daemon with the flags in *KOORDCTL_HOOK_OPTIONS*, from /etc/default/koordctl. It
restarts the daemon after any exit, as a kubeconfig may name a certificate that the kubelet has yet to write.

# SEE ALSO

*koordctl-hook*(1), *koordctl-hook-state*(5), *koordctl-kubernetes*(7)
