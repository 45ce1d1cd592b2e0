#include "sim/framework/known_feature_gates.hpp"

#include <vector>

#include "base/text.hpp"

namespace koord::sim {
namespace {

struct AlikeFeatureGates {
  FeatureStage stage;
  bool by_default;
  /// Separated by spaces.
  std::string_view names;
};

constexpr AlikeFeatureGates all_feature_gates[] = {
    {FeatureStage::alpha, false,
     "APIServingWithRoutine AllAlpha AllowUnsafeMalformedObjectDeletion CBORServingAndStorage "
     "CPUManagerPolicyAlphaOptions CSIVolumeHealth ClearingNominatedNodeNameAfterBinding ClientsAllowCBOR "
     "ClientsPreferCBOR CloudControllerManagerWebhook ComponentFlagz ComponentStatusz ContainerRestartRules "
     "ContainerStopSignals CrossNamespaceVolumeDataSource CustomCPUCFSQuotaPeriod DRAConsumableCapacity "
     "DRADeviceBindingConditions DRADeviceTaints DRAExtendedResource DRAPartitionableDevices "
     "DeploymentReplicaSetTerminatingReplicas EnvFiles EventedPLEG HPAConfigurableTolerance HPAScaleToZero "
     "HostnameOverride InPlacePodVerticalScalingExclusiveCPUs InPlacePodVerticalScalingExclusiveMemory "
     "InTreePluginPortworxUnregister InformerResourceVersion KubeletCrashLoopBackOffMax "
     "KubeletEnsureSecretPulledImages KubeletInUserNamespace LoggingAlphaOptions MaxUnavailableStatefulSet "
     "MemoryQoS NominatedNodeNameForExpectation PodAndContainerStatsFromCRI PodCertificateRequest "
     "PodLogsQuerySplitStreams PodTopologyLabelsAdmission QOSReserved ReduceDefaultCrashLoopBackOffDecay "
     "RelaxedServiceNameValidation ResourceHealthStatus RuntimeClassInImageCriApi StorageCapacityScoring "
     "StorageVersionAPI StorageVersionMigrator StrictIPCIDRValidation TopologyManagerPolicyAlphaOptions "
     "UnknownVersionInteroperabilityProxy UserNamespacesPodSecurityStandards WindowsCPUAndMemoryAffinity"},
    {FeatureStage::beta, false,
     "AllBeta ClusterTrustBundle ClusterTrustBundleProjection ConcurrentWatchObjectDecode "
     "CoordinatedLeaderElection DeclarativeValidationTakeover ImageVolume "
     "LocalStorageCapacityIsolationFSQuotaMonitoring MutableCSINodeAllocatableCount MutatingAdmissionPolicy "
     "NodeLogQuery SELinuxMount SchedulerAsyncAPICalls WatchCacheInitializationPostStartHook WatchListClient"},
    {FeatureStage::beta, true,
     "APIResponseCompression APIServerIdentity AllowParsingUserUIDFromCertAuth CPUManagerPolicyBetaOptions "
     "ContainerCheckpoint ContextualLogging DRAAdminAccess DRAPrioritizedList DRAResourceClaimDeviceStatus "
     "DRASchedulerFilterTimeout DeclarativeValidation DetectCacheInconsistency DisableCPUQuotaWithExclusiveCPUs "
     "ExternalServiceAccountTokenSigner GracefulNodeShutdown GracefulNodeShutdownBasedOnPodPriority "
     "ImageMaximumGCAge InOrderInformers InPlacePodVerticalScaling JobManagedBy KubeletFineGrainedAuthz KubeletPSI "
     "KubeletPodResourcesDynamicResources KubeletPodResourcesGet KubeletSeparateDiskGC "
     "KubeletServiceAccountTokenForCredentialProviders ListFromCacheSnapshot LoggingBetaOptions "
     "MatchLabelKeysInPodTopologySpread MatchLabelKeysInPodTopologySpreadSelectorMerge OpenAPIEnums "
     "PodDeletionCost PodLevelResources PodObservedGenerationTracking PodReadyToStartContainersCondition "
     "PortForwardWebsockets PreferSameTrafficDistribution PreventStaticPodAPIReferences ProcMountType "
     "ReloadKubeletServerCertificateFile RemoteRequestHeaderUID RotateKubeletServerCertificate SELinuxChangePolicy "
     "SELinuxMountReadWriteOncePod SchedulerAsyncPreemption SchedulerPopFromBackoffQ "
     "ServiceAccountNodeAudienceRestriction SizeBasedListCostEstimate StatefulSetSemanticRevisionComparison "
     "StorageVersionHash StructuredAuthenticationConfigurationEgressSelector SupplementalGroupsPolicy "
     "SystemdWatchdog TokenRequestServiceAccountUIDValidation TopologyManagerPolicyBetaOptions "
     "TranslateStreamCloseWebsocketRequests UnauthenticatedHTTP2DOSMitigation UserNamespacesSupport WatchList "
     "WindowsGracefulNodeShutdown"},
    {FeatureStage::changeable, false,
     "AllowDNSOnlyNodeCSR AllowInsecureKubeletCertificateSigningRequests "
     "AllowOverwriteTerminationGracePeriodSeconds GitRepoVolumeDriver InPlacePodVerticalScalingAllocatedStatus "
     "KMSv1 KubeletRegistrationGetOnExistsOnly SeparateCacheWatchRPC WindowsHostNetwork"},
    {FeatureStage::changeable, true,
     "AggregatedDiscoveryRemoveBetaType DisableAllocatorDualWrite DisableNodeKubeProxyVersion "
     "DynamicResourceAllocation ExecProbeTimeout KubeletPodResourcesListUseActivePods StorageNamespaceIndex "
     "TopologyManagerPolicyOptions VolumeAttributesClass"},
    {FeatureStage::locked, false, "AllowServiceLBStatusOnNonLB WatchFromStorageWithoutResourceVersion"},
    {FeatureStage::locked, true,
     "APIServerTracing AnonymousAuthConfigurableEndpoints AnyVolumeDataSource AuthorizeNodeWithSelectors "
     "AuthorizeWithSelectors BtreeWatchCache CPUManagerPolicyOptions CRDValidationRatcheting CSIMigrationPortworx "
     "ComponentSLIs ConsistentListFromCache CronJobsScheduledAnnotation CustomResourceFieldSelectors "
     "HonorPVReclaimPolicy JobBackoffLimitPerIndex JobPodReplacementPolicy JobSuccessPolicy "
     "KubeletCgroupDriverFromCRI KubeletTracing LoadBalancerIPMode LogarithmicScaleDown "
     "MatchLabelKeysInPodAffinity MemoryManager MultiCIDRServiceAllocator NFTablesProxyMode "
     "NodeInclusionPolicyInPodTopologySpread NodeSwap OrderedNamespaceDeletion PodIndexLabel "
     "PodLifecycleSleepAction PodLifecycleSleepActionAllowZero PodSchedulingReadiness "
     "ProbeHostPodSecurityStandards RecoverVolumeExpansionFailure RecursiveReadOnlyMounts "
     "RelaxedDNSSearchValidation RelaxedEnvironmentVariableValidation ResilientWatchCacheInitialization "
     "RetryGenerateName SchedulerQueueingHints SeparateTaintEvictionController ServiceAccountTokenJTI "
     "ServiceAccountTokenNodeBinding ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo "
     "ServiceTrafficDistribution SidecarContainers SizeMemoryBackedVolumes StatefulSetAutoDeletePVC "
     "StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf StrictCostEnforcementForVAP "
     "StrictCostEnforcementForWebhooks StructuredAuthenticationConfiguration StructuredAuthorizationConfiguration "
     "TopologyAwareHints WinDSR WinOverlay"},
};

std::vector<KnownFeatureGate> list_feature_gates() {
  std::vector<KnownFeatureGate> list;
  for (const AlikeFeatureGates& alike : all_feature_gates) {
    for (const std::string_view name : split(alike.names, " ")) list.push_back({name, alike.stage, alike.by_default});
  }
  return list;
}

}  // namespace

std::span<const KnownFeatureGate> known_feature_gates() {
  static const std::vector<KnownFeatureGate> known = list_feature_gates();
  return known;
}

}  // namespace koord::sim
