# The rows that koordctl comes with: see koordctl-workload-kinds(5). Each group names the upstream files that it follows.
# scripts/oracle/check_workload_kinds.py holds the paths and the defaults against the CRDs.
apiVersion: koordctl/v1
kind: WorkloadKinds
kinds:
# Argo Rollouts: manifests/crds/rollout-crd.yaml, utils/defaults/defaults.go and utils/replicaset/canary.go.
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  scale: spec.replicas
  ref: {kind: $(spec.workloadRef.kind), name: $(spec.workloadRef.name)}
  makes:
  - kind: Deployment
    replicas: $(spec.replicas)
    selector: $(spec.selector.matchLabels)
    template: $(ref.spec.template or spec.template)
    spec:
      strategy:
        rollingUpdate:
          $merge:
          - {maxSurge: $(spec.strategy.canary.maxSurge), maxUnavailable: $(spec.strategy.canary.maxUnavailable)}
          # With these, all the old pods stay until all the new ones run.
          - $if: $(spec.strategy.blueGreen or spec.strategy.canary.trafficRouting)
            $unless: $(spec.strategy.canary.dynamicStableScale)
            maxSurge: 100%
            maxUnavailable: 0

# The Prometheus operator: example/prometheus-operator-crd, and statefulset.go in pkg/{prometheus,alertmanager,thanos}.
- apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  scale: spec.shards
  makes:
  - &prometheus
    kind: StatefulSet
    name: prometheus-$(metadata.name)
    replicas: $(spec.replicas or 1)
    selector:
      app.kubernetes.io/name: prometheus
      app.kubernetes.io/instance: $(metadata.name)
      prometheus: $(metadata.name)
      operator.prometheus.io/shard: $(key or 0)
    defaults:
      metadata:
        labels:
          <<: &of_the_prometheus_operator {app.kubernetes.io/managed-by: prometheus-operator}
          operator.prometheus.io/name: $(metadata.name)
      spec:
        containers:
        - {name: prometheus, image: prometheus-$(spec.version or latest)}
        - &reloader
          name: config-reloader
          resources: {requests: {cpu: 10m, memory: 50Mi}, limits: {cpu: 10m, memory: 50Mi}}
    template:
    - spec:
        containers:
        - {name: prometheus, image: $(spec.image), resources: $(spec.resources)}
        - {$if: $(spec.thanos), name: thanos-sidecar, resources: $(spec.thanos.resources)}
        hostNetwork: $(spec.hostNetwork)
    - &monitoring_pod
      metadata: {labels: $(spec.podMetadata.labels), annotations: $(spec.podMetadata.annotations)}
      spec:
        containers: $(spec.containers)
        initContainers: $(spec.initContainers)
        volumes: $(spec.volumes)
        nodeSelector: $(spec.nodeSelector)
        affinity: $(spec.affinity)
        tolerations: $(spec.tolerations)
        topologySpreadConstraints: $(spec.topologySpreadConstraints)
        priorityClassName: $(spec.priorityClassName)
        schedulerName: $(spec.schedulerName)
    - spec:
        topologySpreadConstraints:
          $each: $(spec.topologySpreadConstraints)
          $make:
            $merge:
            - $(entry)
            - $if: $(entry.additionalLabelSelectors)
              labelSelector: {matchLabels: {app.kubernetes.io/name: prometheus, prometheus: $(metadata.name)}}
            - {$if: $(entry.additionalLabelSelectors is OnShard), matchLabelKeys: [operator.prometheus.io/shard]}
    claims:
    - &monitoring_claim
      $if: $(spec.storage.volumeClaimTemplate.spec)
      $unless: $(spec.storage.emptyDir or spec.storage.ephemeral)
      metadata: {$merge: [{name: prometheus-$(metadata.name)-db}, $(spec.storage.volumeClaimTemplate.metadata)]}
      spec: {$merge: [{accessModes: [ReadWriteOnce]}, $(spec.storage.volumeClaimTemplate.spec)]}
    spec: &all_at_once {podManagementPolicy: Parallel}
  - <<: *prometheus
    each: $(spec.shards)
    $if: $(key)
    name: prometheus-$(metadata.name)-shard-$(key)
