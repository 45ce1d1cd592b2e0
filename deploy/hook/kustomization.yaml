# `koordctl hook serve` as an NRI plugin, with its three default gates.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [access.yaml, daemonset.yaml]
