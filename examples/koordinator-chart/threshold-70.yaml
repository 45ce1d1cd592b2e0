# Batch work may fill a node to 70% of its cpu, and not to the usual 60%.
apiVersion: v1
kind: ConfigMap
metadata: {name: slo-controller-config, namespace: koordinator-system}
data:
  colocation-config: '{"enable": true, "cpuReclaimThresholdPercent": 70}'
