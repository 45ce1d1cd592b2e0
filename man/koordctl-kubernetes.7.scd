koordctl-kubernetes(7)

# NAME

koordctl-kubernetes - how koordctl's commands reach the API server, the kubelet and scheduler extenders

# EXAMPLES

; on a node
```
koordctl simulate snapshot > cluster.json
koordctl health --kubeconfig /etc/kubernetes/kubelet.conf  # varies
koordctl hook plan --kubelet-url http://127.0.0.1:10255
```

# DESCRIPTION

*simulate snapshot* and *health fleet* exist to ask the API server, and find it as kubectl does. Every other command
contacts it only when given *--kube-api*, *--kubeconfig* or *--kube-context*. A command reads pods from the kubelet only
when given *--kubelet-url*. On a node, *health* asks the kubelet's /healthz on the loopback without being told to.

Certificates are verified, and no credential of a kubeconfig is sent over plain HTTP. Requests need libcurl 7.87 or
later, which is loaded at the first one. A build made without it exits with status 3 instead.

No message shows a token, or the user, password or query of a URL. Of a server's refusal, only the status and the
message of a Status object are shown.

# OPTIONS

*--kube-api*
	Ask the API server of the first of these that is there: the files of *KUBECONFIG*, _~/.kube/config_, the service
	account of the pod that koordctl runs in.

*--kubeconfig* _FILE_
	Ask the API server that _FILE_ names.

*--kube-context* _NAME_
	Use this context instead of the current one.

*--kube-timeout* _DURATION_
	The time allowed for each request, to either server, and for an exec plugin. Each page of a list is one request.
	Its retries count towards this time.

*--kube-insecure-skip-tls-verify*
	Accept any certificate from the API server.

*--kube-node* _NAME_
	The name of this node's Node object. The default is *NODE_NAME*, or else the host's name in lower case.

*--kubelet-url* _URL_
	Ask this kubelet for its pods: _https://127.0.0.1:10250_, or _http://127.0.0.1:10255_ where the read-only port is
	open. If the API server is asked too, its credentials and its authority serve for the kubelet. No proxy is used.

*--kubelet-ca* _FILE_
	The authority that signed the kubelet's certificate. By default a kubelet signs its own, for the node's name: give
	_/var/lib/kubelet/pki/kubelet.crt_, and use that name in the URL.

*--kubelet-token-file* _FILE_
	A bearer token for the kubelet, instead of the API server's credentials.

*--kubelet-insecure-skip-tls-verify*
	Accept any certificate from the kubelet. Whoever answers at the URL then gets the credentials.

# KUBECONFIG FILES

*KUBECONFIG* is a list separated by colons. Files that do not exist are passed over, but one must. The first file to
define a name, or the current context, wins. A relative path starts from the file that holds it.

Of a cluster, koordctl reads *server*, *certificate-authority*, *certificate-authority-data*, *tls-server-name*,
*insecure-skip-tls-verify* and *proxy-url*.

Of a user, it reads *client-certificate* and *client-key* (or their *-data* forms), *token*, *tokenFile*, *username*,
*password*, *exec*, *auth-provider*, and the impersonation fields *as*, *as-uid*, *as-groups* and *as-user-extra*.

A token file and the files of a client certificate are read for each request, so they may be rotated. A token file wins
over a *token*, which serves when the file cannot be read.

The only *auth-provider* is oidc. koordctl sends its *id-token* and does not renew it. When the token has expired, run
any kubectl command, which writes a new one into the file.

An *exec* plugin (client.authentication.k8s.io/v1 or v1beta1) is a command that the file tells koordctl to run, so use
only files that you trust. It runs again when its credential expires or is refused. When it has the terminal, it has no
time limit. It shares koordctl's standard error, where it may prompt you to log in. koordctl never shows its arguments
or its standard output.

# PROXIES

