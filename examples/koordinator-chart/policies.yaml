# What the chart installs, a profile that makes Spark batch work, a tree of quotas, and room for the shop.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: koord-prod}
value: 9000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: koord-batch}
value: 5000
---
apiVersion: v1
kind: ConfigMap
metadata: {name: slo-controller-config, namespace: koordinator-system}
data:
  colocation-config: '{"enable": true}'
---
apiVersion: config.koordinator.sh/v1alpha1
kind: ClusterColocationProfile
metadata: {name: spark}
spec:
  selector:
    matchLabels: {app: spark}
  qosClass: BE
  priorityClassName: koord-batch
  schedulerName: koord-scheduler
---
apiVersion: scheduling.sigs.k8s.io/v1alpha1
kind: ElasticQuota
metadata:
  name: company
  labels: {quota.scheduling.koordinator.sh/is-parent: "true"}
spec:
  min: {cpu: 16}
  max: {cpu: 24}
---
apiVersion: scheduling.sigs.k8s.io/v1alpha1
kind: ElasticQuota
metadata:
  name: research
  labels: {quota.scheduling.koordinator.sh/parent: company}
spec:
  min: {cpu: 4}
  max: {cpu: 12}
---
apiVersion: scheduling.sigs.k8s.io/v1alpha1
kind: ElasticQuota
metadata:
  name: shop
  labels: {quota.scheduling.koordinator.sh/parent: company}
spec:
  min: {cpu: 12}
  max: {cpu: 16}
---
apiVersion: scheduling.koordinator.sh/v1alpha1
kind: Reservation
metadata: {name: sale}
spec:
  allocateOnce: false
  owners:
    - labelSelector:
        matchLabels: {app: web}
  template:
    spec:
      schedulerName: koord-scheduler
      nodeSelector: {pool: web}
      containers:
        - name: room
          resources:
            requests: {cpu: 8}
