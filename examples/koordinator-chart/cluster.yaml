# Four nodes: one with two NUMA nodes, one that is full of reports, one that is empty, and one with a NodeMetric.
apiVersion: v1
kind: Node
metadata:
  name: numa-1
  labels: {pool: numa, node.koordinator.sh/numa-topology-policy: SingleNUMANode}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: topology.node.k8s.io/v1alpha1
kind: NodeResourceTopology
metadata:
  name: numa-1
  annotations:
    node.koordinator.sh/cpu-topology: >-
      {"detail": [
      {"id": 0, "core": 0, "socket": 0, "node": 0}, {"id": 4, "core": 0, "socket": 0, "node": 0},
      {"id": 1, "core": 1, "socket": 0, "node": 0}, {"id": 5, "core": 1, "socket": 0, "node": 0},
      {"id": 2, "core": 2, "socket": 1, "node": 1}, {"id": 6, "core": 2, "socket": 1, "node": 1},
      {"id": 3, "core": 3, "socket": 1, "node": 1}, {"id": 7, "core": 3, "socket": 1, "node": 1}]}
topologyPolicies: [None]
zones:
  - {name: node-0, type: Node, resources: [{name: cpu, allocatable: 4}, {name: memory, allocatable: 8Gi}]}
  - {name: node-1, type: Node, resources: [{name: cpu, allocatable: 4}, {name: memory, allocatable: 24Gi}]}
---
apiVersion: v1
kind: Node
metadata:
  name: train-1
  labels: {pool: train, general: "true"}
status:
  allocatable: {cpu: 8, memory: 32Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: web-1
  labels: {pool: web, general: "true"}
status:
  allocatable: {cpu: 16, memory: 64Gi, pods: 110}
---
apiVersion: v1
kind: Node
metadata:
  name: shared-1
status:
  allocatable: {cpu: 32, memory: 128Gi, pods: 110}
---
apiVersion: slo.koordinator.sh/v1alpha1
kind: NodeMetric
metadata:
  name: shared-1
status:
  updateTime: "2026-01-05T09:00:00Z"
  nodeMetric:
    nodeUsage:
      resources: {cpu: 7, memory: 20Gi}
    systemUsage:
      resources: {cpu: 7, memory: 20Gi}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: reports, namespace: default, uid: reports}
spec:
  replicas: 1
  selector:
    matchLabels: {app: reports}
  template:
    metadata:
      labels: {app: reports}
    spec:
      schedulerName: koord-scheduler
      nodeSelector: {general: "true"}
      containers:
        - name: main
          image: reports
          resources:
            requests: {cpu: 6, memory: 8Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: reports-x7k2p
  namespace: default
  uid: reports-x7k2p
  labels: {app: reports}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: reports, uid: reports, controller: true}]
spec:
  nodeName: train-1
  schedulerName: koord-scheduler
  nodeSelector: {general: "true"}
  containers:
    - name: main
      image: reports
      resources:
        requests: {cpu: 6, memory: 8Gi}
