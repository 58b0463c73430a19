resources: [deployment.yaml]
configMapGenerator:
  - name: reports
    literals: [period=hourly]
    options: {disableNameSuffixHash: true}
