apiVersion: batch/v1
kind: CronJob
metadata:
  name: nvidia-smi
spec:
  schedule: "30 2 * * *"
