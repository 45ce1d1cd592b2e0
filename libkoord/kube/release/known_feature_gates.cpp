#include "kube/release/known_feature_gates.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace koord::kube {
namespace {

// After each name come the minor releases in which it changed, each with a letter: a for alpha, b for beta, g for
// generally available or deprecated, l for locked, and - for removed. A capital means that it is on by default.
constexpr std::string_view feature_gate_table = R"(
APIListChunking:30L,33- APIPriorityAndFairness:30L,31- APIResponseCompression:30B APIServerIdentity:30B
APIServerTracing:30B,34L APIServingWithRoutine:30B,31a AdmissionWebhookMatchConditions:30L,33-
AggregatedDiscoveryEndpoint:30L,33- AggregatedDiscoveryRemoveBetaType:33G,35L AllAlpha:30a AllBeta:30b
AllowDNSOnlyNodeCSR:31g AllowInsecureKubeletCertificateSigningRequests:31g
AllowOverwriteTerminationGracePeriodSeconds:32g,35L AllowParsingUserUIDFromCertAuth:33B AllowServiceExternalIPs:36G
AllowServiceLBStatusOnNonLB:30g,32L,34l,35- AllowUnsafeMalformedObjectDeletion:32a
AnonymousAuthConfigurableEndpoints:31a,32B,34L AnyVolumeDataSource:30B,33L AppArmor:30B,31L,33-
AppArmorFields:30B,31L,33- AtomicFIFO:36B AuthorizeNodeWithSelectors:31a,32B,34L
AuthorizePodWebsocketUpgradeCreatePermission:35B AuthorizeWithSelectors:31a,32B,34L BtreeWatchCache:32B,33L
CBORServingAndStorage:32a CPUManager:30L,33- CPUManagerPolicyAlphaOptions:30a CPUManagerPolicyBetaOptions:30B
CPUManagerPolicyOptions:30B,33L CRDObservedGenerationTracking:35b,36B CRDValidationRatcheting:30B,33L
CRIListStreaming:36a CSIMigrationPortworx:30b,31B,33L,36- CSIMigrationRBD:30g,31- CSINodeExpandSecret:30L,31-
CSIServiceAccountTokenSecrets:35B,36L CSIVolumeHealth:30a ChangeContainerStatusOnKubeletRestart:35g
ClearingNominatedNodeNameAfterBinding:34a,35B ClientsAllowCARotation:36B ClientsAllowCBOR:32a ClientsAllowTLSCacheGC:36B
ClientsPreferCBOR:32a CloudControllerManagerWatchBasedRoutesReconciliation:35a CloudControllerManagerWebhook:30a
CloudDualStackNodeIPs:30L,32- ClusterTrustBundle:30a,33b ClusterTrustBundleProjection:30a,33b ComponentFlagz:32a,36B
ComponentSLIs:30B,32L,35- ComponentStatusz:32a,36B ConcurrentWatchObjectDecode:31b ConsistentHTTPGetHandlers:30L,31-
ConsistentListFromCache:30a,31B,34L ConstrainedImpersonation:35a,36B ContainerCheckpoint:30B
ContainerRestartRules:34a,35B ContainerStopSignals:33a ContextualLogging:30B
ControllerManagerReleaseLeaderElectionLockOnExit:36a CoordinatedLeaderElection:31a,33b
CronJobsScheduledAnnotation:30B,32L,35- CrossNamespaceVolumeDataSource:30a CustomCPUCFSQuotaPeriod:30a,36G
CustomResourceFieldSelectors:30a,31B,32L CustomResourceValidationExpressions:30L,31- DRAAdminAccess:32a,34B,36L
DRAConsumableCapacity:34a,36B DRAControlPlaneController:31a,32- DRADeviceBindingConditions:34a,36B
DRADeviceTaintRules:35a,36b,37G DRADeviceTaints:33a,36B DRAExtendedResource:34a,36B DRAListTypeAttributes:36a
DRANodeAllocatableResources:36a DRAPartitionableDevices:33a,36B DRAPrioritizedList:33a,34B,36G
DRAResourceClaimDeviceStatus:32a,33B DRAResourceClaimGranularStatusAuthorization:36B DRAResourcePoolStatus:36a
DRASchedulerFilterTimeout:34B DRAWorkloadResourceClaims:36a DeclarativeValidation:33B,36L DeclarativeValidationBeta:36B
DeclarativeValidationTakeover:33b,36g DefaultHostNetworkHostPortsInPodTemplates:30g,31-
DeploymentReplicaSetTerminatingReplicas:33a,35B DetectCacheInconsistency:34B DevicePluginCDIDevices:30B,31L,34-
DisableAllocatorDualWrite:31a,33b,34G,35L DisableCPUQuotaWithExclusiveCPUs:33B,36G DisableCloudProviders:30B,31L,33-
DisableKubeletCloudCredentialProviders:30B,31L,33- DisableNodeKubeProxyVersion:30a,31g,33G,36L
DynamicResourceAllocation:30a,32b,34G,35L EfficientWatchResumption:30L,33- ElasticIndexedJob:30B,31L,34-
EnvFiles:34a,35B EventedPLEG:30a ExecProbeTimeout:30G,35L ExtendWebSocketsToKubelet:36B
ExternalServiceAccountTokenSigner:32a,34B,36L GangScheduling:35a GenericWorkload:35a,37b GitRepoVolumeDriver:33g,36L
GracefulNodeShutdown:30B GracefulNodeShutdownBasedOnPodPriority:30B HPAConfigurableTolerance:33a,35B
HPAContainerMetrics:30L,32- HPAScaleToZero:30a HonorPVReclaimPolicy:30a,31B,33L,36- HostnameOverride:34a,35B
ImageMaximumGCAge:30B,35L ImageVolume:31a,33b,35B,36L ImageVolumeWithDigest:36a InOrderInformers:33B,36L
InOrderInformersBatchProcess:35B InPlacePodLevelResourcesVerticalScaling:35a,36B InPlacePodVerticalScaling:30a,33B,35L
InPlacePodVerticalScalingAllocatedStatus:32a,33g,36- InPlacePodVerticalScalingExclusiveCPUs:32a
InPlacePodVerticalScalingExclusiveMemory:34a InPlacePodVerticalScalingInitContainers:36B
InTreePluginAWSUnregister:30a,31- InTreePluginAzureDiskUnregister:30a,31- InTreePluginAzureFileUnregister:30a,31-
InTreePluginGCEUnregister:30a,31- InTreePluginOpenStackUnregister:30a,31- InTreePluginPortworxUnregister:30a,36-
InTreePluginRBDUnregister:30g,31- InTreePluginvSphereUnregister:30a,31- InformerResourceVersion:30a,35G
JobBackoffLimitPerIndex:30B,33L JobManagedBy:30a,32B,35L JobPodFailurePolicy:30B,31L,33- JobPodReplacementPolicy:30B,34L
JobReadyPods:30L,31- JobSuccessPolicy:30a,31B,33L KMSv1:30g KMSv2:30L,32- KMSv2KDF:30L,32-
KubeProxyDrainingTerminatingNodes:30B,31L,33- KubeletCgroupDriverFromCRI:30a,31B,34L KubeletCrashLoopBackOffMax:32a,35B
KubeletEnsureSecretPulledImages:33a,35B KubeletFineGrainedAuthz:32a,33B,36L KubeletInUserNamespace:30a
KubeletPSI:33a,34B,36L KubeletPodResourcesDynamicResources:30a,34B,36L KubeletPodResourcesGet:30a,34B,36L
KubeletPodResourcesListUseActivePods:34G KubeletRegistrationGetOnExistsOnly:32g KubeletSeparateDiskGC:30a,31B
KubeletServiceAccountTokenForCredentialProviders:33a,34B KubeletTracing:30B,34L LegacyServiceAccountTokenCleanUp:30L,32-
LegacySidecarContainers:33g,34- ListFromCacheSnapshot:33a,34B LoadBalancerIPMode:30B,32L,35-
LocalStorageCapacityIsolationFSQuotaMonitoring:30a,31b LogarithmicScaleDown:30B,31L LoggingAlphaOptions:30a
LoggingBetaOptions:30B ManifestBasedAdmissionControlConfig:36a MatchLabelKeysInPodAffinity:30a,31B,33L
MatchLabelKeysInPodTopologySpread:30B MatchLabelKeysInPodTopologySpreadSelectorMerge:34B
MaxUnavailableStatefulSet:30a,35b,37B MemoryManager:30B,32L,36- MemoryQoS:30a MinDomainsInPodTopologySpread:30L,32-
MultiCIDRServiceAllocator:30a,31b,33G,34L MutableCSINodeAllocatableCount:33a,34b,35B,36L MutablePVNodeAffinity:35a
MutablePodResourcesForSuspendedJobs:35a,36B MutableSchedulingDirectivesForSuspendedJobs:35a,36B
MutatingAdmissionPolicy:30a,34b,36G NFTablesProxyMode:30a,31B,33L NativeHistograms:36a
NewVolumeManagerReconstruction:30L,32- NodeDeclaredFeatures:35a,36B NodeInclusionPolicyInPodTopologySpread:30B,33L
NodeLogQuery:30b,36L NodeOutOfServiceVolumeDetach:30L,32- NodeSwap:30B,34L NominatedNodeNameForExpectation:34a,35B
OpenAPIEnums:30B OpportunisticBatching:35B OrderedNamespaceDeletion:30b,33B,34L
PDBUnhealthyPodEvictionPolicy:30B,31L,33- PLEGOnDemandRelist:36B PersistentVolumeClaimUnusedSinceTime:36a
PersistentVolumeLastPhaseTransitionTime:30B,31L,33- PodAndContainerStatsFromCRI:30a PodCertificateRequest:34a,35b
PodDeletionCost:30B PodDisruptionConditions:30B,31L,34- PodHostIPs:30L,32- PodIndexLabel:30B,32L,35-
PodLevelResourceManagers:36a PodLevelResources:32a,34B PodLifecycleSleepAction:30B,34L
PodLifecycleSleepActionAllowZero:32a,33B,34L PodLogsQuerySplitStreams:32a PodObservedGenerationTracking:33a,34B,35L
PodReadyToStartContainersCondition:30B PodSchedulingReadiness:30L PodTopologyLabelsAdmission:33a,35B PodsAPI:36a
PortForwardWebsockets:30a,31B PreferSameTrafficDistribution:33a,34B,35L PreventStaticPodAPIReferences:34B
ProbeHostPodSecurityStandards:34L,35- ProcMountType:30a,31b,33B,36L QOSReserved:30a ReadWriteOncePod:30L,31-
RecoverVolumeExpansionFailure:30a,32B,34L RecursiveReadOnlyMounts:30a,31B,33L ReduceDefaultCrashLoopBackOffDecay:33a
RelaxedDNSSearchValidation:32a,33B,34L RelaxedEnvironmentVariableValidation:30a,32B,34L
RelaxedServiceNameValidation:34a,36B ReloadKubeletClientCAFile:36B ReloadKubeletServerCertificateFile:31B
RemainingItemCount:30L,33- RemoteRequestHeaderUID:32a,33B ResilientWatchCacheInitialization:31B,34L
ResourceHealthStatus:31a,36B ResourceHealthStatusMessage:36B RestartAllContainersOnContainerExits:35a,36B
RetryGenerateName:30a,31B,32L RotateKubeletServerCertificate:30B RuntimeClassInImageCriApi:30a
SELinuxChangePolicy:32a,33B,36L SELinuxMount:30a,33b SELinuxMountReadWriteOncePod:30B,36L SchedulerAsyncAPICalls:34b
SchedulerAsyncPreemption:32a,33B SchedulerPopFromBackoffQ:33B SchedulerQueueingHints:30b,32B,34L
SeparateCacheWatchRPC:30B,33g,36L SeparateTaintEvictionController:30B,34L ServerSideApply:30L,32-
ServerSideFieldValidation:30L,32- ServiceAccountNodeAudienceRestriction:32b,33B ServiceAccountTokenJTI:30B,32L
ServiceAccountTokenNodeBinding:30a,31B,33L ServiceAccountTokenNodeBindingValidation:30B,32L
ServiceAccountTokenPodNodeInfo:30B,32L ServiceCIDRStatusFieldWiping:36G ServiceNodePortStaticSubrange:30L,31-
ServiceTrafficDistribution:30a,31B,33L,36- ShardedListAndWatch:36a SidecarContainers:30B,33L
SizeBasedListCostEstimate:34B SizeMemoryBackedVolumes:30B,32L,35- SkipReadOnlyValidationGCE:30G,31-
StableLoadBalancerNodeSet:30L,32- StaleControllerConsistencyDaemonSet:36B StaleControllerConsistencyJob:36B
StaleControllerConsistencyReplicaSet:36B StaleControllerConsistencyStatefulSet:36B StatefulSetAutoDeletePVC:30B,32L,35-
StatefulSetSemanticRevisionComparison:34B StatefulSetStartOrdinal:30B,31L,34- StorageCapacityScoring:33a,37B
StorageNamespaceIndex:30B,33G StorageVersionAPI:30a StorageVersionHash:30B StorageVersionMigrator:30a,35b
StreamingCollectionEncodingToJSON:30b,33B,34L StreamingCollectionEncodingToProtobuf:30b,33B,34L
StrictCostEnforcementForVAP:30b,32L,35- StrictCostEnforcementForWebhooks:30b,32L,35- StrictIPCIDRValidation:33a,36B
StructuredAuthenticationConfiguration:30B,34L StructuredAuthenticationConfigurationEgressSelector:34B
StructuredAuthenticationConfigurationJWKSMetrics:35B StructuredAuthorizationConfiguration:30B,32L,36-
SupplementalGroupsPolicy:31a,33B,35L SystemdWatchdog:32B,35L TaintTolerationComparisonOperators:35a
TokenRequestServiceAccountUIDValidation:34B TopologyAwareHints:30B,33L,36- TopologyAwareWorkloadScheduling:36a
TopologyManagerPolicyAlphaOptions:30a TopologyManagerPolicyBetaOptions:30B TopologyManagerPolicyOptions:30B,32G,36L
TranslateStreamCloseWebsocketRequests:30B UnauthenticatedHTTP2DOSMitigation:30B
UnknownVersionInteroperabilityProxy:30a,36B UnlockWhileProcessingFIFO:36B UserNamespacesHostNetworkSupport:35a
UserNamespacesPodSecurityStandards:30a,35- UserNamespacesSupport:30b,33B,36L ValidatingAdmissionPolicy:30L,32-
VolumeAttributesClass:30a,31b,34G,36L VolumeCapacityPriority:30a,33- VolumeLimitScaling:35a,37B WatchBookmark:30L,33-
WatchCacheInitializationPostStartHook:31b,36B WatchFromStorageWithoutResourceVersion:30b,33L,34l,36-
WatchList:30a,32B,33b,34B WatchListClient:30b,35B WinDSR:30a,33B,34L WinOverlay:30B,34L WindowsCPUAndMemoryAffinity:32a
WindowsGracefulNodeShutdown:32a,34B WindowsHostNetwork:30A,33g WorkloadAwarePreemption:36a WorkloadWithJob:36a
ZeroLimitedNominalConcurrencyShares:30L,32-
)";

