apiVersion: v2
name: portal
version: 1.0.0
# The test unpacks this into charts/.
dependencies:
  - {name: workload, version: 1.0.0}
