apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gpu-metrics
  namespace: {{ .Release.Namespace }}
spec:
  podSelector:
    matchLabels:
      app: nvidia-dcgm-exporter
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
