# `koordctl device-plugin serve`, which also publishes each node's verdict for `koordctl health fleet`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [access.yaml, own-node-only.yaml, config.yaml, daemonset.yaml]
