# All that `koordctl health --kubeconfig FILE --publish --taint` needs, for the users of the group koordctl-health.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: koordctl-health
rules:
- {apiGroups: [""], resources: [nodes], verbs: [get, list, patch]}
- {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
- {apiGroups: [""], resources: [pods], verbs: [list]}
- {apiGroups: [""], resources: [events], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [koordctl-health-taints], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: koordctl-health
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: koordctl-health}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: koordctl-health}
---
# Where the nodes agree which of them get the taint. As it is made here, they need no right to create Leases.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: koordctl-health-taints
  namespace: kube-system
