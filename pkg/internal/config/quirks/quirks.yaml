# Charts that cannot sync as a plain Application, by chart name.
kai-scheduler:
  oversized: true
kube-prometheus-stack:
  oversized: true
  # The chart hands this map on to a custom resource, where server-side apply refuses a null.
  noNullsUnder: [prometheus, prometheusSpec, storageSpec]
kubeflow-trainer:
  oversized: true