std::vector<KnownFeatureGate> list_feature_gates() {
  std::vector<KnownFeatureGate> list;
  for (const std::string_view line : split(trim(feature_gate_table), "\n")) {
    for (const std::string_view word : split(line, " ")) {
      const std::size_t colon = word.find(':');
      list.push_back({word.substr(0, colon), word.substr(colon + 1)});
    }
  }
  std::ranges::sort(list, {}, &KnownFeatureGate::name);
  return list;
}

FeatureGateState state_after(char letter, FeatureGateState before) {
  const bool is_capital = letter >= 'A' && letter <= 'Z';
  switch (is_capital ? letter - 'A' + 'a' : letter) {
    case 'a': return {FeatureStage::alpha, is_capital};
    case 'b': return {FeatureStage::beta, is_capital};
    case 'g': return {FeatureStage::changeable, is_capital};
    case 'l': return {FeatureStage::locked, is_capital};
    default: return {FeatureStage::absent, before.by_default, /*was_removed=*/true};
  }
}

}  // namespace

FeatureGateState KnownFeatureGate::in(int minor) const {
  FeatureGateState state;
  for (const std::string_view change : split(history, ",")) {
    if (parse_integer(change.substr(0, change.size() - 1)).value() <= minor) state = state_after(change.back(), state);
  }
  return state;
}

std::span<const KnownFeatureGate> known_feature_gates() {
  static const std::vector<KnownFeatureGate> known = list_feature_gates();
  return known;
}

}  // namespace koord::kube
