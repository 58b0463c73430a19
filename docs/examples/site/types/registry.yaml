components:
  - name: gpu-agent
    nodeScheduling:
      accelerated:
        nodeSelectorPaths: [nodeSelector]
        tolerationPaths: [tolerations]
