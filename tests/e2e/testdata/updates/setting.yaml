# What the objects of changes.yaml rely on.
{apiVersion: v1, kind: Namespace, metadata: {name: trials}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: trials}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: growing}, provisioner: example.com/disk, allowVolumeExpansion: true}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fixed}, provisioner: example.com/disk}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pool, plural: pools}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations: [{rule: '!has(oldSelf.zone) || has(self.zone)'}]
              properties:
                zone: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: self == oldSelf}]}
                tier: {type: string, maxLength: 20, default: standard, x-kubernetes-validations: [{rule: self == oldSelf}]}
                size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                note: {type: string}
