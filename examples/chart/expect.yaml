# What must hold for the chart beside it. See koordctl-expect(5).
apiVersion: koordctl/v1
kind: Expectations
expect:
  - name: release
    namespace: tickets
    allPlaced: true
  - name: api
    workload: tickets/api
    minReady: 2
  - name: headroom
    nodes: pool=general
    maxRequested: 80%
    noVictims: true
