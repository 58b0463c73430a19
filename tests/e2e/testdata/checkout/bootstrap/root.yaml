apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: by-hand, namespace: argocd}
spec:
  project: default
  source: {repoURL: "${REPO}", targetRevision: main, path: clusters/east}
  destination: {server: https://kubernetes.default.svc, namespace: argocd}
  syncPolicy:
    automated: {prune: true}
