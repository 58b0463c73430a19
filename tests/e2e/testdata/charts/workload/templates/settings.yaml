apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  annotations:
    example.com/kubernetes: "{{ .Capabilities.KubeVersion.Major }}.{{ .Capabilities.KubeVersion.Minor }}"
    example.com/has-jobs: "{{ .Capabilities.APIVersions.Has "batch/v1/Job" }}"
data: {{ toJson .Values.settings }}
{{- with .Values.extraKey }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-extra
data:
  {{ quote . }}: present
{{- end }}
