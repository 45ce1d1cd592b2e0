koordctl-kubernetes(7)

# NAME

koordctl-kubernetes - how koordctl's commands reach the API server and the kubelet

# EXAMPLES

```
koordctl simulate snapshot --kube-context staging > cluster.json
koordctl health --kubeconfig /etc/kubernetes/kubelet.conf
koordctl hook plan --kubelet-url http://127.0.0.1:10255
```

# DESCRIPTION

*simulate snapshot* and *health fleet* exist to ask the API server, and find it as kubectl does. Every other command
contacts it only when given *--kube-api*, *--kubeconfig* or *--kube-context*, and the kubelet only when given
*--kubelet-url*.

Certificates are verified, redirects are not followed, and no credential is sent over plain HTTP. libcurl is loaded at
the first use of these options. A build made without it refuses them with exit status 3.

# OPTIONS

*--kube-api*
	Ask the API server of the first of these that is there: the files of *KUBECONFIG*, _~/.kube/config_, the service
	account of the pod that koordctl runs in.

*--kubeconfig* _FILE_
	Ask the API server that _FILE_ names.

*--kube-context* _NAME_
	Use this context instead of the current one.

*--kube-timeout* _DURATION_
	The time allowed for each request, to either server, and for an exec plugin. Each page of a list is one request. A
	request answered with 429 is repeated while this time allows.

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
*insecure-skip-tls-verify* and *proxy-url*. Without *proxy-url*, *https_proxy* and *no_proxy* apply, except to the
loopback.

Of a user, it reads *client-certificate* and *client-key* (or their *-data* forms), *token*, *tokenFile*, *exec*, and
the impersonation fields *as*, *as-uid*, *as-groups* and *as-user-extra*. It refuses *auth-provider*, *username* and
*password*. A token file is read for each request, and a certificate file for each connection, so both may be rotated.

An *exec* plugin (client.authentication.k8s.io/v1 or v1beta1) is a command that the file tells koordctl to run, so use
only files that you trust. It runs again when its credential expires or is refused. When it has the terminal, it has no
time limit.

# PERMISSIONS

[[ *To*
:[ *A role must grant*
|  Read pods from the kubelet
:  get on nodes/pods; before Kubernetes 1.33, on nodes/proxy
|  Read pods from the API server
:  list on pods
|  Read the Node
:  get on nodes
|  Read the NodeSLO
:  get on nodeslos.slo.koordinator.sh
|  Publish a Node condition
:  patch on nodes/status, and create on events
|  Set or lift a taint
:  patch on nodes
|  Run *health fleet*
:  list on nodes
|  Run *simulate snapshot*
:  list on each kind that it reads

# SEE ALSO

*koordctl*(1), *koordctl-simulate-snapshot*(1)
