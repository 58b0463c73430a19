kind: RecipeResult
apiVersion: aicr.nvidia.com/v1alpha1
componentRefs:
  - name: cert-manager
    namespace: cert-manager
    source: https://charts.jetstack.io
    version: v1.17.2
    valuesFile: values/cert-manager.yaml

  # A chart with manifests: they go to gpu-operator-pre and gpu-operator-post.
  - name: gpu-operator
    namespace: gpu-operator
    source: https://helm.ngc.nvidia.com/nvidia
    version: v25.10.1
    valuesFile: values/gpu-operator.yaml
    dependencyRefs: [cert-manager]
    preManifestFiles: [manifests/time-slicing.yaml]
    manifestFiles: [manifests/metrics-access.yaml]
    argocd:
      namespaceLabels:
        pod-security.kubernetes.io/enforce: privileged

  - name: network-operator
    namespace: network-operator
    source: https://helm.ngc.nvidia.com/nvidia
    version: 25.1.0
    valuesFile: values/network-operator.yaml
    dependencyRefs: [gpu-operator]

  # Manifests only, taken verbatim. They are cluster-scoped, so there is no namespace.
  - name: priorities
    rawManifestFiles: [manifests/priorities.yaml]

  - name: smoke-test
    type: Kustomize
    namespace: gpu-smoke-test
    path: kustomize/production
    patches: [patches/nightly.yaml]
    dependencyRefs: [gpu-operator, priorities]
