# Has the device plugin also taint a sick node, which keeps away the pods that do not ask for its resource.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [lease.yaml]
patches:
- target: {kind: DaemonSet, name: koordctl-device-plugin}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --taint}
- target: {kind: ClusterRole, name: koordctl-device-plugin}
  patch: |
    - {op: add, path: /rules/-, value: {apiGroups: [""], resources: [nodes], verbs: [list, patch]}}
