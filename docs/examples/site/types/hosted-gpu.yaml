componentRefs:
  # This part of a hosted cluster runs on the management cluster's API.
  - name: control-plane
    namespace: hosted
    path: charts/service
    overrides:
      image: registry.example.com/platform/konnectivity:0.33.0
    argocd:
      cluster: management

  - name: storage
    rawManifestFiles: [manifests/storage-class.yaml]

  - name: datasets
    namespace: datasets
    manifestFiles: [manifests/datasets.yaml]
    dependencyRefs: [storage]

  - name: gpu-agent
    namespace: gpu-system
    path: charts/gpu-agent
    dependencyRefs: [control-plane]

  - name: network-operator
    namespace: network-operator
    source: https://helm.ngc.nvidia.com/nvidia
    version: 24.10.1

  - name: telemetry
    namespace: telemetry
    path: charts/service
    overrides:
      enabled: false
      image: registry.example.com/platform/collector:1.9.2
