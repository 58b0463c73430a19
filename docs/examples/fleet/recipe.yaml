componentRefs:
  - name: gpu-operator
    namespace: gpu-operator
    source: https://helm.ngc.nvidia.com/nvidia
    version: v25.10.1
