apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: koordctl-hook
  namespace: kube-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: koordctl-hook}
  updateStrategy:
    # No surge: a runtime refuses a container that two plugins adjust alike.
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {app.kubernetes.io/name: koordctl-hook, koordinator.sh/qosClass: SYSTEM}
    spec:
      serviceAccountName: koordctl-hook
      priorityClassName: system-node-critical
      enableServiceLinks: false
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
      - operator: Exists
      containers:
      - name: hook
        image: localhost/koordctl:1.0.0
        args:
        - hook
        - serve
        - --root=/host
        - --proc-root-dir=/proc
        - --sys-root-dir=/sys
        - --kube-api
        # A new pod is listed at once all the same. This spares the API server of a large cluster.
        - --kubelet-sync-interval=1m
        - --enable-runtime-proxy-hook=false
        - --status-address=:9316
        env:
        - name: NODE_NAME
          valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
        ports:
        - {name: status, containerPort: 9316}
        livenessProbe:
          httpGet: {path: /healthz, port: status}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: status}
          timeoutSeconds: 5
        resources:
          requests: {cpu: 20m, memory: 32Mi}
          limits: {cpu: 500m, memory: 128Mi}
        securityContext:
          # Root owns the cgroup files and the NRI socket, so it needs no capability to use them.
          runAsUser: 0
          capabilities: {drop: [ALL]}
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          seccompProfile: {type: RuntimeDefault}
          seLinuxOptions: {type: spc_t}
        volumeMounts:
        - {name: cgroups, mountPath: /host/sys/fs/cgroup}
        - {name: nri, mountPath: /host/var/run/nri, readOnly: true}
        - {name: journal, mountPath: /host/var/lib/koordctl}
        # For systemd's socket, which it replaces, so that values survive a daemon-reload.
        - {name: systemd, mountPath: /host/var/run/systemd, readOnly: true}
        # Holds our latest answers to the runtime, and the journal while its disk is full.
        - {name: spare, mountPath: /host/var/run/koordctl-hook}
        # For cpu_manager_state, which the kubelet replaces, so that a mount of the file alone would go stale.
        # Without propagation, this mount would keep other pods' volumes mounted.
        - {name: kubelet, mountPath: /host/var/lib/kubelet, readOnly: true, mountPropagation: HostToContainer}
      volumes:
      - {name: cgroups, hostPath: {path: /sys/fs/cgroup, type: Directory}}
      - {name: nri, hostPath: {path: /var/run/nri, type: DirectoryOrCreate}}
      - {name: journal, hostPath: {path: /var/lib/koordctl, type: DirectoryOrCreate}}
      - {name: systemd, hostPath: {path: /var/run/systemd, type: DirectoryOrCreate}}
      - {name: spare, hostPath: {path: /var/run/koordctl-hook, type: DirectoryOrCreate}}
      - {name: kubelet, hostPath: {path: /var/lib/kubelet, type: Directory}}