- apiVersion: monitoring.coreos.com/v1
  kind: Alertmanager
  scale: spec.replicas
  makes:
  - kind: StatefulSet
    name: alertmanager-$(metadata.name)
    replicas: $(spec.replicas)
    selector:
      app.kubernetes.io/name: alertmanager
      app.kubernetes.io/instance: $(metadata.name)
      alertmanager: $(metadata.name)
    defaults:
      metadata: {labels: *of_the_prometheus_operator}
      spec: {containers: [{name: alertmanager, image: alertmanager-$(spec.version or latest)}, *reloader]}
    template:
    - spec:
        containers:
        - name: alertmanager
          image: $(spec.image)
          resources: &at_least_200mi {$merge: [{requests: {memory: 200Mi}}, $(spec.resources)]}
        hostNetwork: $(spec.hostNetwork)
    - *monitoring_pod
    claims:
    - <<: *monitoring_claim
      metadata: {$merge: [{name: alertmanager-$(metadata.name)-db}, $(spec.storage.volumeClaimTemplate.metadata)]}
    spec: *all_at_once
- apiVersion: monitoring.coreos.com/v1
  kind: ThanosRuler
  makes:
  - kind: StatefulSet
    name: thanos-ruler-$(metadata.name)
    replicas: $(spec.replicas or 1)
    selector:
      app.kubernetes.io/name: thanos-ruler
      app.kubernetes.io/instance: $(metadata.name)
      thanos-ruler: $(metadata.name)
    defaults: {metadata: {labels: *of_the_prometheus_operator}, spec: {containers: [{name: thanos-ruler}, *reloader]}}
    template:
    - spec: {containers: [{name: thanos-ruler, image: $(spec.image), resources: *at_least_200mi}]}
    - *monitoring_pod
    claims:
    - <<: *monitoring_claim
      metadata: {$merge: [{name: thanos-ruler-$(metadata.name)-data}, $(spec.storage.volumeClaimTemplate.metadata)]}
    spec: *all_at_once

# CloudNativePG: config/crd/bases, pkg/specs/{pods,poddisruptionbudget}.go and internal/controller/replicas.go.
- apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  scale: spec.instances
  makes:
  - kind: StatefulSet
    $unless: $(metadata.annotations[cnpg.io/hibernation] is on)
    replicas: $(spec.instances)
    selector: &instances {cnpg.io/cluster: $(metadata.name), cnpg.io/podRole: instance}
    defaults:
      metadata:
        labels:
          app.kubernetes.io/name: postgresql
          app.kubernetes.io/instance: $(metadata.name)
          app.kubernetes.io/component: database
      spec: {containers: [{name: postgres}]}
    template:
      metadata: {labels: $(spec.inheritedMetadata.labels)}
      spec:
        containers: [{name: postgres, image: $(spec.imageName), resources: $(spec.resources)}]
        nodeSelector: $(spec.affinity.nodeSelector)
        tolerations: $(spec.affinity.tolerations)
        topologySpreadConstraints: $(spec.topologySpreadConstraints)
        priorityClassName: $(spec.priorityClassName)
        schedulerName: $(spec.schedulerName)
        affinity:
          nodeAffinity: $(spec.affinity.nodeAffinity)
          podAffinity: $(spec.affinity.additionalPodAffinity)
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              $join:
              - - $if: $(spec.affinity.podAntiAffinityType is required)
                  $unless: $(spec.affinity.enablePodAntiAffinity is false)
                  <<: &apart
                    labelSelector: {matchLabels: *instances}
                    topologyKey: $(spec.affinity.topologyKey or kubernetes.io/hostname)
              - $(spec.affinity.additionalPodAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution)
            preferredDuringSchedulingIgnoredDuringExecution:
              $join:
              - - $unless: $(spec.affinity.podAntiAffinityType is required or spec.affinity.enablePodAntiAffinity is false)
                  weight: 100
                  podAffinityTerm: *apart
              - $(spec.affinity.additionalPodAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution)
    claims:
      $each:
        $join:
        - [{name: pgdata, storage: $(spec.storage)}, {name: pg-wal, storage: $(spec.walStorage)}]
        - {$each: $(spec.tablespaces), $make: {name: tablespace-$(key), storage: $(entry.storage)}}
      $make:
        $if: $(entry.storage)
        metadata: {name: $(entry.name)}
        spec:
          $merge:
          - {accessModes: [ReadWriteOnce]}
          - $(entry.storage.pvcTemplate)
          - {storageClassName: $(entry.storage.storageClass), resources: {requests: {storage: $(entry.storage.size)}}}
    spec: {ordinals: {start: 1}}
  budgets:
  # The primary's budget lets nobody evict it, but the operator switches over as soon as its node is cordoned. So this
  # budget and the replicas' together let one instance go at a time.
  - $if: &standbys {$sum: [$(spec.instances or status.instances or 1), -1]}
    $unless: $(spec.enablePDB is false)
    name: $(metadata.name)
    replaces: $(metadata.name)-primary
    spec: {selector: {matchLabels: *instances}, minAvailable: *standbys}
  - $if: $(spec.enablePDB or true)
    $unless: *standbys
    name: $(metadata.name)-primary
    spec: {selector: {matchLabels: *instances}, minAvailable: 1}
