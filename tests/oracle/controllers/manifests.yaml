# What scripts/oracle/record_dump.py gives to the real API server and controllers. Each namespace is one situation.
# No scheduler runs, so a pod stays pending unless it names its node.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: a, labels: {kubernetes.io/hostname: a}}
    status: &room {capacity: {cpu: 64, memory: 64Gi, pods: 110}}
  - {apiVersion: v1, kind: Node, metadata: {name: b, labels: {kubernetes.io/hostname: b}}, status: *room}
  - apiVersion: v1
    kind: Node
    metadata: {name: tainted, labels: {kubernetes.io/hostname: tainted}}
    spec: {taints: [{key: special, effect: NoSchedule}]}
    status: *room
  - apiVersion: v1
    kind: Node
    metadata: {name: cordoned, labels: {kubernetes.io/hostname: cordoned}}
    spec: {unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}
    status: *room
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: late}
    provisioner: example.com/disks
    volumeBindingMode: WaitForFirstConsumer

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app, namespace: deployment}
    spec:
      replicas: 3
      selector: &selector
        matchLabels: &app {app: a}
      template: &template
        metadata: {labels: *app}
        spec:
          containers: &containers [{name: a, image: i, resources: {limits: {cpu: 250m, memory: 1Gi}}}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app, namespace: one-replica}
    spec: {selector: *selector, template: *template}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app, namespace: no-replicas}
    spec: {replicas: 0, selector: *selector, template: *template}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app, namespace: paused}
    spec: {replicas: 2, paused: true, selector: *selector, template: *template}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app, namespace: too-large}
    spec:
      replicas: 2
      selector: *selector
      template: {metadata: {labels: *app}, spec: {containers: [{name: a, image: i, resources: {limits: {cpu: 65}}}]}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: app, namespace: replica-set}
    spec: {replicas: 2, selector: *selector, template: *template}
  - apiVersion: v1
    kind: ReplicationController
    metadata: {name: app, namespace: replication-controller}
    spec: {replicas: 2, template: *template}
  - apiVersion: v1
    kind: Pod
    metadata: {name: bare, namespace: adoption, labels: *app}
    spec: {containers: *containers}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: app, namespace: adoption}
    spec: {replicas: 3, selector: *selector, template: *template}
  - apiVersion: v1
    kind: Pod
    metadata: {name: bare, namespace: no-adoption, labels: *app}
    spec: {containers: *containers}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app, namespace: no-adoption}
    spec: {replicas: 3, selector: *selector, template: *template}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: app, namespace: stateful-set}
    spec:
      replicas: 3
      podManagementPolicy: Parallel
      ordinals: {start: 5}
      selector: *selector
      template: *template
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {storageClassName: late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: app, namespace: daemon-set}
    spec: {selector: *selector, template: *template}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: app, namespace: job}
    spec:
      parallelism: 5
      completions: 3
      template: &job
        metadata: {labels: *app}
        spec: {restartPolicy: Never, containers: *containers}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: app, namespace: indexed-job}
    spec: {parallelism: 2, completions: 9, completionMode: Indexed, template: *job}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: app, namespace: suspended-job}
    spec: {suspend: true, template: *job}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: app, namespace: foreign-job}
    spec: {managedBy: kueue.x-k8s.io/multikueue, template: *job}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: app, namespace: native-job}
    spec: {managedBy: kubernetes.io/job-controller, template: *job}

  # Budgets over pods that run.
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app, namespace: budget}
    spec:
      replicas: 4
      selector: *selector
      template: &running
        metadata: {labels: *app}
        spec: &bound {nodeName: a, containers: *containers}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: min, namespace: budget}
    spec: {selector: *selector, minAvailable: 1}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: min-percent, namespace: budget}
    spec: {selector: *selector, minAvailable: 34%}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: max, namespace: budget}
    spec: {selector: *selector, maxUnavailable: 1}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: max-percent, namespace: budget}
    spec: {selector: *selector, maxUnavailable: 34%}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: neither, namespace: budget}
    spec: {selector: *selector}
  - apiVersion: v1
    kind: Pod
    metadata: {name: a, namespace: budget-bare, labels: *app}
    spec: *bound
  - apiVersion: v1
    kind: Pod
    metadata: {name: b, namespace: budget-bare, labels: *app}
    spec: *bound
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: min, namespace: budget-bare}
    spec: {selector: *selector, minAvailable: 1}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: min-percent, namespace: budget-bare}
    spec: {selector: *selector, minAvailable: 34%}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: max, namespace: budget-bare}
    spec: {selector: *selector, maxUnavailable: 1}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: max-percent, namespace: budget-bare}
    spec: {selector: *selector, maxUnavailable: 34%}
  - apiVersion: v1
    kind: Pod
    metadata: {name: bare, namespace: budget-mixed, labels: *app}
    spec: *bound
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app, namespace: budget-mixed}
    spec: {replicas: 3, selector: *selector, template: *running}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: min, namespace: budget-mixed}
    spec: {selector: *selector, minAvailable: 1}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: min-percent, namespace: budget-mixed}
    spec: {selector: *selector, minAvailable: 34%}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: max, namespace: budget-mixed}
    spec: {selector: *selector, maxUnavailable: 1}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: max-percent, namespace: budget-mixed}
    spec: {selector: *selector, maxUnavailable: 34%}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: app, namespace: budget-job}
    spec:
      parallelism: 3
      template: {metadata: {labels: *app}, spec: {nodeName: b, restartPolicy: Never, containers: *containers}}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: min, namespace: budget-job}
    spec: {selector: *selector, minAvailable: 1}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: min-percent, namespace: budget-job}
    spec: {selector: *selector, minAvailable: 34%}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: max, namespace: budget-job}
    spec: {selector: *selector, maxUnavailable: 1}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: max-percent, namespace: budget-job}
    spec: {selector: *selector, maxUnavailable: 34%}
