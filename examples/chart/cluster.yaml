# A dump of a small cluster, cut down to what scheduling reads.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: tickets, uid: ns-1, creationTimestamp: "2025-11-03T09:00:00Z"}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-a1
      uid: node-1
      labels: {kubernetes.io/hostname: node-a1, topology.kubernetes.io/zone: zone-a, pool: general}
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-a2
      uid: node-2
      labels: {kubernetes.io/hostname: node-a2, topology.kubernetes.io/zone: zone-a, pool: general}
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b1
      uid: node-3
      labels: {kubernetes.io/hostname: node-b1, topology.kubernetes.io/zone: zone-b, pool: general}
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b2
      uid: node-4
      labels: {kubernetes.io/hostname: node-b2, topology.kubernetes.io/zone: zone-b, pool: general}
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c1
      uid: node-5
      labels: {kubernetes.io/hostname: node-c1, topology.kubernetes.io/zone: zone-c, pool: general}
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c2
      uid: node-6
      labels: {kubernetes.io/hostname: node-c2, topology.kubernetes.io/zone: zone-c, pool: general}
    status:
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
