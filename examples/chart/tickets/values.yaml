image: example.com/tickets:1.0
components:
  api: {replicas: 3, cpu: 2, memory: 4Gi}
  worker: {replicas: 2, cpu: 1, memory: 2Gi}
