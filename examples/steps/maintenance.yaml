# A node is drained for repair, the shop is restarted meanwhile, and the node comes back.
apiVersion: koordctl/v1
kind: Steps
steps:
  - name: drain
    drain: general-c2
  - name: restart
    restart: Deployment/shop/web
  - name: bring it back
    uncordon: general-c2
