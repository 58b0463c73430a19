resources:
  - cronjob.yaml
