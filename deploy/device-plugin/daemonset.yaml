apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: koordctl-device-plugin
  namespace: kube-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: koordctl-device-plugin}
  updateStrategy:
    # No surge: the two pods would want the same port of the node.
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {app.kubernetes.io/name: koordctl-device-plugin, koordinator.sh/qosClass: SYSTEM}
    spec:
      serviceAccountName: koordctl-device-plugin
      priorityClassName: system-node-critical
      enableServiceLinks: false
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
      - operator: Exists
      # For the checks kubelet and conntrack.
      hostNetwork: true
      # For processNum: from Linux 6.14, each PID namespace has its own kernel.pid_max.
      hostPID: true
      containers:
      - name: device-plugin
        image: localhost/koordctl:1.0.0
        args:
        - device-plugin
        - serve
        - --root=/host
        - --plugin-dir=/device-plugins
        - --config=/etc/koordctl/health.yaml
        - --state=/run/koordctl/device-plugin.json
        - --kube-api
        - --publish
        - --status-address=9317
        env:
        - name: NODE_NAME
          valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
        livenessProbe:
          httpGet: {host: 127.0.0.1, port: 9317, path: /healthz}
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {host: 127.0.0.1, port: 9317, path: /readyz}
          timeoutSeconds: 5
        resources:
          requests: {cpu: 20m, memory: 32Mi}
          limits: {cpu: 500m, memory: 128Mi}
        securityContext:
          runAsUser: 0
          capabilities:
            drop: [ALL]
            # To reach mounts and list descriptors in other users' directories, and to read the kernel's log.
            add: [DAC_READ_SEARCH, SYSLOG]
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          seccompProfile: {type: RuntimeDefault}
          seLinuxOptions: {type: spc_t}
        volumeMounts:
        - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
        - {name: device-plugins, mountPath: /device-plugins}
        - {name: state, mountPath: /run/koordctl}
        - {name: config, mountPath: /etc/koordctl, readOnly: true}
      volumes:
      - {name: host, hostPath: {path: /, type: Directory}}
      - {name: device-plugins, hostPath: {path: /var/lib/kubelet/device-plugins, type: Directory}}
      # On the node, so that a sick one stays closed through an upgrade.
      - {name: state, hostPath: {path: /run/koordctl, type: DirectoryOrCreate}}
      - {name: config, configMap: {name: koordctl-health}}
