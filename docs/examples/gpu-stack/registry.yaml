# Optional. It tells the scheduling flags where each chart takes them.
kind: ComponentRegistry
apiVersion: aicr.nvidia.com/v1alpha1
components:
  - name: cert-manager
    nodeScheduling:
      system:
        nodeSelectorPaths: [nodeSelector, webhook.nodeSelector, cainjector.nodeSelector]
        tolerationPaths: [tolerations, webhook.tolerations, cainjector.tolerations]
  - name: gpu-operator
    valueOverrideKeys: [gpu]
    nodeScheduling:
      system:
        nodeSelectorPaths: [operator.nodeSelector]
        tolerationPaths: [operator.tolerations]
      accelerated:
        tolerationPaths: [daemonsets.tolerations, node-feature-discovery.worker.tolerations]
