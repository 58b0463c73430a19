components:
  - name: operator
    nodeScheduling:
      system: {nodeSelectorPaths: [nodeSelector]}
  - name: trainer
    nodeScheduling:
      accelerated: {nodeSelectorPaths: [nodeSelector], tolerationPaths: [tolerations]}
