{{- if .Values.failToRender }}{{ fail "failToRender is set" }}{{ end }}
{{- range .Values.deployments }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-{{ . }}
spec:
  progressDeadlineSeconds: {{ $.Values.progressDeadlineSeconds }}
  # Helm counts a Deployment as ready when no more than this many Pods are not.
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app: {{ $.Release.Name }}-{{ . }}}
  template:
    metadata:
      labels: {app: {{ $.Release.Name }}-{{ . }}}
    spec:
      {{- with $.Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with $.Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      {{- with $.Values.pod }}{{ toYaml . | nindent 6 }}{{ end }}
      containers:
        - name: main
          image: registry.example.com/workload:1.0.0
          {{- with $.Values.limits }}
          resources:
            limits: {{ toJson . }}
          {{- end }}
{{- end }}
