resources: [applications.yaml]
