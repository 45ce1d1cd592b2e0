# The nodes of cluster.yaml as a pool that grows and shrinks. The price is made up.
apiVersion: koordctl/v1
kind: NodePools
scaleDown: {unneededTime: 10m}
pools:
  - name: gpu
    selector: pool=gpu
    min: 1
    max: 5
    price: 24
    startupDelay: 5m
