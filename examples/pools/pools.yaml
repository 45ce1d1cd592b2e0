# Two sizes of machine, each in three zones. The prices are made up: take yours from your provider's bill.
apiVersion: koordctl/v1
kind: NodePools
balance: true
pools:
  - name: small
    zones: [a, b, c]
    max: 10
    price: 0.2
    template: {provider: eks, cpu: 4, memory: 16Gi, pods: 58}
  - name: large
    zones: [a, b, c]
    max: 10
    price: 0.38
    template: {provider: eks, cpu: 8, memory: 32Gi, pods: 58}
