resources: [../base]
namePrefix: production-
configMapGenerator:
  - name: reports
    behavior: merge
    literals: [period=daily]
