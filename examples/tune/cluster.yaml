# A made-up cluster: ten nodes with eight GPUs, of which five have twice the cpu and memory.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: large-1, labels: {kubernetes.io/hostname: large-1}}
    status: &large
      allocatable: {cpu: 128, memory: 1024Gi, nvidia.com/gpu: 8, pods: 110}
  - apiVersion: v1
    kind: Node
    metadata: {name: large-2, labels: {kubernetes.io/hostname: large-2}}
    status: *large
  - apiVersion: v1
    kind: Node
    metadata: {name: large-3, labels: {kubernetes.io/hostname: large-3}}
    status: *large
  - apiVersion: v1
    kind: Node
    metadata: {name: large-4, labels: {kubernetes.io/hostname: large-4}}
    status: *large
  - apiVersion: v1
    kind: Node
    metadata: {name: large-5, labels: {kubernetes.io/hostname: large-5}}
    status: *large
  - apiVersion: v1
    kind: Node
    metadata: {name: small-1, labels: {kubernetes.io/hostname: small-1}}
    status: &small
      allocatable: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8, pods: 110}
  - apiVersion: v1
    kind: Node
    metadata: {name: small-2, labels: {kubernetes.io/hostname: small-2}}
    status: *small
  - apiVersion: v1
    kind: Node
    metadata: {name: small-3, labels: {kubernetes.io/hostname: small-3}}
    status: *small
  - apiVersion: v1
    kind: Node
    metadata: {name: small-4, labels: {kubernetes.io/hostname: small-4}}
    status: *small
  - apiVersion: v1
    kind: Node
    metadata: {name: small-5, labels: {kubernetes.io/hostname: small-5}}
    status: *small
