componentRefs:
  - name: certificates
    releaseName: cm-prod
    namespace: cert-manager
    source: https://charts.jetstack.io
    chart: cert-manager
    version: v1.17.2
    overrides:
      crds: {enabled: true}
