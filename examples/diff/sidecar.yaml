# Before Kubernetes 1.33.6, the scheduler overlooks the host port of a sidecar.
apiVersion: apps/v1
kind: Deployment
metadata: {name: edge, namespace: shop}
spec:
  replicas: 7
  selector:
    matchLabels: {app: edge}
  template:
    metadata:
      labels: {app: edge}
    spec:
      initContainers:
        - name: proxy
          image: example.com/proxy:1
          restartPolicy: Always
          ports: [{containerPort: 8443, hostPort: 8443}]
      containers:
        - name: edge
          image: example.com/edge:1
          resources:
            requests: {cpu: 100m, memory: 128Mi}
