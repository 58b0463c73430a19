apiVersion: batch/v1
kind: CronJob
metadata:
  name: nvidia-smi
spec:
  schedule: "0 * * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          priorityClassName: gpu-batch
          tolerations:
            - key: nvidia.com/gpu
              operator: Exists
          containers:
            - name: nvidia-smi
              image: nvcr.io/nvidia/cuda
              command: [nvidia-smi]
              resources:
                limits:
                  nvidia.com/gpu: 1
