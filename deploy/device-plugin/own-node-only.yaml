# RBAC cannot say "its own Node". A pod's token names the node that the pod is on, so admission can.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: koordctl-own-node-only
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status]}
  matchConditions:
  - name: is-the-device-plugin
    expression: request.userInfo.username == "system:serviceaccount:kube-system:koordctl-device-plugin"
  validations:
  - expression: object.metadata.name in request.userInfo.extra[?"authentication.kubernetes.io/node-name"].orValue([])
    message: koordctl may change only the Node that it runs on
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: koordctl-own-node-only
spec:
  policyName: koordctl-own-node-only
  validationActions: [Deny]
