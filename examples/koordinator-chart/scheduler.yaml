# The plugins and args that Koordinator's chart 1.8 sets by default. Coscheduling preempts, and DefaultPreemption is off.
# Your own works too: kubectl -n koordinator-system get configmap koord-scheduler-config -o yaml
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
  - schedulerName: koord-scheduler
    pluginConfig:
      - name: NodeResourcesFit
        args:
          scoringStrategy:
            type: LeastAllocated
            resources:
              - {name: cpu, weight: 1}
              - {name: memory, weight: 1}
              - {name: kubernetes.io/batch-cpu, weight: 1}
              - {name: kubernetes.io/batch-memory, weight: 1}
      - name: LoadAwareScheduling
        args: {filterExpiredNodeMetrics: false, nodeMetricExpirationSeconds: 300}
      - name: Coscheduling
        args: {enablePreemption: true, awareNetworkTopology: true}
    plugins:
      preEnqueue:
        enabled: [name: Coscheduling]
      preFilter:
        enabled: [name: SchedulingHint, name: Coscheduling, name: Reservation, name: NodeNUMAResource,
                  name: DeviceShare, name: ElasticQuota]
      filter:
        enabled: [name: Reservation, name: LoadAwareScheduling, name: NodeNUMAResource, name: DeviceShare]
      postFilter:
        disabled: [name: "*"]
        enabled: [name: Reservation, name: Coscheduling, name: ElasticQuota]
      preScore:
        enabled: [name: Reservation, name: Coscheduling]
      score:
        enabled: [name: LoadAwareScheduling, name: NodeNUMAResource, name: DeviceShare,
                  {name: Reservation, weight: 5000}, name: Coscheduling]
      reserve:
        enabled: [name: Reservation, name: LoadAwareScheduling, name: NodeNUMAResource, name: DeviceShare,
                  name: Coscheduling, name: ElasticQuota]
      permit:
        enabled: [name: Coscheduling]
      preBind:
        enabled: [name: NodeNUMAResource, name: DeviceShare, name: Reservation, name: Coscheduling,
                  name: DefaultPreBind]
      bind:
        disabled: [name: "*"]
        enabled: [name: Reservation, name: DefaultBinder]
      postBind:
        enabled: [name: Coscheduling]
