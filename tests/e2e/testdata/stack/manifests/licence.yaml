apiVersion: v1
kind: ConfigMap
metadata:
  name: licence
  namespace: {{ .Release.Namespace }}
data:
  seats: "8"