A cluster's *proxy-url* serves all its requests. Otherwise *HTTPS_PROXY* serves https:// URLs and *HTTP_PROXY* serves
http:// URLs, except those on the loopback and those that *NO_PROXY* covers. Each variable may also be in lower case,
and the one in upper case wins. *ALL_PROXY* is not read.

A proxy's URL starts with http://, https:// or socks5://; in a variable, http:// may be left out. Any other value is
exit status 2. The proxy looks up the server's name. An https:// proxy is verified by the same authority as the server.

*NO_PROXY* is a list separated by commas. A name or an address may have :_PORT_ after it.

[[ *Entry*
:[ *What it covers*
|  example.com
:  That name and the names under it
|  .example.com or \*.example.com
:  The names under it
|  10.0.0.1 or 10.0.0.0/8
:  URLs that are written with such an address
|  \*
:  Everything

# RETRIES AND REDIRECTS

As with kubectl, a request is sent again up to ten times. This happens when the answer is 429 or 5xx with a
*Retry-After* in seconds, and when the connection of a GET is lost before any answer. A TLS handshake that breaks off
counts as a lost connection.

If the server is still overloaded after that, a daemon sends it nothing for 10 seconds. The pause doubles with each
further refusal, up to 150 seconds, and is never shorter than *Retry-After*.

Redirects are followed, with three exceptions. None is followed from HTTPS to HTTP, a write follows only 307 and 308,
and credentials are not sent on to another host or port.

# EXTENDERS

With *--allow-extenders*, *simulate* calls the HTTP extenders of the scheduler's configuration to filter, prioritize and
preempt, and never to bind. They get whole pods, with their environment and arguments.

The calls follow kube-scheduler's. They use the proxy variables, follow redirects, send a user and password in
*urlPrefix* as basic authentication, and are not repeated. A reply is read by the rules of Go's JSON decoder, so a score
of 10.0 makes the whole reply invalid. Unlike kube-scheduler, koordctl verifies the certificate unless
*tlsConfig.insecure* is set.

When koordctl cannot learn what an extender would tell the scheduler about a pod, it exits with status 3 and one of
these codes. With *--assume* _CODE_, the run goes on.

*extender-not-called*
	A pod has reached an extender, ignorable or not, and *--allow-extenders* was not given. If this is accepted, the
	extender is left out.

*extender-failed*
	A filter or preempt call to an extender that is not ignorable got no answer, or a status other than 200. If this is
	accepted, the call is left out. Where kube-scheduler itself goes on after a failed call, there is only a warning.
	After three timeouts in a row, an extender is not called again.

*extender-unverified*
	The extender has no authority in *tlsConfig* and the system's authorities do not verify it, or it redirects to plain
	HTTP. If this is accepted, the call is left out.

*extender-changes-nodes*
	A filter returns a Node with other labels, taints or resources. If this is accepted, the changes are ignored.

# PERMISSIONS

[[ *To*
:[ *A role must grant*
|  Read pods from the kubelet
:  get on nodes/pods; before Kubernetes 1.33, on nodes/proxy
|  Read the kubelet's settings, for *health* without the API server
:  get on nodes/configz; before Kubernetes 1.33, on nodes/proxy
|  Read pods from the API server
:  list on pods
|  Read the Node
:  get on nodes
|  Read the NodeSLO
:  get on nodeslos.slo.koordinator.sh
|  Publish a Node condition
:  patch on nodes/status, and create on events
|  Set or lift a taint
:  patch on nodes. NodeRestriction refuses it to a kubelet, whatever its roles.
|  Count the taints, unless *--max-tainted* is 100%
:  list on nodes; get and patch on the Lease koordctl-health-taints in kube-system, and create on leases there unless it exists
|  Run *health fleet*
:  list on nodes
|  Run *simulate snapshot*
:  list on each kind that it reads

# SEE ALSO

*koordctl*(1), *koordctl-simulate*(1), *koordctl-simulate-snapshot*(1)