- apiVersion: postgresql.cnpg.io/v1
  kind: Pooler
  scale: spec.instances
  makes:
  - kind: Deployment
    replicas: $(spec.instances)
    selector: {cnpg.io/poolerName: $(metadata.name)}
    defaults: {spec: {containers: [{name: pgbouncer}]}}
    template: $(spec.template)
    spec: {strategy: $(spec.deploymentStrategy)}

# Strimzi: install/cluster-operator, {KafkaPool,KafkaCluster,Labels,ModelUtils}.java. Brokers without a pool, and
# ZooKeeper, are of v1beta2.
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaNodePool
  scale: spec.replicas
  ref: {kind: Kafka, name: "$(metadata.labels[strimzi.io/cluster])", optional: true}
  makes:
  - kind: StatefulSet
    with: {$merge: [$(spec.template.pod or ref.spec.kafka.template.pod), {rack: $(ref.spec.kafka.rack.topologyKey)}]}
    name: $(metadata.labels[strimzi.io/cluster] or kafka)-$(metadata.name)
    replicas: $(spec.replicas)
    selector:
      strimzi.io/cluster: $(metadata.labels[strimzi.io/cluster])
      strimzi.io/name: $(metadata.labels[strimzi.io/cluster])-kafka
      strimzi.io/pool-name: $(metadata.name)
    defaults:
      metadata:
        labels:
          <<: &kafka_labels {strimzi.io/kind: Kafka, strimzi.io/component-type: kafka, app.kubernetes.io/name: kafka}
          app.kubernetes.io/instance: $(metadata.labels[strimzi.io/cluster])
          strimzi.io/broker-role: "$(spec.roles has broker or false)"
          strimzi.io/controller-role: "$(spec.roles has controller or false)"
      spec: {containers: [{name: kafka}]}
    template:
    - spec: {containers: [{name: kafka, resources: $(spec.resources or ref.spec.kafka.resources)}]}
    - &strimzi_pod
      metadata: {labels: $(item.metadata.labels)}
      spec:
        affinity:
          $merge:
          - $if: $(item.rack)
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                - matchExpressions: [{key: $(item.rack), operator: Exists}]
          - $(item.affinity)
        tolerations: $(item.tolerations)
        topologySpreadConstraints: $(item.topologySpreadConstraints)
        priorityClassName: $(item.priorityClassName)
        schedulerName: $(item.schedulerName)
    claims:
      $each: {$join: [[$(spec.storage)], $(spec.storage.volumes)]}
      $make: &strimzi_claim
        $if: $(entry.type is persistent-claim)
        metadata: {$merge: [{name: data}, {name: data-$(entry.id)}]}
        spec: {accessModes: [ReadWriteOnce], storageClassName: $(entry.class), resources: {requests: {storage: $(entry.size)}}}
    spec: *all_at_once
