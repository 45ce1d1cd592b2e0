# Spark knows nothing of Koordinator. The database wants cores of its own, and the gang a node that is taken.
apiVersion: apps/v1
kind: Deployment
metadata: {name: spark}
spec:
  replicas: 7
  selector:
    matchLabels: {app: spark}
  template:
    metadata:
      labels: {app: spark}
    spec:
      containers:
        - name: executor
          image: spark
          resources:
            limits: {cpu: 2, memory: 4Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, quota.scheduling.koordinator.sh/name: shop}
    spec:
      schedulerName: koord-scheduler
      containers:
        - name: nginx
          image: nginx
          resources:
            requests: {cpu: 2, memory: 1Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: db
  labels: {koordinator.sh/qosClass: LSR, quota.scheduling.koordinator.sh/name: shop}
spec:
  schedulerName: koord-scheduler
  priorityClassName: koord-prod
  nodeSelector: {pool: numa}
  containers:
    - name: postgres
      image: postgres
      resources:
        limits: {cpu: 2, memory: 16Gi}
---
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 2
  template:
    metadata:
      labels: {quota.scheduling.koordinator.sh/name: research}
      annotations:
        gang.scheduling.koordinator.sh/name: train
        gang.scheduling.koordinator.sh/min-available: "2"
    spec:
      schedulerName: koord-scheduler
      priorityClassName: koord-prod
      nodeSelector: {pool: train}
      restartPolicy: Never
      containers:
        - name: worker
          image: trainer
          resources:
            requests: {cpu: 4, memory: 8Gi}
