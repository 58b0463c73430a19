crds:
  enabled: true
replicaCount: 2