- apiVersion: kafka.strimzi.io/v1
  kind: Kafka
  makes:
  - kind: StatefulSet
    $if: $(spec.kafka.replicas)
    $unless: $(metadata.annotations[strimzi.io/node-pools] is enabled)
    with: {$merge: [$(spec.kafka.template.pod), {rack: $(spec.kafka.rack.topologyKey)}]}
    name: $(metadata.name)-kafka
    replicas: $(spec.kafka.replicas)
    selector: {strimzi.io/cluster: $(metadata.name), strimzi.io/name: $(metadata.name)-kafka}
    defaults:
      metadata: {labels: {<<: *kafka_labels, app.kubernetes.io/instance: $(metadata.name)}}
      spec: {containers: [{name: kafka}]}
    template: [{spec: {containers: [{name: kafka, resources: $(spec.kafka.resources)}]}}, *strimzi_pod]
    claims: {$each: {$join: [[$(spec.kafka.storage)], $(spec.kafka.storage.volumes)]}, $make: *strimzi_claim}
    spec: *all_at_once
  - kind: StatefulSet
    $if: $(spec.zookeeper.replicas)
    with: $(spec.zookeeper.template.pod)
    name: $(metadata.name)-zookeeper
    replicas: $(spec.zookeeper.replicas)
    selector: {strimzi.io/cluster: $(metadata.name), strimzi.io/name: $(metadata.name)-zookeeper}
    defaults:
      metadata: {labels: {app.kubernetes.io/name: zookeeper, app.kubernetes.io/instance: $(metadata.name)}}
      spec: {containers: [{name: zookeeper}]}
    template: [{spec: {containers: [{name: zookeeper, resources: $(spec.zookeeper.resources)}]}}, *strimzi_pod]
    claims: {$each: [$(spec.zookeeper.storage)], $make: *strimzi_claim}
    spec: *all_at_once
  - kind: Deployment
    $if: $(spec.entityOperator.topicOperator or spec.entityOperator.userOperator)
    with: $(spec.entityOperator.template.pod)
    name: $(metadata.name)-entity-operator
    selector: {strimzi.io/cluster: $(metadata.name), strimzi.io/name: $(metadata.name)-entity-operator}
    defaults: {}
    template:
    - spec:
        containers:
        - $if: $(spec.entityOperator.topicOperator)
          name: topic-operator
          resources: $(spec.entityOperator.topicOperator.resources)
        - $if: $(spec.entityOperator.userOperator)
          name: user-operator
          resources: $(spec.entityOperator.userOperator.resources)
    - *strimzi_pod
    spec: {strategy: {type: Recreate}}
  - kind: Deployment
    $if: $(spec.cruiseControl)
    with: $(spec.cruiseControl.template.pod)
    name: $(metadata.name)-cruise-control
    selector: {strimzi.io/cluster: $(metadata.name), strimzi.io/name: $(metadata.name)-cruise-control}
    defaults: {}
    template: [{spec: {containers: [{name: cruise-control, resources: $(spec.cruiseControl.resources)}]}}, *strimzi_pod]
  - kind: Deployment
    $if: $(spec.kafkaExporter)
    with: $(spec.kafkaExporter.template.pod)
    name: $(metadata.name)-kafka-exporter
    selector: {strimzi.io/cluster: $(metadata.name), strimzi.io/name: $(metadata.name)-kafka-exporter}
    defaults: {}
    template:
    - spec: {containers: [{name: $(metadata.name)-kafka-exporter, resources: $(spec.kafkaExporter.resources)}]}
    - *strimzi_pod
  budgets:
  - name: $(metadata.name)-kafka
    spec:
      selector: {matchLabels: {strimzi.io/cluster: $(metadata.name), strimzi.io/name: $(metadata.name)-kafka}}
      maxUnavailable: $(spec.kafka.template.podDisruptionBudget.maxUnavailable or 1)
  - $if: $(spec.zookeeper.replicas)
    name: $(metadata.name)-zookeeper
    spec:
      selector: {matchLabels: {strimzi.io/cluster: $(metadata.name), strimzi.io/name: $(metadata.name)-zookeeper}}
      maxUnavailable: $(spec.zookeeper.template.podDisruptionBudget.maxUnavailable or 1)
- apiVersion: kafka.strimzi.io/v1
  kind: KafkaConnect
  makes:
  - kind: StatefulSet
    with: {$merge: [$(spec.template.pod), {rack: $(spec.rack.topologyKey)}]}
    name: $(metadata.name)-connect
    replicas: $(spec.replicas or 3)
    selector: {strimzi.io/cluster: $(metadata.name), strimzi.io/name: $(metadata.name)-connect}
    defaults:
      metadata:
        labels:
          strimzi.io/kind: KafkaConnect
          app.kubernetes.io/name: kafka-connect
          app.kubernetes.io/instance: $(metadata.name)
    template: [{spec: {containers: [{name: $(metadata.name)-connect, resources: $(spec.resources)}]}}, *strimzi_pod]
    spec: *all_at_once

