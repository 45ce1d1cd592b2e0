# What is asked of that cluster: 80 GPUs in all, and some work that needs none.
apiVersion: batch/v1
kind: Job
metadata: {name: notebooks, namespace: default}
spec:
  parallelism: 16
  template:
    metadata: {labels: {app: notebooks}}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/notebooks:1
          resources: {limits: {cpu: 4, memory: 32Gi, nvidia.com/gpu: 1}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: inference, namespace: default}
spec:
  parallelism: 8
  template:
    metadata: {labels: {app: inference}}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/inference:1
          resources: {limits: {cpu: 14, memory: 64Gi, nvidia.com/gpu: 1}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: preprocess, namespace: default}
spec:
  parallelism: 6
  template:
    metadata: {labels: {app: preprocess}}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/preprocess:1
          resources: {limits: {cpu: 16, memory: 64Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: fine-tune, namespace: default}
spec:
  parallelism: 8
  template:
    metadata: {labels: {app: fine-tune}}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/fine-tune:1
          resources: {limits: {cpu: 12, memory: 96Gi, nvidia.com/gpu: 2}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: evaluate, namespace: default}
spec:
  parallelism: 4
  template:
    metadata: {labels: {app: evaluate}}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/evaluate:1
          resources: {limits: {cpu: 24, memory: 192Gi, nvidia.com/gpu: 4}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: pretrain, namespace: default}
spec:
  parallelism: 3
  template:
    metadata: {labels: {app: pretrain}}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: example.com/pretrain:1
          resources: {limits: {cpu: 56, memory: 448Gi, nvidia.com/gpu: 8}}
