apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: "${ROOT}", namespace: argocd}
spec:
  project: default
  source:
    repoURL: "${REPO}"
    targetRevision: main
    path: .
    directory: {recurse: true, include: "*/application.yaml"}
  destination: {server: https://kubernetes.default.svc, namespace: argocd}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
