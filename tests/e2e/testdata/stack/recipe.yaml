# Every shape of component. The test fills in the servers' addresses.
componentRefs:
  - name: operator
    namespace: operator
    source: ${HELM}
    version: v1.0.0
    valuesFile: values/operator.yaml
    preManifestFiles: [manifests/licence.yaml]
    manifestFiles: [manifests/widget.yaml]

  - name: trainer
    namespace: training
    chart: workload
    source: ${OCI}
    version: 1.0.0
    dependencyRefs: [operator]
    overrides:
      deployments: [gpu]
      limits: {nvidia.com/gpu: 1}

  - name: portal
    namespace: portal
    source: ${GIT}
    path: charts/portal
    tag: v1.0.0
    overrides:
      workload:
        settings: {colour: green}

  - name: reports
    type: Kustomize
    namespace: reports
    source: ${GIT}
    path: kustomize/production
    tag: v1.0.0

  # A CRD of 300 kB, which the test writes, and a resource of it.
  - name: alerts
    namespace: alerts
    rawManifestFiles: [manifests/rule-crd.yaml, manifests/rule.yaml]

  - name: tenant
    namespace: tenant
    rawManifestFiles: [manifests/tenant.yaml]