# ECK: config/crds/v1/resources, pkg/controller/elasticsearch/{nodespec,volume,pdb} and kibana/pod.go.
- apiVersion: elasticsearch.k8s.elastic.co/v1
  kind: Elasticsearch
  notModelledIf: {$each: $(spec.nodeSets), $make: $(entry.zoneAwareness)}
  makes:
  - kind: StatefulSet
    each: $(spec.nodeSets)
    name: $(metadata.name)-es-$(item.name)
    replicas: $(item.count or 0)
    selector:
      elasticsearch.k8s.elastic.co/cluster-name: $(metadata.name)
      elasticsearch.k8s.elastic.co/statefulset-name: $(metadata.name)-es-$(item.name)
    defaults:
      metadata: {labels: {common.k8s.elastic.co/type: elasticsearch}}
      spec:
        containers:
        - name: elasticsearch
          image: elasticsearch-$(spec.version or latest)
          resources: &two_gibibytes {requests: {memory: 2Gi}, limits: {memory: 2Gi}}
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {elasticsearch.k8s.elastic.co/cluster-name: $(metadata.name)}}
    template:
    - $(item.podTemplate)
    - spec: {containers: [{name: elasticsearch, image: $(spec.image), resources: $(item.resources)}]}
    claims:
      $join:
      - $(item.volumeClaimTemplates)
      - - $unless: $(item.volumeClaimTemplates or item.podTemplate.spec.volumes)
          metadata: {name: elasticsearch-data}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    spec: *all_at_once
  budgets:
  # An empty podDisruptionBudget turns it off.
  - $unless: $(spec.podDisruptionBudget)
    name: $(metadata.name)-es-default
    spec: {selector: {matchLabels: {elasticsearch.k8s.elastic.co/cluster-name: $(metadata.name)}}, maxUnavailable: 1}
  - {$if: $(spec.podDisruptionBudget.spec), name: $(metadata.name)-es-default, spec: $(spec.podDisruptionBudget.spec)}
- apiVersion: kibana.k8s.elastic.co/v1
  kind: Kibana
  makes:
  - kind: Deployment
    name: $(metadata.name)-kb
    replicas: $(spec.count or 0)
    selector: {kibana.k8s.elastic.co/name: $(metadata.name)}
    defaults: {spec: {containers: [{name: kibana, image: kibana-$(spec.version or latest), resources: *two_gibibytes}]}}
    template:
    - $(spec.podTemplate)
    - spec: {containers: [{name: kibana, image: $(spec.image), resources: $(spec.resources)}]}

# KubeRay: ray-operator/config/crd/bases, and controllers/ray/{common/{pod,job},utils/util}.go.
- apiVersion: ray.io/v1
  kind: RayCluster
  makes:
  - &ray_head
    kind: Deployment
    $if: $(spec.headGroupSpec)
    $unless: $(spec.suspend)
    name: $(metadata.name)-head
    selector: {ray.io/cluster: $(metadata.name), ray.io/group: headgroup}
    template:
    - metadata: {labels: {ray.io/node-type: head, ray.io/is-ray-node: "yes", app.kubernetes.io/name: kuberay}}
    - $(spec.headGroupSpec.template)
    - $if: $(spec.enableInTreeAutoscaling)
      spec: {containers: [{name: autoscaler, resources: {requests: {cpu: 500m, memory: 512Mi}}}]}
    - $if: $(spec.enableInTreeAutoscaling)
      spec: {containers: [{name: autoscaler, resources: $(spec.autoscalerOptions.resources)}]}
    spec: &no_surge {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}
  - &ray_workers
    kind: Deployment
    each: $(spec.workerGroupSpecs)
    $unless: $(spec.suspend is true or item.suspend is true)
    name: $(metadata.name)-$(item.groupName)-worker
    replicas:
      $product:
      - $min: [{$max: [$(item.replicas or 0), $(item.minReplicas)]}, $(item.maxReplicas)]
      - $(item.numOfHosts)
    selector: {ray.io/cluster: $(metadata.name), ray.io/group: $(item.groupName)}
    template:
    - metadata: {labels: {ray.io/node-type: worker, ray.io/is-ray-node: "yes", app.kubernetes.io/name: kuberay}}
    - $(item.template)
    spec: *no_surge
