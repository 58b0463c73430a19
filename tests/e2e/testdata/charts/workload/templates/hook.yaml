{{- with .Values.hook }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-hook
  annotations:
    helm.sh/hook: {{ . }}
spec:
  template:
    spec:
      restartPolicy: Never
      {{- with $.Values.hookPod }}{{ toYaml . | nindent 6 }}{{ end }}
      containers:
        - name: main
          image: registry.example.com/hook:1.0.0
{{- end }}
