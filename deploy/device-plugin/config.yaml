apiVersion: v1
kind: ConfigMap
metadata:
  name: koordctl-health
  namespace: kube-system
data:
  health.yaml: |
    # The checks run on their defaults. See koordctl-health(5). A change needs no restart.
    apiVersion: koordctl/v1
    # It needs the capability SYS_PTRACE, which the DaemonSet does not have.
    inotify: false
