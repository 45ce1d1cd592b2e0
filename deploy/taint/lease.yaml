# Where the nodes agree which of them get the taint, so that no more do than --max-tainted allows. They look for it in
# kube-system, whichever namespace they run in.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: koordctl-health-taints
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: koordctl-health-taints
  namespace: kube-system
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [koordctl-health-taints], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: koordctl-health-taints
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: koordctl-health-taints}
subjects:
- {kind: ServiceAccount, name: koordctl-device-plugin, namespace: kube-system}
