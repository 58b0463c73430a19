apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: cpu-0
      labels: {kubernetes.io/hostname: cpu-0, kubernetes.io/os: linux, kubernetes.io/arch: amd64, pool: system}
  - apiVersion: v1
    kind: Node
    metadata:
      name: gpu-0
      labels: {kubernetes.io/hostname: gpu-0, kubernetes.io/os: linux, kubernetes.io/arch: amd64, pool: gpu}
    spec:
      taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
