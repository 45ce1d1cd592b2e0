apiVersion: v1
kind: ConfigMap
metadata:
  name: koordctl-health
  namespace: kube-system
data:
  health.yaml: |
    # Every check, on its defaults. See koordctl-health(5). A change needs no restart.
    apiVersion: koordctl/v1
