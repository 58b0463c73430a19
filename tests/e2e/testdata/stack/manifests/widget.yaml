apiVersion: example.com/v1
kind: Widget
metadata:
  name: first
  namespace: {{ .Release.Namespace }}
  annotations:
    # Were these kept, either deployer would delete the Widget at once.
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-delete-policy: hook-succeeded
spec:
  colour: {{ .Values.operator.settings.colour }}