- apiVersion: ray.io/v1
  kind: RayService
  spec: $(spec.rayClusterConfig)
  makes:
  # A change starts a whole new cluster, under a name of its own, before the old one goes.
  - <<: *ray_head
    selector:
      ray.io/cluster: &active_cluster $(status.activeServiceStatus.rayClusterName or metadata.name)
      ray.io/group: headgroup
    spec: &side_by_side {strategy: {rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}}
  - {<<: *ray_workers, selector: {ray.io/cluster: *active_cluster, ray.io/group: $(item.groupName)}, spec: *side_by_side}
- apiVersion: ray.io/v1
  kind: RayJob
  spec:
    $merge:
    - $(spec.rayClusterSpec)
    - {suspend: $(spec.suspend), submissionMode: $(spec.submissionMode), submitter: $(spec.submitterPodTemplate)}
  makes:
  - {<<: *ray_head, kind: Job, spec: {}}
  - {<<: *ray_workers, kind: Job, spec: {}}
  - kind: Job
    $unless: $(spec.suspend is true or spec.submissionMode is HTTPMode or spec.submissionMode is InteractiveMode or
      spec.submissionMode is SidecarMode)
    template:
    - $(spec.submitter)
    - $unless: $(spec.submitter)
      spec: {containers: [{name: ray-job-submitter, resources: {requests: {cpu: 500m, memory: 200Mi}}}]}

# Kubeflow: manifests/base/crds of the training operator before its version 2, and of the MPI operator.
- apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  makes:
  - &training
    kind: Job
    each: $(spec.pytorchReplicaSpecs)
    $unless: $(spec.runPolicy.suspend)
    name: $(metadata.name)-$(key)
    replicas: $(item.replicas or 1)
    selector: {training.kubeflow.org/job-name: $(metadata.name), training.kubeflow.org/replica-type: $(key)}
    template: $(item.template)
- {apiVersion: kubeflow.org/v1, kind: TFJob, makes: [{<<: *training, each: $(spec.tfReplicaSpecs)}]}
- {apiVersion: kubeflow.org/v1, kind: XGBoostJob, makes: [{<<: *training, each: $(spec.xgbReplicaSpecs)}]}
- {apiVersion: kubeflow.org/v1, kind: PaddleJob, makes: [{<<: *training, each: $(spec.paddleReplicaSpecs)}]}
- {apiVersion: kubeflow.org/v1, kind: JAXJob, makes: [{<<: *training, each: $(spec.jaxReplicaSpecs)}]}
- {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, makes: [{<<: *training, each: $(spec.mpiReplicaSpecs)}]}

# Its version 2: manifests/base/crds, and pkg/runtime/framework/plugins/jobset.
- apiVersion: trainer.kubeflow.org/v1alpha1
  kind: TrainJob
  ref: {kind: $(spec.runtimeRef.kind or ClusterTrainingRuntime), name: $(spec.runtimeRef.name)}
  notModelledIf: $(spec.podSpecOverrides or spec.podTemplateOverrides or spec.runtimePatches)
  makes:
  - kind: Job
    each: $(ref.spec.template.spec.replicatedJobs)
    $if: $(item.name is node or item.name is trainer-node)
    $unless: $(spec.suspend)
    name: $(metadata.name)-$(item.name)
    replicas: $(spec.trainer.numNodes or ref.spec.mlPolicy.numNodes or 1)
    selector: {jobset.sigs.k8s.io/jobset-name: $(metadata.name), jobset.sigs.k8s.io/replicatedjob-name: $(item.name)}
    template:
    - $(item.template.spec.template)
    - $if: $(item.name is node)
      spec: {containers: [{name: node, resources: $(spec.trainer.resourcesPerNode)}]}
    - $if: $(item.name is trainer-node)
      spec: {containers: [{name: trainer, resources: $(spec.trainer.resourcesPerNode)}]}

# JobSet: config/components/crd/bases, and api/jobset/v1alpha2/jobset_types.go.
- apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  notModelledIf: $(metadata.annotations[alpha.jobset.sigs.k8s.io/exclusive-topology] or spec.volumeClaimPolicies)
  makes:
  - kind: Job
    each: $(spec.replicatedJobs)
    $unless: $(spec.suspend)
    name: $(metadata.name)-$(item.name)
    replicas:
      $product:
      - $(item.replicas or 1)
      - $min: [$(item.template.spec.parallelism or 1), $(item.template.spec.completions)]
    selector: {jobset.sigs.k8s.io/jobset-name: $(metadata.name), jobset.sigs.k8s.io/replicatedjob-name: $(item.name)}
    template: $(item.template.spec.template)

