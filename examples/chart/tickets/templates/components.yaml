{{- range $name, $component := .Values.components }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {app.kubernetes.io/instance: {{ $.Release.Name }}}
spec:
  replicas: {{ $component.replicas }}
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      containers:
        - name: {{ $name }}
          image: {{ $.Values.image }}
          resources:
            requests: {cpu: {{ $component.cpu | quote }}, memory: {{ $component.memory }}}
{{- end }}
