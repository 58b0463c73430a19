apiVersion: v1
kind: Namespace
metadata:
  name: tenant
  labels: {example.com/tier: gold}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: robot
  namespace: tenant
