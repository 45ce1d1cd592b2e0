apiVersion: v1
kind: ServiceAccount
metadata:
  name: koordctl-device-plugin
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: koordctl-device-plugin
rules:
- {apiGroups: [""], resources: [nodes], verbs: [get]}
- {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
- {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: koordctl-device-plugin
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: koordctl-device-plugin}
subjects:
- {kind: ServiceAccount, name: koordctl-device-plugin, namespace: kube-system}
---
# A Node's events belong in the namespace "default".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: koordctl-device-plugin
  namespace: default
rules:
- {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: koordctl-device-plugin
  namespace: default
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: koordctl-device-plugin}
subjects:
- {kind: ServiceAccount, name: koordctl-device-plugin, namespace: kube-system}
