apiVersion: v1
kind: ConfigMap
metadata:
  name: dataset-defaults
  namespace: {{ .Release.Namespace }}
data:
  storageClass: scratch
