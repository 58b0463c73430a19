resources:
  - ../base
images:
  - name: nvcr.io/nvidia/cuda
    newTag: 12.8.1-base-ubuntu24.04
