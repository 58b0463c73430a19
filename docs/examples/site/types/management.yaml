componentRefs:
  - name: portal
    namespace: platform
    path: charts/service
    overrides:
      image: registry.example.com/platform/portal:2.4.0
