# Both daemons, on every Linux node. See docs/fleet.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [hook, device-plugin]
