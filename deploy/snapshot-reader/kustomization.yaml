# What `koordctl simulate snapshot` and `koordctl health fleet` need. Bind it to the people or CI jobs that run them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [role.yaml]
