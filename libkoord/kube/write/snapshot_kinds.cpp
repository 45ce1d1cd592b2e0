#include "kube/write/snapshot_kinds.hpp"

#include <deque>

#include "doc/read.hpp"
#include "kube/api/resource_names.hpp"
#include "kube/workload_kinds/kind_table.hpp"

namespace koord::kube {
namespace {

// The kinds are listed one after another. What refers to others comes first, so that they exist by their turn.
constexpr std::string_view snapshot_table = R"(
parts:
- &object
  metadata: {
    name, namespace, uid, labels, annotations, ownerReferences, creationTimestamp, deletionTimestamp,
    deletionGracePeriodSeconds}
# The disks that the scheduler tells apart or counts, whether a pod names them or a PersistentVolume does.
- &disks {
    gcePersistentDisk: {pdName, readOnly}, awsElasticBlockStore: {volumeID, readOnly}, iscsi: {iqn, readOnly},
    rbd: {monitors, pool, image, readOnly}, azureDisk: {diskName, diskURI}, azureFile: {shareName},
    cinder: {volumeID}, vsphereVolume: {volumePath}, portworxVolume: {volumeID}, csi: {driver, volumeHandle}}
- &volume_claim
  <<: *object
  spec: {accessModes, selector, resources, volumeName, storageClassName, volumeMode, volumeAttributesClassName}
- &container {
    name, image, resources, restartPolicy, restartPolicyRules: {action},
    ports: {containerPort, hostPort, hostIP, protocol}}
- &container_status {name, resources, allocatedResources}
- &volume {
    <<: *disks, name, persistentVolumeClaim, ephemeral: {volumeClaimTemplate: *volume_claim}, emptyDir: {medium},
    hostPath: {}, image: {reference}}
- &pod_spec {
    nodeName, nodeSelector, affinity, tolerations, topologySpreadConstraints, schedulerName, schedulingGates,
    priority, priorityClassName, preemptionPolicy, runtimeClassName, overhead, resources, resourceClaims,
    hostNetwork, restartPolicy, activeDeadlineSeconds, os, hostUsers, workloadRef, schedulingGroup,
    containers: *container, initContainers: *container, volumes: *volume}
- &pod {<<: *object, spec: *pod_spec}
# The pods of a template have yet to pass Pod Security admission. Of most volumes, that needs only the type.
- &security {
    privileged, allowPrivilegeEscalation, runAsNonRoot, runAsUser, procMount, capabilities, sysctls: {name},
    seccompProfile: {type}, appArmorProfile: {type}, seLinuxOptions: {type, user, role}, windowsOptions: {hostProcess}}
- &handler {httpGet: {host}, tcpSocket: {host}}
- &template_container {
    <<: *container, securityContext: *security, livenessProbe: *handler, readinessProbe: *handler,
    startupProbe: *handler, lifecycle: {postStart: *handler, preStop: *handler}}
- &template
  <<: *object
  spec: {
    <<: *pod_spec, hostPID, hostIPC, securityContext: *security,
    containers: *template_container, initContainers: *template_container,
    volumes: {
      <<: *volume, nfs: {}, gitRepo: {}, glusterfs: {}, flexVolume: {}, cephfs: {}, flocker: {}, fc: {},
      quobyte: {}, photonPersistentDisk: {}, scaleIO: {}, storageos: {}}}
- &workload {selector, replicas, minReadySeconds, template: *template}
- &job {
    <<: *workload, parallelism, completions, completionMode, suspend, managedBy, backoffLimit, backoffLimitPerIndex,
    maxFailedIndexes, podFailurePolicy, successPolicy, podReplacementPolicy}
- &device_claim {<<: *object, spec: {devices: {requests, constraints}}}
- &whole {<<: *object, spec, status}

kinds:
- is: [Pod, pods, v1]
  where: status.phase!=Succeeded,status.phase!=Failed
  keep: &pod_with_status
    <<: *pod
    status: {
      phase, qosClass, startTime, nominatedNodeName, resize, resourceClaimStatuses, conditions: {type, status, reason},
      containerStatuses: *container_status, initContainerStatuses: *container_status, resources, allocatedResources}
# A finished pod holds nothing, but a StatefulSet's holds its name.
- is: [Pod, pods, v1]
  where: status.phase!=Pending,status.phase!=Running,status.phase!=Unknown
  labelled: statefulset.kubernetes.io/pod-name
  keep: *pod_with_status
- is: [Node, nodes, v1]
  keep:
    <<: *object
    spec: {taints, unschedulable}
    status: {
      capacity, allocatable, images, declaredFeatures, nodeInfo: {kubeletVersion},
      conditions: {type, status, lastHeartbeatTime}}
- is: [Service, services, v1]
  keep: {<<: *object, spec: {selector, type, allocateLoadBalancerNodePorts, ports: {port, nodePort}}}
- is: [ReplicationController, replicationcontrollers, v1]
  keep: {<<: *object, spec: *workload}
- is: [ReplicaSet, replicasets, apps/v1]
  keep: {<<: *object, spec: *workload}
- is: [Deployment, deployments, apps/v1]
  keep: {<<: *object, spec: {<<: *workload, strategy, paused}}
- is: [StatefulSet, statefulsets, apps/v1]
  keep:
    <<: *object
    spec: {
      <<: *workload, ordinals, podManagementPolicy, serviceName, updateStrategy, volumeClaimTemplates: *volume_claim,
      persistentVolumeClaimRetentionPolicy}
    status: {currentRevision, updateRevision}
- is: [DaemonSet, daemonsets, apps/v1]
  keep: {<<: *object, spec: {<<: *workload, updateStrategy}}
- is: [ControllerRevision, controllerrevisions, apps/v1]
  keep: {<<: *object, revision, data: {spec: {template: *template}}}
- is: [Job, jobs, batch/v1]
  keep:
    <<: *object
    spec: *job
    status: {active, succeeded, failed, completedIndexes, failedIndexes, startTime, conditions: {type, status}}
- is: [CronJob, cronjobs, batch/v1]
  keep: {<<: *object, spec: {schedule, timeZone, suspend, concurrencyPolicy, jobTemplate: {<<: *object, spec: *job}}}
- is: [PodDisruptionBudget, poddisruptionbudgets, policy/v1]
  keep: {<<: *object, spec, status: {disruptionsAllowed, disruptedPods, currentHealthy, desiredHealthy, expectedPods}}
- is: [PriorityClass, priorityclasses, scheduling.k8s.io/v1]
  keep: {<<: *object, value, globalDefault, preemptionPolicy}
- is: [RuntimeClass, runtimeclasses, node.k8s.io/v1]
  keep: {<<: *object, handler, overhead, scheduling}
- is: [LimitRange, limitranges, v1]
  keep: *whole
- is: [ResourceQuota, resourcequotas, v1]
  keep: *whole

- is: [PersistentVolumeClaim, persistentvolumeclaims, v1]
  keep: {<<: *volume_claim, status: {phase, capacity}}
- is: [VolumeAttachment, volumeattachments, storage.k8s.io/v1]
  keep: {<<: *object, spec: {attacher, nodeName, source: {persistentVolumeName}}}
- is: [PersistentVolume, persistentvolumes, v1]
  keep:
    <<: *object
    spec: {
      <<: *disks, capacity, accessModes, claimRef, storageClassName, volumeMode, volumeAttributesClassName,
      nodeAffinity, persistentVolumeReclaimPolicy}
    status: {phase}
- is: [StorageClass, storageclasses, storage.k8s.io/v1]
  keep: {<<: *object, provisioner, volumeBindingMode, allowedTopologies, reclaimPolicy, allowVolumeExpansion}
- is: [CSINode, csinodes, storage.k8s.io/v1]
  keep: *whole
- is: [CSIDriver, csidrivers, storage.k8s.io/v1]
  keep: {<<: *object, spec: {storageCapacity, attachRequired, preventPodSchedulingIfMissing}}
- is: [CSIStorageCapacity, csistoragecapacities, storage.k8s.io/v1]
  keep: {<<: *object, storageClassName, nodeTopology, capacity, maximumVolumeSize}

- is: [ResourceClaim, resourceclaims, resource.k8s.io/v1]
  keep: {<<: *device_claim, status: {reservedFor, allocation: {nodeSelector, devices: {results}}}}
- is: [ResourceClaimTemplate, resourceclaimtemplates, resource.k8s.io/v1]
  keep: {<<: *object, spec: *device_claim}
- is: [ResourceSlice, resourceslices, resource.k8s.io/v1]
  keep: *whole
- is: [DeviceClass, deviceclasses, resource.k8s.io/v1]
  keep: {<<: *object, spec: {selectors, extendedResourceName}}

- is: [DeviceTaintRule, devicetaintrules, resource.k8s.io/v1]
  keep: {<<: *object, spec}

- is: [HorizontalPodAutoscaler, horizontalpodautoscalers, autoscaling/v2]
  keep: {<<: *object, spec: {scaleTargetRef, minReplicas, maxReplicas}}
- is: [ScaledObject, scaledobjects, keda.sh/v1alpha1]
  keep:
    <<: *object
    spec: {scaleTargetRef: {apiVersion, kind, name}, minReplicaCount, maxReplicaCount, idleReplicaCount}
- is: [VerticalPodAutoscaler, verticalpodautoscalers, autoscaling.k8s.io/v1]
  keep: {<<: *object, spec: {targetRef, updatePolicy, resourcePolicy}, status: {recommendation}}
- is: [MutatingWebhookConfiguration, mutatingwebhookconfigurations, admissionregistration.k8s.io/v1]
  keep: {<<: *object, webhooks: {name, rules, namespaceSelector, objectSelector, matchConditions: {name}}}
- is: [MutatingAdmissionPolicyBinding, mutatingadmissionpolicybindings, admissionregistration.k8s.io/v1beta1]
  keep: {<<: *object, spec: {policyName, matchResources}}
- is: [MutatingAdmissionPolicy, mutatingadmissionpolicies, admissionregistration.k8s.io/v1beta1]
  keep: {<<: *object, spec: {matchConstraints, matchConditions: {name}}}
- is: [ValidatingAdmissionPolicyBinding, validatingadmissionpolicybindings, admissionregistration.k8s.io/v1]
  keep: {<<: *object, spec: {policyName, validationActions, matchResources, paramRef}}
- is: [ValidatingAdmissionPolicy, validatingadmissionpolicies, admissionregistration.k8s.io/v1]
  keep: {<<: *object, spec: {failurePolicy, matchConstraints, matchConditions, paramKind, variables, validations}}
- is: [ClusterColocationProfile, clustercolocationprofiles, config.koordinator.sh/v1alpha1]
  keep:
    <<: *object
    spec: {
      selector, namespaceSelector, probability, labels, annotations, labelKeysMapping, annotationKeysMapping,
      labelSuffixes, schedulerName, qosClass, priorityClassName, koordinatorPriority, patch: *pod}
- is: [ConfigMap, configmaps, v1]
  where: metadata.name=slo-controller-config
  only with: slo.koordinator.sh
  keep: {<<: *object, data: {colocation-config}}

# What a TrainJob takes its pods from.
- is: [TrainingRuntime, trainingruntimes, trainer.kubeflow.org/v1alpha1]
  keep: &training_runtime
    <<: *object
    spec: {mlPolicy: {numNodes}, template: {spec: {replicatedJobs: {name, template: {spec: {template: *template}}}}}}
- is: [ClusterTrainingRuntime, clustertrainingruntimes, trainer.kubeflow.org/v1alpha1]
  keep: *training_runtime

- is: [NodeMetric, nodemetrics, slo.koordinator.sh/v1alpha1]
  keep: *whole
- is: [Device, devices, scheduling.koordinator.sh/v1alpha1]
  keep: *whole
- is: [Reservation, reservations, scheduling.koordinator.sh/v1alpha1]
  keep:
    <<: *object
    spec: {template: *pod, owners, allocateOnce, allocatePolicy, preAllocation, unschedulable, taints, ttl, expires}
    status: {phase, nodeName, allocatable, allocated, currentOwners}
- is: [NodeResourceTopology, noderesourcetopologies, topology.node.k8s.io/v1alpha1]
  keep: {<<: *object, topologyPolicies, attributes, zones}
- is: [PodGroup, podgroups, scheduling.sigs.k8s.io/v1alpha1]
  keep: *whole
- is: [ElasticQuota, elasticquotas, scheduling.sigs.k8s.io/v1alpha1]
  keep: *whole

- is: [Namespace, namespaces, v1]
  keep: {<<: *object, status: {phase}}

others:
  # Of the kinds in the table of workload kinds, those whose template is the pods' own.
  Rollout:
    <<: *object
    spec: {
      <<: *workload, workloadRef,
      strategy: {blueGreen: {}, canary: {maxSurge, maxUnavailable, dynamicStableScale, trafficRouting: {}}}}
  CloneSet: {<<: *object, spec: {<<: *workload, updateStrategy, volumeClaimTemplates: *volume_claim}}
  # What their rows read of the status.
  Cluster: {<<: *object, status: {instances}}
  RayService: {<<: *object, status: {activeServiceStatus: {rayClusterName}}}
  # A snapshot does not ask for this, but a written state keeps it for `hook plan`.
  NodeSLO: *whole
any other: *object
)";

doc::Field snapshot_table_root() {
  static const doc::Document document = doc::parse(snapshot_table, "the table of a snapshot's kinds");
  return document.root();
}

SnapshotKind decode_snapshot_kind(const doc::Field& entry) {
  const doc::Field::Children names = entry["is"].items();
  const std::string_view api_version = names[2].string();
  return {.name = names[0].string(),
          .resource = names[1].string(),
          .group = group_of(api_version),
          .version = version_of(api_version),
          .field_selector = entry["where"].string(""),
          .label_selector = entry["labelled"].string(""),
          .needed_group = entry["only with"].string("")};
}

std::vector<SnapshotKind> kinds_to_list() {
  std::vector<SnapshotKind> kinds = doc::decode_each(snapshot_table_root()["kinds"], decode_snapshot_kind);
  static std::deque<std::string> resources;
  for (const doc::Field row : shipped_workload_kinds()) {
    if (row["makes"].items().empty()) continue;
    const std::string_view name = row["kind"].string(), api_version = row["apiVersion"].string();
    // The Namespaces stay last.
    kinds.insert(kinds.end() - 1, {name, resources.emplace_back(resource_of_kind(name)), group_of(api_version),
                                   version_of(api_version)});
  }
  return kinds;
}

}  // namespace

const std::vector<SnapshotKind>& listed_snapshot_kinds() {
  static const std::vector<SnapshotKind> kinds = kinds_to_list();
  return kinds;
}

const doc::Value& snapshot_fields_of(std::string_view kind) {
  const doc::Field table = snapshot_table_root();
  for (const doc::Field entry : table["kinds"].items()) {
    if (entry["is"].items()[0].string() == kind) return entry["keep"].value();
  }
  const doc::Field other = table["others"][kind];
  return other ? other.value() : table["any other"].value();
}

}  // namespace koord::kube
