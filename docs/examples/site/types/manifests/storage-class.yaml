apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: scratch
provisioner: csi.example.com
volumeBindingMode: WaitForFirstConsumer
