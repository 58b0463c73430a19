resources: [../../applications]
namespace: argocd
patches:
  - target: {kind: Application}
    patch: |
      - {op: add, path: /spec/project, value: default}
      - {op: add, path: /spec/destination, value: {server: "https://kubernetes.default.svc", namespace: east}}
      - {op: add, path: /spec/syncPolicy, value: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}}
  - target: {name: parameters}
    patch: |
      - {op: replace, path: /spec/source/helm/valuesObject/settings/region, value: east}
