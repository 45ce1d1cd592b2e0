apiVersion: v1
kind: ServiceAccount
metadata:
  name: koordctl-hook
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: koordctl-hook
rules:
- {apiGroups: [""], resources: [nodes], verbs: [get]}
- {apiGroups: [""], resources: [pods], verbs: [list]}
- {apiGroups: [slo.koordinator.sh], resources: [nodeslos], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: koordctl-hook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: koordctl-hook}
subjects:
- {kind: ServiceAccount, name: koordctl-hook, namespace: kube-system}