# LeaderWorkerSet: config/crd/bases, and api/leaderworkerset/v1/leaderworkerset_types.go.
- apiVersion: leaderworkerset.x-k8s.io/v1
  kind: LeaderWorkerSet
  scale: spec.replicas
  notModelledIf: $(metadata.annotations[leaderworkerset.sigs.k8s.io/exclusive-topology] or
    metadata.annotations[leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology])
  makes:
  - kind: StatefulSet
    replicas: $(spec.replicas)
    selector: {leaderworkerset.sigs.k8s.io/name: $(metadata.name), leaderworkerset.sigs.k8s.io/worker-index: 0}
    template: $(spec.leaderWorkerTemplate.leaderTemplate or spec.leaderWorkerTemplate.workerTemplate)
    claims: $(spec.leaderWorkerTemplate.volumeClaimTemplates)
    spec: *all_at_once
  - kind: StatefulSet
    each: $(spec.replicas)
    name: $(metadata.name)-$(key)
    replicas: &workers {$sum: [$(spec.leaderWorkerTemplate.size or 1), -1]}
    selector: {leaderworkerset.sigs.k8s.io/name: $(metadata.name), leaderworkerset.sigs.k8s.io/group-index: $(key)}
    $if: *workers
    template: $(spec.leaderWorkerTemplate.workerTemplate)
    claims: $(spec.leaderWorkerTemplate.volumeClaimTemplates)
    spec: {podManagementPolicy: Parallel, ordinals: {start: 1}}

# OpenKruise: config/crd/bases, and apis/apps/defaults.
- apiVersion: apps.kruise.io/v1alpha1
  kind: CloneSet
  scale: spec.replicas
  makes:
  - &kruise
    kind: Deployment
    replicas: $(spec.replicas)
    selector: $(spec.selector.matchLabels)
    template: $(spec.template)
    claims: $(spec.volumeClaimTemplates)
    spec:
      strategy:
        rollingUpdate:
          maxSurge: $(spec.updateStrategy.maxSurge or spec.updateStrategy.rollingUpdate.maxSurge or 0)
          maxUnavailable: $(spec.updateStrategy.maxUnavailable or spec.updateStrategy.rollingUpdate.maxUnavailable or 20%)
- apiVersion: apps.kruise.io/v1beta1
  kind: StatefulSet
  scale: spec.replicas
  notModelledIf: $(spec.reserveOrdinals)
  makes:
  - {<<: *kruise, kind: StatefulSet, spec: {podManagementPolicy: $(spec.podManagementPolicy), ordinals: $(spec.ordinals)}}
- apiVersion: apps.kruise.io/v1alpha1
  kind: DaemonSet
  makes:
  - {kind: DaemonSet, selector: $(spec.selector.matchLabels), template: $(spec.template)}

# These have a pod's spec or its resources, and make no pod until something else asks them to.
- {apiVersion: apps.kruise.io/v1alpha1, kind: SidecarSet, makes: []}
- {apiVersion: core.strimzi.io/v1, kind: StrimziPodSet, makes: []}
- {apiVersion: keda.sh/v1alpha1, kind: ScaledJob, makes: []}
- {apiVersion: argoproj.io/v1alpha1, kind: Application, makes: []}
- {apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, makes: []}
- {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, makes: []}
- {apiVersion: opentelemetry.io/v1alpha1, kind: Instrumentation, makes: []}
- {apiVersion: apiextensions.crossplane.io/v1, kind: Composition, makes: []}
- {apiVersion: apiextensions.crossplane.io/v1, kind: CompositionRevision, makes: []}
- {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, makes: []}
- {apiVersion: tekton.dev/v1, kind: Task, makes: []}
- {apiVersion: tekton.dev/v1, kind: Pipeline, makes: []}
- {apiVersion: gateway.envoyproxy.io/v1alpha1, kind: EnvoyProxy, makes: []}
- {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainingRuntime, makes: []}
- {apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, makes: []}
