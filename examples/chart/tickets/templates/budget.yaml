apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
  labels: {app.kubernetes.io/instance: {{ .Release.Name }}}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: api}
