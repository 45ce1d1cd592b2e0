# What exists when each pod of pods.tsv and each object of objects.tsv is created.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Node, metadata: {name: a}, status: {capacity: {cpu: 8, memory: 8Gi, pods: 110}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: bounded}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: ratio}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: whole-pod}}
  - apiVersion: v1
    kind: LimitRange
    metadata: {name: limits, namespace: bounded}
    spec: {limits: [{type: Container, max: {cpu: 2}, min: {cpu: 100m, memory: 10Mi}}]}
  - apiVersion: v1
    kind: LimitRange
    metadata: {name: limits, namespace: ratio}
    spec: {limits: [{type: Container, maxLimitRequestRatio: {cpu: 2}}]}
  - apiVersion: v1
    kind: LimitRange
    metadata: {name: limits, namespace: whole-pod}
    spec: {limits: [{type: Pod, max: {cpu: 2}, min: {memory: 1Mi}}]}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: polite}, value: 7, preemptionPolicy: Never}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 0, globalDefault: true}
  - apiVersion: node.k8s.io/v1
    kind: RuntimeClass
    metadata: {name: kata}
    handler: kata
    overhead: {podFixed: {cpu: 1}}
    scheduling: {nodeSelector: {sandbox: kata}}
