# One object of most kinds that a snapshot reads. SECRET stands wherever a value must be left out.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: small, labels: {kubernetes.io/hostname: small, zone: a}, annotations: {example.com/note: SECRET}}
  status:
    capacity: {cpu: "2", memory: 4Gi, pods: "20"}
    addresses: [{type: Hostname, address: SECRET}]
- apiVersion: v1
  kind: Node
  metadata: {name: large, labels: {kubernetes.io/hostname: large, zone: b}}
  spec: {taints: [{key: team, value: ml, effect: PreferNoSchedule}]}
  status:
    capacity: {cpu: "8", memory: 16Gi, pods: "20"}
    images: [{names: ["web:1"], sizeBytes: 500000000}]
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9000, description: SECRET}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: vm}, handler: vm, overhead: {podFixed: {cpu: 250m}}}
- apiVersion: v1
  kind: LimitRange
  metadata: {name: defaults}
  spec: {limits: [{type: Container, defaultRequest: {memory: 64Mi}}]}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web
    labels: {app: web}
    annotations: {example.com/note: SECRET, notkoordinator.sh/note: SECRET, plugin.example.com/rack: r1,
                  scheduling.koordinator.sh/resource-spec: "{}"}
  spec: &pod
    nodeName: large
    priorityClassName: high
    runtimeClassName: vm
    affinity:
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 10, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}}
    volumes:
    - {name: host, hostPath: {path: /SECRET}}
    - {name: inline, csi: {driver: disk.example.com, volumeAttributes: {password: SECRET}}}
    initContainers:
    - {name: proxy, image: "proxy:1", restartPolicy: Always, args: [SECRET], resources: {requests: {cpu: 250m}}}
    containers:
    - name: main
      image: web:1
      command: [SECRET]
      env: [{name: PASSWORD, value: SECRET}]
      livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: Authorization, value: SECRET}]}}
      ports: [{containerPort: 80, hostPort: 8080}]
      resources: {requests: {cpu: "3"}}
- {apiVersion: v1, kind: Pod, metadata: {name: finished}, spec: *pod}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: idle}
  spec: &workload
    replicas: 0
    selector: {matchLabels: {app: idle}}
    template:
      metadata: {labels: {app: idle}, annotations: {example.com/note: SECRET}}
      spec: *pod
- {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: idle}, spec: *workload}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: idle}, spec: *workload}
- {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: web}
  spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: local}
  provisioner: kubernetes.io/no-provisioner
  volumeBindingMode: WaitForFirstConsumer
  parameters: {password: SECRET}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk}
  spec:
    storageClassName: local
    capacity: {storage: 10Gi}
    accessModes: [ReadWriteOnce]
    csi: {driver: disk.example.com, volumeHandle: disk-1, volumeAttributes: {password: SECRET}}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [b]}]}]}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
- apiVersion: resource.k8s.io/v1
  kind: DeviceClass
  metadata: {name: gpu}
  spec:
    selectors: [{cel: {expression: device.driver == "gpu.example.com"}}]
    config: &config [{opaque: {driver: gpu.example.com, parameters: {licence: SECRET}}}]
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: large-gpus}
  spec:
    driver: gpu.example.com
    nodeName: large
    pool: {name: large, generation: 1, resourceSliceCount: 1}
    devices: [{name: gpu-0}]
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: gpu}
  spec: &claim {devices: {requests: [{name: one, exactly: {deviceClassName: gpu}}], config: *config}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {spec: *claim}}
- {apiVersion: v1, kind: Secret, metadata: {name: password}, stringData: {password: SECRET}}
