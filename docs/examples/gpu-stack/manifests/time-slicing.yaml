{{- $values := index .Values "gpu-operator" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $values.devicePlugin.config.name }}
  namespace: {{ .Release.Namespace }}
data:
  whole: |
    version: v1
  quarters: |
    version: v1
    sharing:
      timeSlicing:
        resources:
          - name: nvidia.com/gpu
            replicas: 4
