#include "kube/api/schema.hpp"

namespace koord::kube::schema {

// "Name:" starts a struct, and "+Name" takes in the fields of an earlier one. A field is "name" for a string, or
// "name:TYPE", where [TYPE] is a list, {TYPE} a map, and A|B a choice of words. The other types are in schema.cpp.
// "!name" is read by scheduling, and "name*" is required. What a decoder checks for itself is not repeated here.
// tests/system/test_schema.py holds the names and types against the API server's.
const std::string_view table = R"(
ObjectMeta: !name !namespace !labels:labels annotations:annotations uid resourceVersion creationTimestamp
  !ownerReferences:[OwnerReference] generateName generation:long finalizers:[string] managedFields:any
  deletionTimestamp deletionGracePeriodSeconds:long selfLink
OwnerReference: apiVersion kind name uid controller:bool blockOwnerDeletion:bool
Object: !apiVersion !kind !metadata:ObjectMeta
Name: name
Reference: name namespace
ObjectReference: apiVersion kind name namespace uid resourceVersion fieldPath

# Selectors
Requirement: !key !operator !values:[string]
LabelSelector: !matchLabels:{string} !matchExpressions:[Requirement]
NodeSelectorTerm: !matchExpressions:[Requirement] !matchFields:[Requirement]
NodeSelector: !nodeSelectorTerms:[NodeSelectorTerm]
PreferredTerm: !weight:int !preference:NodeSelectorTerm
NodeAffinity: !requiredDuringSchedulingIgnoredDuringExecution:NodeSelector
  !preferredDuringSchedulingIgnoredDuringExecution:[PreferredTerm]
PodAffinityTerm: !labelSelector:LabelSelector !topologyKey !namespaces:[label] !namespaceSelector:LabelSelector
  !matchLabelKeys:[key] !mismatchLabelKeys:[key]
WeightedTerm: !weight:int !podAffinityTerm:PodAffinityTerm
PodAffinity: !requiredDuringSchedulingIgnoredDuringExecution:[PodAffinityTerm]
  !preferredDuringSchedulingIgnoredDuringExecution:[WeightedTerm]
Affinity: !nodeAffinity:NodeAffinity !podAffinity:PodAffinity !podAntiAffinity:PodAffinity
SpreadConstraint: !maxSkew:int !topologyKey !whenUnsatisfiable !labelSelector:LabelSelector !minDomains:int
  !nodeAffinityPolicy !nodeTaintsPolicy !matchLabelKeys:[key]
Toleration: !key:key !operator !effect !tolerationSeconds:long !value:labelValue

# Containers
FieldSelector: apiVersion fieldPath*
ResourceSelector: containerName resource* divisor:amount
KeySelector: name:subdomain* key:configKey* optional:bool
FileKeySelector: volumeName* path* key* optional:bool
EnvSource: fieldRef:FieldSelector resourceFieldRef:ResourceSelector configMapKeyRef:KeySelector
  secretKeyRef:KeySelector fileKeyRef:FileKeySelector
EnvVar: name* value valueFrom:EnvSource
EnvObject: name* optional:bool
EnvFrom: prefix configMapRef:EnvObject secretRef:EnvObject
Exec: command:[string]*
Header: name* value
HttpGet: path port:portOrName* host scheme:HTTP|HTTPS httpHeaders:[Header]
TcpSocket: port:portOrName* host
Grpc: port:port* service
Sleep: seconds:long
Probe: exec:Exec httpGet:HttpGet tcpSocket:TcpSocket grpc:Grpc initialDelaySeconds:count timeoutSeconds:count
  periodSeconds:count successThreshold:count failureThreshold:count terminationGracePeriodSeconds:long
LifecycleHandler: exec:Exec httpGet:HttpGet tcpSocket:TcpSocket sleep:Sleep
Lifecycle: postStart:LifecycleHandler preStop:LifecycleHandler stopSignal
Capabilities: add:[string] drop:[string]
SeLinuxOptions: user role type level
WindowsOptions: gmsaCredentialSpecName gmsaCredentialSpec runAsUserName hostProcess:bool
Profile: type:Localhost|RuntimeDefault|Unconfined* localhostProfile
Identity: runAsUser:long runAsGroup:long runAsNonRoot:bool seLinuxOptions:SeLinuxOptions windowsOptions:WindowsOptions
  seccompProfile:Profile appArmorProfile:Profile
SecurityContext: +Identity capabilities:Capabilities privileged:bool readOnlyRootFilesystem:bool
  allowPrivilegeEscalation:bool procMount:Default|Unmasked
VolumeMount: name* mountPath* readOnly:bool recursiveReadOnly:Disabled|IfPossible|Enabled subPath subPathExpr
  mountPropagation:None|HostToContainer|Bidirectional
VolumeDevice: name* devicePath*
ContainerPort: !containerPort:port* !name:portName !protocol !hostPort:int !hostIP
ClaimUse: name request
Resources: !requests:{amount} !limits:{amount} !claims:[ClaimUse]
ResizePolicy: resourceName:cpu|memory* restartPolicy:NotRequired|RestartContainer*
ExitCodes: operator values:[int]
RestartRule: action exitCodes:ExitCodes
Container: !name:label* !image* !resources:Resources !ports:[ContainerPort] env:[EnvVar]
  imagePullPolicy:Always|IfNotPresent|Never terminationMessagePath terminationMessagePolicy:File|FallbackToLogsOnError
  volumeMounts:[VolumeMount] command:[string] args:[string] livenessProbe:Probe readinessProbe:Probe
  securityContext:SecurityContext startupProbe:Probe !restartPolicy envFrom:[EnvFrom] lifecycle:Lifecycle workingDir
  resizePolicy:[ResizePolicy] restartPolicyRules:[RestartRule] volumeDevices:[VolumeDevice] stdin:bool stdinOnce:bool
  tty:bool
EphemeralContainer: +Container targetContainerName

# Volumes
Disk: fsType readOnly:bool
AwsDisk: +Disk volumeID partition:int
AzureDisk: +Disk diskName diskURI cachingMode kind
FibreChannel: +Disk targetWWNs:[string] lun:int wwids:[string]
Flocker: datasetName datasetUUID
GceDisk: +Disk pdName partition:int
HostPath: path* type:DirectoryOrCreate|Directory|FileOrCreate|File|Socket|CharDevice|BlockDevice
Nfs: server* path* readOnly:bool
Photon: pdID fsType
Portworx: +Disk volumeID
Quobyte: registry volume readOnly:bool user group tenant
Vsphere: volumePath fsType storagePolicyName storagePolicyID
SharedSources: hostPath:HostPath nfs:Nfs awsElasticBlockStore:AwsDisk azureDisk:AzureDisk fc:FibreChannel
  flocker:Flocker gcePersistentDisk:GceDisk photonPersistentDisk:Photon portworxVolume:Portworx quobyte:Quobyte
  vsphereVolume:Vsphere
# A pod names a Secret of its own namespace for these sources. A PersistentVolume names the namespace too.
AzureFile: secretName shareName readOnly:bool
CephFs: monitors:[string] path user secretFile readOnly:bool
Cinder: +Disk volumeID
Flex: +Disk driver options:{string}
Glusterfs: endpoints path readOnly:bool
Iscsi: +Disk targetPortal iqn lun:int iscsiInterface portals:[string] chapAuthDiscovery:bool chapAuthSession:bool
  initiatorName
Rbd: +Disk monitors:[string] image pool user keyring
ScaleIo: +Disk gateway system sslEnabled:bool protectionDomain storagePool storageMode volumeName
StorageOs: +Disk volumeName volumeNamespace
PodCephFs: +CephFs secretRef:Name
PodCinder: +Cinder secretRef:Name
PodFlex: +Flex secretRef:Name
PodIscsi: +Iscsi secretRef:Name
PodRbd: +Rbd secretRef:Name
PodScaleIo: +ScaleIo secretRef:Name
PodStorageOs: +StorageOs secretRef:Name
PodCsi: +Disk driver* volumeAttributes:{string} nodePublishSecretRef:Name
KeyToPath: key* path* mode:mode
DownwardFile: path* fieldRef:FieldSelector resourceFieldRef:ResourceSelector mode:mode
ProjectedKeys: name* items:[KeyToPath] optional:bool
ProjectedDownward: items:[DownwardFile]
ProjectedToken: audience expirationSeconds:long path*
ProjectedTrust: name signerName labelSelector:LabelSelector optional:bool path
ProjectedCertificate: signerName keyType maxExpirationSeconds:int credentialBundlePath keyPath certificateChainPath
# Of releases after 1.34.
  userAnnotations:{string}
Projection: serviceAccountToken:ProjectedToken configMap:ProjectedKeys downwardAPI:ProjectedDownward
  secret:ProjectedKeys clusterTrustBundle:ProjectedTrust podCertificate:ProjectedCertificate
Projected: sources:[Projection] defaultMode:mode
ConfigMapVolume: +ProjectedKeys defaultMode:mode
SecretVolume: secretName* items:[KeyToPath] optional:bool defaultMode:mode
DownwardVolume: +ProjectedDownward defaultMode:mode
EmptyDir: medium sizeLimit:amount
GitRepo: repository revision directory
ImageVolume: reference pullPolicy
ClaimVolume: !claimName* !readOnly:bool
DataSource: apiGroup kind name
DataSourceRef: +DataSource namespace
ClaimResources: !requests:{amount} limits:{amount}
ClaimSpec: !accessModes:[string]* !resources:ClaimResources !storageClassName:subdomain !volumeName !volumeMode
  !selector:LabelSelector !dataSource:DataSource !dataSourceRef:DataSourceRef !volumeAttributesClassName
ClaimTemplate: !metadata:ObjectMeta !spec:ClaimSpec
Ephemeral: !volumeClaimTemplate:ClaimTemplate
Volume: name:label* projected:Projected configMap:ConfigMapVolume secret:SecretVolume emptyDir:EmptyDir
  !persistentVolumeClaim:ClaimVolume !ephemeral:Ephemeral downwardAPI:DownwardVolume csi:PodCsi +SharedSources
  image:ImageVolume gitRepo:GitRepo azureFile:AzureFile cephfs:PodCephFs cinder:PodCinder flexVolume:PodFlex
  glusterfs:Glusterfs iscsi:PodIscsi rbd:PodRbd scaleIO:PodScaleIo storageos:PodStorageOs

# Pods and nodes
Setting: name* value
PodSecurityContext: +Identity fsGroup:long fsGroupChangePolicy:OnRootMismatch|Always supplementalGroups:[long]
  supplementalGroupsPolicy:Merge|Strict sysctls:[Setting] seLinuxChangePolicy
DnsConfig: nameservers:[string] searches:[string] options:[Setting]
HostAlias: ip* hostnames:[string]
PodOs: name:linux|windows*
ReadinessGate: conditionType:key*
SchedulingGate: !name:key*
PodClaim: !name:label* !resourceClaimName:subdomain !resourceClaimTemplateName:subdomain
PodSpec: !containers:[Container] !nodeName:subdomain !tolerations:[Toleration] !volumes:[Volume]
  dnsPolicy:ClusterFirst|ClusterFirstWithHostNet|Default|None enableServiceLinks:bool !preemptionPolicy !priority:int
  restartPolicy:Always|OnFailure|Never !schedulerName securityContext:PodSecurityContext serviceAccount:subdomain
  serviceAccountName:subdomain terminationGracePeriodSeconds:long !affinity:Affinity !nodeSelector:labels
  !topologySpreadConstraints:[SpreadConstraint] !initContainers:[Container] !priorityClassName:subdomain
  !hostNetwork:bool !runtimeClassName:subdomain !overhead:{amount} !resources:Resources !resourceClaims:[PodClaim]
  !schedulingGates:[SchedulingGate] imagePullSecrets:[Name] automountServiceAccountToken:bool hostname:label
  subdomain:label activeDeadlineSeconds:long dnsConfig:DnsConfig ephemeralContainers:[EphemeralContainer]
  hostAliases:[HostAlias] hostIPC:bool hostPID:bool hostUsers:bool hostnameOverride os:PodOs
  readinessGates:[ReadinessGate] setHostnameAsFQDN:bool shareProcessNamespace:bool
# Of releases after 1.34.
  workloadRef:any schedulingGroup:any
PodStatus: phase conditions:any containerStatuses:any initContainerStatuses:any ephemeralContainerStatuses:any
  hostIP hostIPs:any podIP podIPs:any qosClass startTime message reason nominatedNodeName observedGeneration:long resize
  resourceClaimStatuses:any extendedResourceClaimStatus:any
# Of releases after 1.34.
  resources:any allocatedResources:any
Pod: +Object !spec:PodSpec status:PodStatus
Taint: !key:key !value:labelValue !effect timeAdded
NodeSpec: !taints:[Taint] !unschedulable:bool podCIDR podCIDRs:[string] providerID configSource:any externalID
NodeImage: names:[string] sizeBytes:long
NodeStatus: !allocatable:{amount} !capacity:{amount} !images:[NodeImage] addresses:any conditions:any
  daemonEndpoints:any nodeInfo:any features:any runtimeHandlers:any volumesInUse:any volumesAttached:any config:any
  phase
# Of releases after 1.34.
  declaredFeatures:[string]
Node: +Object !spec:NodeSpec !status:NodeStatus

# Workloads
PodTemplate: !metadata:ObjectMeta !spec:PodSpec
Surge: !maxSurge:amount !maxUnavailable:amount
DeploymentStrategy: !type !rollingUpdate:Surge
ReplicaSetSpec: !replicas:int !selector:LabelSelector !template:PodTemplate minReadySeconds:count
ReplicaSet: +Object !spec:ReplicaSetSpec !status:any
DeploymentSpec: +ReplicaSetSpec !strategy:DeploymentStrategy !paused:bool revisionHistoryLimit:count
  progressDeadlineSeconds:int
Deployment: +Object !spec:DeploymentSpec !status:any
ControllerSpec: !replicas:int !selector:labels !template:PodTemplate minReadySeconds:count
ReplicationController: +Object !spec:ControllerSpec !status:any
PersistentVolumeClaim: +Object !spec:ClaimSpec status:any
Partition: partition:count maxUnavailable:amount
StatefulSetStrategy: type:RollingUpdate|OnDelete rollingUpdate:Partition
Retention: whenDeleted:Retain|Delete whenScaled:Retain|Delete
Ordinals: !start:int
StatefulSetSpec: +ReplicaSetSpec !volumeClaimTemplates:[PersistentVolumeClaim] !podManagementPolicy !ordinals:Ordinals
  serviceName:label updateStrategy:StatefulSetStrategy revisionHistoryLimit:int
  persistentVolumeClaimRetentionPolicy:Retention
StatefulSet: +Object !spec:StatefulSetSpec !status:any
DaemonSetStrategy: type:RollingUpdate|OnDelete rollingUpdate:Surge
DaemonSetSpec: !selector:LabelSelector !template:PodTemplate updateStrategy:DaemonSetStrategy minReadySeconds:count
  revisionHistoryLimit:int
DaemonSet: +Object !spec:DaemonSetSpec !status:any
FailureCodes: containerName operator:In|NotIn* values:[int]*
FailureCondition: type* status
FailureRule: action:FailJob|FailIndex|Ignore|Count* onExitCodes:FailureCodes onPodConditions:[FailureCondition]
FailurePolicy: rules:[FailureRule]
SuccessRule: succeededIndexes succeededCount:int
SuccessPolicy: rules:[SuccessRule]
JobSpec: !parallelism:int !completions:int !selector:LabelSelector !template:PodTemplate !suspend:bool !completionMode
  !managedBy activeDeadlineSeconds:long podFailurePolicy:FailurePolicy successPolicy:SuccessPolicy backoffLimit:count
  backoffLimitPerIndex:count maxFailedIndexes:count manualSelector:bool ttlSecondsAfterFinished:count
  podReplacementPolicy:TerminatingOrFailed|Failed
Job: +Object !spec:JobSpec !status:any
JobTemplate: metadata:ObjectMeta !spec:JobSpec
CronJobSpec: !jobTemplate:JobTemplate !suspend:bool schedule* timeZone startingDeadlineSeconds:long
  concurrencyPolicy:Allow|Forbid|Replace successfulJobsHistoryLimit:count failedJobsHistoryLimit:count
CronJob: +Object !spec:CronJobSpec !status:any

# Policies
NamespaceSpec: finalizers:[string]
Namespace: +Object spec:NamespaceSpec status:any
ServicePort: name:label protocol:TCP|UDP|SCTP appProtocol port:port* targetPort:portOrName nodePort:int
ClientIpAffinity: timeoutSeconds:count
SessionAffinity: clientIP:ClientIpAffinity
ServiceSpec: !selector:labels ports:[ServicePort] type:ClusterIP|NodePort|LoadBalancer|ExternalName clusterIP
  clusterIPs:[string] externalIPs:[string] sessionAffinity:None|ClientIP sessionAffinityConfig:SessionAffinity
  loadBalancerIP loadBalancerSourceRanges:[string] loadBalancerClass externalName externalTrafficPolicy:Cluster|Local
  internalTrafficPolicy:Cluster|Local healthCheckNodePort:int publishNotReadyAddresses:bool ipFamilies:[IPv4|IPv6]
  ipFamilyPolicy:SingleStack|PreferDualStack|RequireDualStack allocateLoadBalancerNodePorts:bool trafficDistribution
Service: +Object !spec:ServiceSpec status:any
Limit: !type !min:{amount} !max:{amount} !default:{amount} !defaultRequest:{amount} !maxLimitRequestRatio:{amount}
LimitRangeSpec: !limits:[Limit]
LimitRange: +Object !spec:LimitRangeSpec
ScopeRequirement: !scopeName !operator !values:[string]
ScopeSelector: !matchExpressions:[ScopeRequirement]
QuotaSpec: !hard:{amount} !scopes:[string] !scopeSelector:ScopeSelector
ResourceQuota: +Object !spec:QuotaSpec status:any
BudgetSpec: !selector:LabelSelector !minAvailable:amount !maxUnavailable:amount
  unhealthyPodEvictionPolicy:IfHealthyBudget|AlwaysAllow
PodDisruptionBudget: +Object !spec:BudgetSpec !status:any
PriorityClass: +Object !value:int !globalDefault:bool !preemptionPolicy description
Overhead: !podFixed:{amount}
RuntimeScheduling: !nodeSelector:labels !tolerations:[Toleration]
RuntimeClass: +Object handler:label !overhead:Overhead !scheduling:RuntimeScheduling

# Storage
VolumeAzureFile: +AzureFile secretNamespace
VolumeCephFs: +CephFs secretRef:Reference
VolumeCinder: +Cinder secretRef:Reference
VolumeFlex: +Flex secretRef:Reference
VolumeGlusterfs: +Glusterfs endpointsNamespace
VolumeIscsi: +Iscsi secretRef:Reference
VolumeRbd: +Rbd secretRef:Reference
VolumeScaleIo: +ScaleIo secretRef:Reference
VolumeStorageOs: +StorageOs secretRef:ObjectReference
VolumeCsi: +Disk !driver !volumeHandle volumeAttributes:{string} controllerPublishSecretRef:Reference
  nodeStageSecretRef:Reference nodePublishSecretRef:Reference controllerExpandSecretRef:Reference
  nodeExpandSecretRef:Reference
Local: path fsType
VolumeAffinity: !required:NodeSelector
VolumeSpec: !capacity:{amount} !accessModes:[string] !storageClassName:subdomain !volumeMode !claimRef:ObjectReference
  !nodeAffinity:VolumeAffinity !csi:VolumeCsi !volumeAttributesClassName
  persistentVolumeReclaimPolicy:Retain|Delete|Recycle mountOptions:[string] local:Local +SharedSources
  azureFile:VolumeAzureFile cephfs:VolumeCephFs cinder:VolumeCinder flexVolume:VolumeFlex glusterfs:VolumeGlusterfs
  iscsi:VolumeIscsi rbd:VolumeRbd scaleIO:VolumeScaleIo storageos:VolumeStorageOs
PersistentVolume: +Object !spec:VolumeSpec status:any
TopologyRequirement: !key:key !values:[string]
TopologyTerm: !matchLabelExpressions:[TopologyRequirement]
StorageClass: +Object !provisioner !volumeBindingMode !allowedTopologies:[TopologyTerm] parameters:{string}
  reclaimPolicy:Retain|Delete allowVolumeExpansion:bool mountOptions:[string]
VolumeLimit: !count:int
NodeDriver: !name !allocatable:VolumeLimit nodeID topologyKeys:[key]
CsiNodeSpec: !drivers:[NodeDriver]
CSINode: +Object !spec:CsiNodeSpec
TokenRequest: audience expirationSeconds:long
CsiDriverSpec: !storageCapacity:bool attachRequired:bool podInfoOnMount:bool volumeLifecycleModes:[string]
  fsGroupPolicy tokenRequests:[TokenRequest] requiresRepublish:bool seLinuxMount:bool
  nodeAllocatableUpdatePeriodSeconds:long
# Of releases after 1.34.
  serviceAccountTokenInSecrets:bool preventPodSchedulingIfMissing:bool
CSIDriver: +Object !spec:CsiDriverSpec
CSIStorageCapacity: +Object !storageClassName:subdomain !nodeTopology:LabelSelector !capacity:amount
  !maximumVolumeSize:amount
AttachmentSource: !persistentVolumeName inlineVolumeSpec:VolumeSpec
AttachmentSpec: !attacher !nodeName !source:AttachmentSource
VolumeAttachment: +Object !spec:AttachmentSpec status:any

# Devices
Cel: !expression
DeviceSelector: !cel:Cel
Opaque: driver parameters:any
ClassConfig: opaque:Opaque
DeviceClassSpec: !selectors:[DeviceSelector] config:[ClassConfig] extendedResourceName
DeviceClass: +Object !spec:DeviceClassSpec
Attribute: !string !int:long !bool:bool !version
# Of releases after 1.34.
  strings:any ints:any bools:any versions:any
Counter: value:amount
ValidRange: min:amount max:amount step:amount
RequestPolicy: default:amount validValues:[amount] validRange:ValidRange
DeviceCapacity: !value:amount requestPolicy:RequestPolicy
Consumption: counterSet counters:{Counter}
CounterSet: name counters:{Counter}
DeviceTaint: key value effect timeAdded
Device: !name:label !attributes:{Attribute} !capacity:{DeviceCapacity} consumesCounters:[Consumption] nodeName
  nodeSelector:NodeSelector allNodes:bool taints:[DeviceTaint] bindsToNode:bool bindingConditions:[string]
  bindingFailureConditions:[string] allowMultipleAllocations:bool
# Of releases after 1.34.
  nodeAllocatableResourceMappings:any
Pool: !name !generation:long !resourceSliceCount:long
SliceSpec: !driver !pool:Pool !nodeName:subdomain !nodeSelector:NodeSelector !allNodes:bool !devices:[Device]
  !perDeviceNodeSelection:bool sharedCounters:[CounterSet]
ResourceSlice: +Object !spec:SliceSpec
CapacityRequests: requests:{amount}
DeviceChoice: !deviceClassName:subdomain !selectors:[DeviceSelector] !allocationMode !count:long
  tolerations:[Toleration] !capacity:CapacityRequests
ExactRequest: +DeviceChoice !adminAccess:bool
SubRequest: +DeviceChoice !name:label
DeviceRequest: !name:label !exactly:ExactRequest !firstAvailable:[SubRequest]
DeviceConstraint: !requests:[string] !matchAttribute !distinctAttribute
ClaimConfig: requests:[string] opaque:Opaque
DeviceClaim: !requests:[DeviceRequest] !constraints:[DeviceConstraint] config:[ClaimConfig]
DeviceClaimSpec: !devices:DeviceClaim
ResourceClaim: +Object !spec:DeviceClaimSpec status:any
DeviceClaimTemplate: metadata:ObjectMeta !spec:DeviceClaimSpec
ResourceClaimTemplate: +Object !spec:DeviceClaimTemplate
TaintSelector: !driver !pool !device deviceClassName selectors:[DeviceSelector]
TaintRuleSpec: !deviceSelector:TaintSelector !taint:DeviceTaint*
DeviceTaintRule: +Object !spec:TaintRuleSpec status:any
)";

}  // namespace koord::kube::schema
