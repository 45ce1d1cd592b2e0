---
# Source: tickets/templates/budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
  labels: {app.kubernetes.io/instance: tickets}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: api}

---
# Source: tickets/templates/components.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  labels: {app.kubernetes.io/instance: tickets}
spec:
  replicas: 3
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: api
          image: example.com/tickets:1.0
          resources:
            requests: {cpu: "2", memory: 4Gi}
---
# Source: tickets/templates/components.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  labels: {app.kubernetes.io/instance: tickets}
spec:
  replicas: 2
  selector:
    matchLabels: {app: worker}
  template:
    metadata:
      labels: {app: worker}
    spec:
      containers:
        - name: worker
          image: example.com/tickets:1.0
          resources:
            requests: {cpu: "1", memory: 2Gi}
