apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: "${NAME}"
  namespace: argocd
  annotations: {argocd.argoproj.io/sync-wave: "${WAVE}"}
spec:
  project: default
  sources:
    - repoURL: "${HELM}"
      chart: workload
      targetRevision: 1.0.0
      helm:
        valueFiles: ["$values/${NAME}/values.yaml"]
    - {repoURL: "${REPO}", targetRevision: main, ref: values}
  destination: {server: https://kubernetes.default.svc, namespace: "${NAME}"}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
